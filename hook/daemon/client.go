package daemon

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"ssg/internal/locate"
	"ssg/internal/socket"
)

const (
	controlWait = 3 * time.Second
	maxAnswer   = 1 << 20
)

// ErrNotRunning says that nothing listens at the daemon's socket.
var ErrNotRunning = errors.New("the daemon is not running")

// Exchange sends the daemon one line and returns its answer, all within wait.
func Exchange(dirs locate.Dirs, line []byte, wait time.Duration) ([]byte, error) {
	return ExchangeAt(dirs.DaemonSocket(), line, wait)
}

// ExchangeAt is Exchange with whatever answers at a socket in the daemon's place.
func ExchangeAt(path string, line []byte, wait time.Duration) ([]byte, error) {
	conn, err := send(path, line, wait)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return bufio.NewReader(io.LimitReader(conn, maxAnswer)).ReadBytes('\n')
}

// Status describes the running daemon. With none, the error is ErrNotRunning.
func Status(dirs locate.Dirs) (Info, error) {
	var info Info
	answer, err := Exchange(dirs, []byte(statusLine), controlWait)
	if errors.Is(err, ErrNotRunning) {
		return info, err
	}
	if err != nil || json.Unmarshal(answer, &info) != nil || info.PID == 0 {
		return info, unresponsive(dirs)
	}
	return info, nil
}

// HasRun reports whether a daemon has run since the last Stop. Its lock stays when it ends in any other way.
func HasRun(dirs locate.Dirs) bool {
	_, err := os.Lstat(dirs.DaemonSocket() + ".lock")
	return err == nil
}

// Stop asks the daemon to end and waits until its socket is gone. It reports whether one was running. It sends no
// signal, so it cannot hit another process.
func Stop(dirs locate.Dirs) (stopped bool, err error) {
	conn, err := send(dirs.DaemonSocket(), []byte(stopLine), controlWait)
	if errors.Is(err, ErrNotRunning) {
		return false, nil
	}
	if err != nil {
		return false, unresponsive(dirs)
	}
	defer conn.Close()
	if _, err := io.CopyN(io.Discard, conn, maxAnswer); err == nil || errors.Is(err, os.ErrDeadlineExceeded) {
		return false, unresponsive(dirs)
	}
	_ = os.Remove(dirs.DaemonSocket() + ".lock") // It only tells HasRun.
	return true, nil
}

// Detach starts this binary's daemon in the background and waits until it answers.
func Detach(dirs locate.Dirs) (Info, error) {
	if info, err := Status(dirs); err == nil {
		return info, ErrRunning
	} else if !errors.Is(err, ErrNotRunning) {
		return info, err
	}
	binary, err := os.Executable()
	if err != nil {
		return Info{}, err
	}
	var complaint strings.Builder
	cmd := exec.Command(binary, "daemon") // It is this program, and is meant to outlive us.
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = dirs.Home, &complaint, detached()
	if err := cmd.Start(); err != nil {
		return Info{}, err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for giveUp := time.After(3 * controlWait); ; {
		select {
		case err := <-ended: // A clean end means that another daemon won the race, and will answer.
			if err != nil {
				return Info{}, fmt.Errorf("the daemon did not start: %s", strings.TrimPrefix(strings.TrimSpace(complaint.String()), "ssg: "))
			}
		case <-giveUp:
			return Info{}, unresponsive(dirs)
		case <-time.After(5 * time.Millisecond):
		}
		if info, err := Status(dirs); err == nil {
			return info, nil
		}
	}
}

func send(path string, line []byte, wait time.Duration) (net.Conn, error) {
	deadline := time.Now().Add(wait)
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	conn, err := socket.Dial(ctx, path)
	if errors.Is(err, syscall.EAGAIN) || errors.Is(err, context.DeadlineExceeded) {
		return nil, err // Something listens, with a full queue.
	}
	if err != nil {
		return nil, ErrNotRunning
	}
	if err = conn.SetDeadline(deadline); err == nil {
		_, err = conn.Write(append(line, '\n'))
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func unresponsive(dirs locate.Dirs) error {
	return fmt.Errorf("the daemon at %s does not answer; hooks work without it, and you may end its process", dirs.DaemonSocket())
}
