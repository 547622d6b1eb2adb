package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"ssg/internal/locate"
)

// here is where a command was started: the user's directories and the project whose rules govern it.
type here struct {
	dirs    locate.Dirs
	dir     string
	project string // Empty outside a project.
}

func locateHere() (here, error) {
	dirs, err := locate.FromEnv(os.Getenv)
	if err != nil {
		return here{}, err
	}
	dir, err := os.Getwd()
	return here{dirs: dirs, dir: dir, project: dirs.Project(dir)}, err
}

// runHere makes the RunE of a command that has to know where it was started.
func runHere(run func(cmd *cobra.Command, args []string, where here) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		where, err := locateHere()
		if err != nil {
			return err
		}
		return run(cmd, args, where)
	}
}

// short spells a file below the current directory relative to it. Editors can jump to either form.
func (h here) short(file string) string {
	if relative, err := filepath.Rel(h.dir, file); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return file
}
