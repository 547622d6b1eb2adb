package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ssg/hook/audit"
	"ssg/internal/checkpoint"
	"ssg/internal/client"
	"ssg/internal/config"
	"ssg/internal/display"
	"ssg/internal/locate"
	"ssg/native"
	"ssg/native/supervisor"
)

// checkpointVariable hands the id of a run's checkpoint to the supervisor, which is there when the command ends.
const checkpointVariable = "SSG_RUN_CHECKPOINT"

// checkpointRounds of two seconds each are the longest that a run waits for its checkpoint.
const checkpointRounds = 10

// checkpointRun saves the project before a program that no hook covers. It returns "" where that is not needed.
func checkpointRun(cmd *cobra.Command, where here, argv []string) (id string) {
	store := checkpoint.Load(where.dirs, where.project)
	if !store.Enabled || supervisor.Present() || hasHook(where, strings.TrimSuffix(filepath.Base(argv[0]), ".exe")) {
		return ""
	}
	call := checkpoint.Call{ID: audit.NewID(), Client: "run", Subject: audit.Redact(strings.Join(argv, " ")), Tree: true}
	// A hook leaves the rest of a large checkpoint to later calls. A run has none, so it goes on while that helps.
	for round, before := 1, ""; ; round++ {
		problem := store.Project(where.project).Take(cmd.Context(), call).Problem
		if problem == nil {
			break
		}
		if round == checkpointRounds || problem.Error() == before {
			fmt.Fprintln(cmd.ErrOrStderr(), "ssg: ssg undo cannot take back all of this run:", display.Line(problem.Error()))
			break
		}
		before = problem.Error()
	}
	return call.ID
}

// hasHook reports whether a program is a declared client whose hook takes a checkpoint before each call.
func hasHook(where here, program string) bool {
	return slices.ContainsFunc([]string{where.project, where.dirs.Home}, func(root string) bool {
		declared, _ := config.Load(root) // What cannot be read declares no hook.
		return slices.ContainsFunc(client.All, func(c client.Client) bool {
			return root != "" && c.Name != "aider" && slices.Contains(c.Programs, program) && slices.Contains(declared.Clients, c.Name)
		})
	})
}

// haveNoted sees to it that some process is left to call noteRun, since ssg run becomes its command.
func haveNoted(command *exec.Cmd, where here, id string) {
	self, err := os.Executable()
	if _, unfit := exec.LookPath(command.Path); id == "" || err != nil || unfit != nil || runtime.GOOS == "windows" {
		return
	}
	if supervisor.Available && command.Path == filepath.Join(where.dirs.Hooks, native.Seccomp.Entry(runtime.GOOS)) {
		command.Env = append(command.Env, checkpointVariable+"="+id)
	} else {
		command.Path, command.Args = self, append([]string{self, "hook", "wrap", where.dirs.Home, id, command.Path}, command.Args[1:]...)
	}
}

// noteRun records what the run has changed. Without that, ssg undo takes the changes for conflicts.
func noteRun(dirs locate.Dirs, project, id string) {
	if id != "" {
		_ = checkpoint.Load(dirs, project).Project(project).Note(context.Background(), id)
	}
}
