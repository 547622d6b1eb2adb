// Package filelock lets the processes of one user take turns at a file. A lock ends with its holder, however that dies.
package filelock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"ssg/internal/owner"
)

// ErrHeld says that the wait for a lock was in vain.
var ErrHeld = errors.New("another ssg kept it locked")

// Mode says whether others may hold a lock at the same time.
type Mode bool

// The modes.
const (
	Shared    Mode = false
	Exclusive Mode = true
)

// Take is Lock for one holder, who waits that long.
func Take(path string, wait time.Duration) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	return Lock(ctx, path, Exclusive)
}

// Lock locks the file at path, which it creates if need be. It tries once, and then again until ctx ends.
func Lock(ctx context.Context, path string, mode Mode) (unlock func(), err error) {
	if _, err := os.Lstat(path); err != nil {
		file, err := owner.Create(path, os.O_RDONLY)
		if err != nil {
			return nil, err
		}
		defer file.Close()
	}
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY|os.O_CREATE|syscall.O_NONBLOCK))
	try := lock.TryRLock
	if mode == Exclusive {
		try = lock.TryLock
	}
	for ; ; time.Sleep(time.Millisecond) {
		if locked, err := try(); locked {
			return func() { _ = lock.Close() }, nil
		} else if err != nil || ctx.Err() != nil {
			return nil, fmt.Errorf("locking %s: %w", path, cmp.Or(err, ErrHeld))
		}
	}
}
