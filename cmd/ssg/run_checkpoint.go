package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ssg/hook/audit"
	"ssg/internal/checkpoint"
	"ssg/internal/client"
	"ssg/internal/config"
	"ssg/internal/display"
	"ssg/internal/locate"
	"ssg/native/supervisor"
)

// checkpointVariable hands the id of a run's checkpoint to the supervisor, which is there when the command ends.
const checkpointVariable = "SSG_RUN_CHECKPOINT"

// checkpointRun saves the project before a program that no hook covers. It returns "" where that is not needed.
func checkpointRun(cmd *cobra.Command, where here, argv []string) (id string) {
	if supervisor.Present() || hasHook(where, strings.TrimSuffix(filepath.Base(argv[0]), ".exe")) {
		return ""
	}
	call := checkpoint.Call{ID: audit.NewID(), Client: "run", Subject: audit.Redact(strings.Join(argv, " ")), Tree: true}
	if problem := checkpoint.Load(where.dirs, where.project).Project(where.project).Take(cmd.Context(), call).Problem; problem != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "ssg: not all files are saved for ssg undo:", display.Line(problem.Error()))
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

// noteRun records what the run has changed. Without that, ssg undo takes the changes for conflicts.
func noteRun(dirs locate.Dirs, project, id string) {
	if id != "" {
		_ = checkpoint.Load(dirs, project).Project(project).Note(context.Background(), id)
	}
}
