//go:build unix

package main

import (
	"io/fs"
	"os/exec"
	"syscall"

	"ssg/internal/signals"
)

// become replaces this process, so that terminal, signals and exit status need no passing on.
func become(command *exec.Cmd) error {
	if command.Err != nil {
		return command.Err
	}
	signals.KeepIgnored()
	return &fs.PathError{Op: "starting", Path: command.Path, Err: syscall.Exec(command.Path, command.Args, command.Environ())}
}
