package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"ssg/engine"
	"ssg/hook/daemon"
	"ssg/internal/display"
	"ssg/native"
	"ssg/native/supervisor"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run -- COMMAND [ARGUMENT...]",
		Short: "Run a program under the runtime and C layers",
		Long: `Run a program, and all that it starts, under the installed layers: the shell wrapper, the Node and Python hooks,
libssg and ssg-seccomp. The rules are yours and those of the project in which you start it.

The terminal, signals and exit status are the program's. The status is 127 if it is not found, 126 if it cannot start.
What is denied fails with "Permission denied", and ssg blocked says why. Unless the program is a client whose hook
ssg has installed, the project gets a checkpoint first, so that ssg undo can take the run back.`,
		Example: "  ssg run -- claude\n  ssg run -- npm test",
		Args: func(_ *cobra.Command, argv []string) error {
			if len(argv) == 0 {
				return errors.New("name the program to run, as in: ssg run -- claude")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, argv []string) error {
			where, err := locateHere()
			if err != nil {
				return err
			}
			command, err := prepareRun(cmd.ErrOrStderr(), where, argv)
			if err != nil {
				return err
			}
			id := checkpointRun(cmd, where, argv)
			haveNoted(command, where, id)
			err = become(command)
			noteRun(where.dirs, where.project, id)
			if _, ended := errors.AsType[exitCode](err); ended {
				return err
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "ssg:", display.Line(err.Error()))
			if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
				return exitCode(127)
			}
			return exitCode(126)
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func prepareRun(notes io.Writer, where here, argv []string) (*exec.Cmd, error) {
	launch := native.Launch{HooksDir: where.dirs.Hooks, Workspace: where.dir, Layers: native.Installed(runtime.GOOS, where.dirs.Hooks)}
	const install = "ssg init --layers installs them all"
	if len(launch.Layers) == 0 {
		return nil, fmt.Errorf("no layer is installed in %s, so nothing would be checked; %s", where.dirs.Hooks, install)
	}
	if _, err := new(engine.Evaluator).Rules(where.dirs.Home, where.project); err != nil {
		return nil, fmt.Errorf("the rules would block every file and command, until this is fixed: %w", err)
	}
	missing := slices.DeleteFunc(native.Layers(runtime.GOOS), func(layer native.Layer) bool { return slices.Contains(launch.Layers, layer) })
	if len(missing) > 0 {
		fmt.Fprintf(notes, "ssg: running without the layers %v; %s\n", missing, install)
	}
	// Only the filter tells when the last guarded process has gone, so elsewhere the evaluator is the lasting one.
	// On Windows the layers cannot reach it. Without it they ask ssg eval, which is slower and no less strict.
	if !launch.Filtered() && !supervisor.Present() && runtime.GOOS != "windows" {
		if _, err := daemon.Detach(where.dirs); err == nil {
			fmt.Fprintln(notes, "ssg: started the daemon; ssg daemon --stop ends it")
		}
	}
	return launch.Command(argv...)
}
