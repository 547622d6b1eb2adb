// Package socket opens Unix sockets that only their owner can reach, at paths of any length.
package socket

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"

	"ssg/internal/filelock"
	"ssg/internal/owner"
)

// ErrInUse says that another process listens at the path.
var ErrInUse = errors.New("another process listens there")

// maxAddress is the longest path that fits a socket address on every system (macOS has the smallest).
const maxAddress = 103

// Listen listens at path, in place of any socket that a dead process left there. The directory is created and
// made private. Closing the listener removes the socket.
func Listen(path string) (net.Listener, error) {
	if err := makePrivate(filepath.Dir(path)); err != nil {
		return nil, err
	}
	unlock, err := filelock.Take(path+".lock", 0) // Whoever gets it knows that the socket is stale.
	if errors.Is(err, filelock.ErrHeld) {
		return nil, fmt.Errorf("%s: %w", path, ErrInUse)
	} else if err != nil {
		return nil, err
	}
	bound, err := bind(path)
	if err != nil {
		unlock()
		return nil, fmt.Errorf("listening at %s: %w", path, err)
	}
	owner.Inherit(path)
	ours, err := os.Lstat(path)
	opened := &listener{bound, sync.OnceValue(func() (removed error) {
		// If the directory was deleted meanwhile, the socket now at this path is somebody else's.
		if current, err := os.Lstat(path); err == nil && os.SameFile(current, ours) {
			removed = os.Remove(path)
		}
		unlock()
		return errors.Join(removed, bound.Close())
	})}
	if err = errors.Join(err, os.Chmod(path, 0o600)); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return opened, nil
}

// Dial connects to the socket at path.
func Dial(ctx context.Context, path string) (net.Conn, error) {
	address, release, err := addressOf(path)
	if err != nil {
		return nil, err
	}
	defer release()
	return new(net.Dialer).DialContext(ctx, "unix", address)
}

type listener struct {
	net.Listener
	close func() error
}

func (l *listener) Close() error { return l.close() }

func bind(path string) (net.Listener, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	address, release, err := addressOf(path)
	if err != nil {
		return nil, err
	}
	defer release()
	bound, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: address})
	if err != nil {
		return nil, err
	}
	bound.SetUnlinkOnClose(false) // By then the address may name something else.
	return bound, nil
}

// addressOf gives a name for path that fits a socket address and is good until release.
func addressOf(path string) (address string, release func(), err error) {
	if len(path) <= maxAddress {
		return path, func() {}, nil
	}
	dir, release, err := shortName(filepath.Dir(path))
	return filepath.Join(dir, filepath.Base(path)), release, err
}

func makePrivate(dir string) error {
	if err := owner.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSticky != 0:
		return fmt.Errorf("%s is shared with other users; a socket needs a directory of its own", dir)
	case info.Mode().Perm() != 0o700:
		return os.Chmod(dir, 0o700) // A directory needs its search bit.
	}
	return nil
}
