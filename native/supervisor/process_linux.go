//go:build amd64 || arm64

package supervisor

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"ssg/internal/socket"
)

// Available reports whether ssg-seccomp has a filter for this system.
const Available = true

// Present reports whether a supervisor already judges this process.
func Present() bool {
	fd, err := unix.Open(marker, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err == nil {
		_ = unix.Close(fd)
	}
	return errors.Is(err, unix.EBUSY)
}

// Run supervises until the last guarded process has gone. An error means that the command was not started.
func Run(config Config) error {
	// A `kill` that is meant for the agent must not leave its clean-up unable to open a file.
	signal.Ignore(unix.SIGHUP, unix.SIGINT, unix.SIGTERM, unix.SIGPIPE)
	command, err := os.FindProcess(config.Command)
	if err != nil {
		return err
	}
	quiet := relay(config.Notices)
	stop, err := start(config)
	if err != nil {
		return err
	}
	go func() {
		// ssg-seccomp sends nothing, and ends before the command only by a signal that it cannot pass on.
		if count, err := unix.Read(config.Reports, make([]byte, 1)); count == 0 && err == nil {
			_ = command.Kill()
		}
	}()
	reap(config.Command, stop, func(status unix.WaitStatus) {
		if !status.Stopped() {
			quiet()
		}
		if !status.Stopped() && config.Ended != nil {
			config.Ended()
		}
		_ = unix.Send(config.Reports, binary.NativeEndian.AppendUint32(nil, uint32(status)), unix.MSG_NOSIGNAL)
	})
	return nil
}

// relay shows notices on a copy of standard error, which letGo leaves alone, until quiet is called.
func relay(notices <-chan string) (quiet func()) {
	copied, _ := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, 0) // Without one, the writes fail.
	stderr, done := os.NewFile(uintptr(copied), "stderr"), make(chan struct{})
	var relaying sync.WaitGroup
	relaying.Go(func() {
		defer stderr.Close()
		for stop := done; stop != nil || len(notices) > 0; {
			select {
			case notice := <-notices:
				fmt.Fprintln(stderr, notice)
			case <-stop:
				stop = nil
			}
		}
	})
	return func() { close(done); relaying.Wait() }
}

// start begins to answer, and lets the command run.
func start(config Config) (stop func(), err error) {
	dir := config.Dir
	if dir == "" {
		if dir, err = NewRunDir(); err != nil {
			return nil, err
		}
	}
	listener, err := socket.Listen(dir.Socket())
	if err != nil {
		dir.Remove()
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	stop = func() {
		cancel()
		_ = listener.Close()
		dir.Remove()
	}
	held, err := newFilter(config)
	if err == nil {
		err = letGo(config.Channel, config.Reports, held.listener)
	}
	if err == nil {
		go func() { _ = config.Serve(ctx, listener) }() // Without it, the layers ask ssg eval.
		go held.serve()
		err = unix.Send(config.Channel, []byte(dir.Socket()), unix.MSG_NOSIGNAL)
	}
	if err != nil {
		stop()
	}
	return stop, err
}

func receiveDescriptor(channel int) (int, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, length, _, _, err := unix.Recvmsg(channel, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return 0, fmt.Errorf("receiving the filter: %w", err)
	}
	if messages, _ := unix.ParseSocketControlMessage(control[:length]); len(messages) == 1 {
		if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) == 1 {
			return fds[0], nil
		}
	}
	return 0, errors.New("the command was not started, because it has no filter")
}

// letGo gives up the directory and the descriptors that this process inherited. It may outlive the command, and
// whoever reads the command's output would wait for it.
func letGo(keep ...int) error {
	entries, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	for _, fd := range keep {
		unix.CloseOnExec(fd)
	}
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		// What survived an exec lacks this flag, and all that Go opens has it.
		if flags, failed := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); failed == nil && flags&unix.FD_CLOEXEC == 0 {
			err = errors.Join(err, unix.Dup3(int(null.Fd()), fd, 0))
		}
	}
	return errors.Join(err, os.Chdir("/"))
}

// reap waits for every descendant, since orphans fall to this process, and reports how the command stops and ends.
// If the command is the last, stop comes before that report, so that ssg run returns with nothing left behind.
func reap(command int, stop func(), report func(unix.WaitStatus)) {
	var ended *unix.WaitStatus
	for {
		options := unix.WUNTRACED | unix.WALL
		if ended != nil {
			options |= unix.WNOHANG
		}
		var status unix.WaitStatus
		switch pid, err := unix.Wait4(-1, &status, options, nil); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			stop()
			if ended != nil {
				report(*ended)
			}
			return
		case pid == 0:
			report(*ended)
			ended = nil
		case pid == command && status.Stopped():
			report(status)
		case pid == command:
			ended, command = &status, 0 // Its id may be used again.
		}
	}
}
