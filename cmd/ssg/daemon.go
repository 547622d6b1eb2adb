package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"ssg/hook"
	"ssg/hook/daemon"
	"ssg/internal/display"
	"ssg/internal/locate"
)

func newDaemonCommand() *cobra.Command {
	var detach, stop, status bool
	cmd := &cobra.Command{
		Use:   "daemon",
		Short: "Keep the rules loaded, for faster answers",
		Long: `Keep the rules of all projects loaded, and answer on a socket that only you can reach.
The daemon is only a cache: a saved rule applies at once, and hooks reach the same verdict without it.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dirs, err := locate.FromEnv(os.Getenv)
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			switch {
			case stop:
				return stopDaemon(out, dirs)
			case status:
				return showDaemon(out, dirs)
			case detach:
				var info daemon.Info
				if info, err = daemon.Detach(dirs); err == nil {
					describeDaemon(out, info)
				}
			default:
				ctx, release := interruptible(cmd.Context())
				defer release()
				gate := &hook.Gate{Dirs: dirs}
				err = daemon.Run(ctx, dirs, gate.Answer, func(info daemon.Info) { describeDaemon(out, info) })
			}
			if errors.Is(err, daemon.ErrRunning) {
				fmt.Fprintln(out, "The daemon is already running. See it with ssg daemon --status.")
				return nil
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&detach, "detach", false, "start it in the background")
	cmd.Flags().BoolVar(&stop, "stop", false, "stop it")
	cmd.Flags().BoolVar(&status, "status", false, "say whether it runs; exit 1 if not")
	cmd.MarkFlagsMutuallyExclusive("detach", "stop", "status")
	return cmd
}

func stopDaemon(out io.Writer, dirs locate.Dirs) error {
	stopped, err := daemon.Stop(dirs)
	if stopped {
		fmt.Fprintln(out, "The daemon has stopped.")
	} else if err == nil {
		fmt.Fprintln(out, "The daemon is not running.")
	}
	return err
}

func showDaemon(out io.Writer, dirs locate.Dirs) error {
	info, err := daemon.Status(dirs)
	if errors.Is(err, daemon.ErrNotRunning) {
		fmt.Fprintln(out, "The daemon is not running. Hooks work without it; start it with ssg daemon --detach.")
		return exitCode(1)
	}
	if err != nil {
		return err
	}
	describeDaemon(out, info)
	fmt.Fprintf(out, "Up for %s, calls answered: %d.\n", time.Since(info.Started).Round(time.Second), info.Answered)
	if !info.SameBuild() {
		fmt.Fprintln(out, "It is another build of ssg, so this one's hooks do not use it. Stop it and start it again.")
	}
	return nil
}

func describeDaemon(out io.Writer, info daemon.Info) {
	fmt.Fprintf(out, "The daemon is running (pid %d) at %s.\n", info.PID, display.Line(info.Socket))
}

// daemonState is the daemon's row in ssg status.
func daemonState(dirs locate.Dirs) string {
	switch info, err := daemon.Status(dirs); {
	case err == nil && info.SameBuild():
		return "running"
	case err == nil:
		return "running, but as another build, which these hooks do not use"
	case daemon.HasRun(dirs):
		return "not running; one ran before, and an upgrade ends it (ssg daemon --detach starts one)"
	}
	return "not running"
}
