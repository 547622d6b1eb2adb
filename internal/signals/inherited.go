//go:build unix && (amd64 || arm64)

package signals

import (
	"os/signal"
	"syscall"
)

// handlersAtStart is the runtime's record of what it replaced. Nothing else remembers that, and only assembly may name it.
var handlersAtStart *[32]uintptr

// KeepIgnored ignores again what was ignored when this process started, so that a program which it becomes
// inherits that. Go keeps only SIGHUP and SIGINT ignored by itself.
func KeepIgnored() {
	const ignored = 1 // SIG_IGN
	for number, handler := range handlersAtStart {
		if handler == ignored {
			signal.Ignore(syscall.Signal(number))
		}
	}
}
