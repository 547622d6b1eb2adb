package main

import "syscall"

// diesWithParent covers the one signal that cannot be passed on.
func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
