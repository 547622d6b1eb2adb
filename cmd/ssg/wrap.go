package main

import (
	"time"

	"github.com/spf13/cobra"

	"ssg/internal/checkpoint"
	"ssg/internal/locate"
)

// newWrapCommand is the shell wrapper's second hook. Without one, only the paths that a line names would count as its own.
func newWrapCommand() *cobra.Command {
	return &cobra.Command{
		Use: "wrap HOME ID [PROGRAM ARG...]", Short: "Run a call that has a checkpoint, then note what it changed",
		Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			began, end := time.Now().Add(-time.Minute), func() error { return nil }
			if len(args) > 2 {
				end = runAsChild(args[2:])
			}
			// The command's output and status are the caller's to read, so a failure here stays out of them.
			_ = checkpoint.Note(cmd.Context(), locate.Dirs{Home: args[0]}, "", args[1], began)
			return end()
		},
	}
}
