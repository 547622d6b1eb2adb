// Command ssg guards the tool calls of AI coding agents.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"ssg/internal/version"
)

// exitCode ends a command with that status, after it has said all there is to say.
type exitCode int

func (code exitCode) Error() string { return fmt.Sprintf("exit status %d", int(code)) }

func main() {
	err := newRoot().Execute()
	if code, ok := errors.AsType[exitCode](err); ok {
		os.Exit(int(code))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "ssg:", err)
		os.Exit(1)
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "ssg",
		Short:         "Guard the tool calls of AI coding agents",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		newInitCommand(),
		newUninstallCommand(),
		newUndoCommand(),
		newPackCommand(),
		newStarterCommand(),
		newStatusCommand(),
		newDoctorCommand(),
		newEvalCommand(),
		newHookCommand(),
		newDaemonCommand(),
		newRunCommand(),
		newSuperviseCommand(),
		newLintCommand(),
		newListCommand(),
		newMCPServerCommand(),
		newAuditCommand(),
		newBlockedCommand(),
		newReplayCommand(),
		newAllowCommand(),
		newServeCommand(),
	)
	addCompletions(root)
	return root
}
