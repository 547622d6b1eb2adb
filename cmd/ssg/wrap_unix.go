//go:build unix

package main

import (
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// runAsChild runs a program and passes signals on to it. What it returns ends this process as the program ended.
func runAsChild(argv []string) (end func() error) {
	signals := make(chan os.Signal, 16)
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	runtime.LockOSThread() // On Linux the child dies with the thread that started it.
	child, err := os.StartProcess(argv[0], argv, &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}, Sys: diesWithParent()})
	if err != nil {
		return func() error { return err }
	}
	go func() {
		for s := range signals {
			if s != syscall.SIGINT && s != syscall.SIGQUIT || !ownsTerminal() { // The terminal has told the child itself.
				_ = child.Signal(s) // It may just have ended.
			}
		}
	}()
	state, err := child.Wait()
	return func() error {
		if err != nil {
			return err
		}
		if status := state.Sys().(syscall.WaitStatus); status.Signaled() { // Go's runtime would catch most signals.
			_ = syscall.Exec("/bin/sh", []string{"sh", "-c", "ulimit -c 0; kill -" + strconv.Itoa(int(status.Signal())) + " $$"}, nil)
			return exitCode(128 + int(status.Signal()))
		}
		return exitCode(state.ExitCode())
	}
}

func ownsTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}
