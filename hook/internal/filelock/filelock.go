// Package filelock lets the processes of one user take turns at a file.
package filelock

import (
	"context"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"ssg/internal/owner"
)

// Take locks the file at path, which it creates if need be. It waits that long for another holder.
func Take(path string, wait time.Duration) (unlock func(), err error) {
	if _, err := os.Lstat(path); err != nil {
		file, err := owner.Create(path, os.O_RDONLY)
		if err != nil {
			return nil, err
		}
		defer file.Close()
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY|os.O_CREATE|syscall.O_NONBLOCK))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return func() { _ = lock.Close() }, nil
}
