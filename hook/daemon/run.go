package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"ssg/internal/jsonline"
	"ssg/internal/locate"
	"ssg/internal/socket"
)

// The lines that the daemon answers itself, each with its Info. Every version must keep them as they are.
const (
	statusLine = `{"op":"status"}`
	stopLine   = `{"op":"stop"}`
)

// ErrRunning says that this user's daemon already runs.
var ErrRunning = errors.New("the daemon is already running")

// Info describes a running daemon.
type Info struct {
	PID      int       `json:"pid"`
	Started  time.Time `json:"started"`
	Socket   string    `json:"socket"`
	Build    string    `json:"build"`
	Answered int64     `json:"answered"`
}

// SameBuild reports whether the daemon runs this very binary. Hooks use no other.
func (i Info) SameBuild() bool { return i.Build == Build() }

// Build names the binary that this process runs. A version would not tell two builds of one version apart.
var Build = sync.OnceValue(binaryOnDisk)

func binaryOnDisk() string {
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%d-%d", info.Size(), info.ModTime().UnixNano())
}

// Run is this user's daemon. It calls ready once it listens, and ends with ctx or when asked to. It also ends
// when its binary is replaced or its socket removed, so that an upgrade or an uninstall leaves none behind.
func Run(ctx context.Context, dirs locate.Dirs, handler Handler, ready func(Info)) error {
	info := Info{PID: os.Getpid(), Started: time.Now(), Socket: dirs.DaemonSocket(), Build: Build()}
	listener, err := socket.Listen(info.Socket)
	if errors.Is(err, socket.ErrInUse) {
		return ErrRunning
	}
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go watch(ctx, stop, info)
	ready(info)

	var answered atomic.Int64
	return Serve(ctx, listener, func(line []byte) []byte {
		if string(line) != statusLine && string(line) != stopLine {
			answered.Add(1)
			return handler(line)
		}
		if string(line) == stopLine {
			stop()
		}
		now := info
		now.Answered = answered.Load()
		answer, _ := jsonline.Of(now) // It holds only what JSON can.
		return answer
	})
}

func watch(ctx context.Context, stop func(), info Info) {
	defer stop()
	ours, err := os.Lstat(info.Socket)
	if err != nil {
		return
	}
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if current, err := os.Lstat(info.Socket); err != nil || !os.SameFile(current, ours) || binaryOnDisk() != info.Build {
			return
		}
	}
}
