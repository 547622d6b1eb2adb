package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"ssg/internal/display"
	"ssg/resources"
)

func newStarterCommand() *cobra.Command {
	var diff bool
	cmd := &cobra.Command{
		Use:   "starter",
		Short: "Print the current starter rules, or how your copy differs",
		Long: `Print security.rules as ssg init would write it. ssg never upgrades a copy that you edited. To take an
upgrade, see your edits with --diff, move them to a rule file of your own, delete the copy and run ssg init.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if diff {
				return printStarterDiffs(cmd.OutOrStdout())
			}
			_, err := io.WriteString(cmd.OutOrStdout(), resources.Starter())
			return err
		},
	}
	cmd.Flags().BoolVar(&diff, "diff", false, "show what the project's copy and your own have (+) and lack (-)")
	return cmd
}

func printStarterDiffs(out io.Writer) error {
	where, err := locateHere()
	if err != nil {
		return err
	}
	copies, err := resources.StarterCopies(where.project, where.dirs.Home)
	if err == nil && len(copies) == 0 {
		return errors.New("neither this project nor your home has a security.rules to compare; ssg init writes one")
	}
	for _, own := range copies {
		name := display.Line(where.short(own.Path))
		if diff := own.Diff(name); diff != "" {
			fmt.Fprint(out, display.Block(diff))
		} else {
			fmt.Fprintln(out, name, "is the current starter.")
		}
	}
	return err
}
