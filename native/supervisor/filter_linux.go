//go:build amd64 || arm64

package supervisor

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Opening marker fails with EBUSY under any supervisor. With "HOME:WORKSPACE" after it, it fails with EALREADY
// under one that judges by those. With "?PATH" after it, as the first path of any file operation, it is a
// trial that does nothing: it fails with EALREADY if the same call on PATH concerns no rule. The other layers know these.
const marker = "/.ssg-supervised"

// notification and response are struct seccomp_notif and struct seccomp_notif_resp.
type notification struct {
	id            uint64
	thread, flags uint32
	call          int32
	arch          uint32
	instruction   uint64
	args          [6]uint64
}

type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// filter answers the calls that ssg-seccomp's filter holds.
type filter struct {
	listener int
	proc     procfs
	permits  func(Open) bool
	starts   func(argv []string, dir string) bool
	began    unix.Timespec // By the clock that stamps files.
	rulesOf  string        // The "HOME:WORKSPACE" whose rules it applies.
}

func newFilter(config Config) (*filter, error) {
	listener, err := receiveDescriptor(config.Channel)
	if err != nil {
		return nil, err
	}
	proc, err := openProcfs()
	if err != nil {
		return nil, fmt.Errorf("the filter needs /proc and Linux 5.6: %w", err)
	}
	// Caller and supervisor take turns, so one processor serves both best. Before Linux 6.6 this fails, and opens are slower.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	f := &filter{listener: listener, proc: proc, permits: config.Permits, starts: config.Starts, rulesOf: config.Home + ":" + config.Workspace}
	return f, unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &f.began)
}

// worker is the state of one loop over the notifications.
type worker struct {
	steps    atomic.Uint64 // Odd while it judges a call.
	replaced atomic.Bool
	memory   memory
	recent   recent
	// The last call was a trial of this one, and passed. Python tries each call first, and need not pay twice.
	tried      call
	triedUntil time.Time
}

// trialLife keeps a trial's verdict no staler than any other is by the time that the kernel acts on it.
const trialLife = time.Millisecond

// yieldEvery is within the 10 ms after which Go preempts a goroutine. After each preemption its monitor thread
// wakes every 20 µs for a while, which takes more time than the judging does.
const yieldEvery = 4 * time.Millisecond

// serve keeps one worker at the listener, because the kernel would wake several for each call. One that is stuck,
// as on a dead network mount, is replaced, so that it holds up only its own caller.
func (f *filter) serve() {
	current, seen := new(worker), uint64(0)
	go f.work(current)
	for range time.Tick(250 * time.Millisecond) {
		steps := current.steps.Load()
		if steps == seen && steps%2 == 1 {
			current.replaced.Store(true)
			current, steps = new(worker), 0
			go f.work(current)
		}
		seen = steps
	}
}

func (f *filter) work(w *worker) {
	for yielded := time.Now(); !w.replaced.Load(); {
		if time.Since(yielded) > yieldEvery {
			runtime.Gosched()
			yielded = time.Now()
		}
		var held notification
		switch f.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&held)) {
		case 0:
		case unix.EINTR:
			continue
		case unix.ENOENT: // The caller was interrupted, or no process is left.
			if f.deserted() {
				return
			}
			continue
		default:
			os.Exit(1) // The kernel then fails every held call, which beats holding them for ever.
		}
		w.steps.Add(1)
		answer := response{id: held.id, errno: -int32(f.decide(w, &held))}
		if answer.errno == 0 {
			answer.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
		}
		// Any other failure means that the caller has gone.
		for f.control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&answer)) == unix.EINTR {
		}
		w.steps.Add(1)
	}
}

func (f *filter) control(request uintptr, argument unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(f.listener), request, uintptr(argument))
	return errno
}

func (f *filter) deserted() bool {
	events := []unix.PollFd{{Fd: int32(f.listener)}}
	_, err := unix.Poll(events, 0)
	return err == nil && events[0].Revents&unix.POLLHUP != 0
}

// decide returns the error with which a call fails, or 0 to let the kernel carry it out.
func (f *filter) decide(w *worker, held *notification) unix.Errno {
	triedUntil := w.triedUntil
	w.triedUntil = time.Time{}
	w.memory = memory{thread: int(held.thread)}
	c := readCall(held, &w.memory)
	if w.memory.errno != 0 {
		return w.memory.errno
	}
	w.recent.before(f.proc, c)
	switch rest, isMarker := strings.CutPrefix(c.file.path, marker); {
	case c.operation == opExec:
		return f.judgeExec(w, c)
	case isMarker && rest == "":
		return unix.EBUSY
	case isMarker && rest == f.rulesOf:
		return unix.EALREADY
	case isMarker && rest[0] == '?':
		c.file.path = rest[1:]
		w.tried, c.trial = c, true
		if !f.permitted(w, c) {
			return unix.EACCES
		}
		w.triedUntil = time.Now().Add(trialLife)
		return unix.EALREADY
	case c == w.tried && time.Now().Before(triedUntil), f.permitted(w, c):
		return 0
	}
	return unix.EACCES
}
