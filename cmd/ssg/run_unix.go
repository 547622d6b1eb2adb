//go:build unix

package main

import (
	"io/fs"
	"os/exec"
	"os/signal"
	"syscall"
)

// become replaces this process, so that terminal, signals and exit status need no passing on.
func become(command *exec.Cmd) error {
	if command.Err != nil {
		return command.Err
	}
	// Go keeps SIGHUP and SIGINT ignored, and does not tell what else was. A script's background job ignores these two.
	if signal.Ignored(syscall.SIGINT) {
		signal.Ignore(syscall.SIGQUIT)
	}
	return &fs.PathError{Op: "starting", Path: command.Path, Err: syscall.Exec(command.Path, command.Args, command.Environ())}
}
