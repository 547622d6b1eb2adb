package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"

	"ssg/internal/retry"
)

type pendingFile struct{ temp, path string }

// Stage writes and syncs the new content in dir.
func Stage(path, dir string, file File) (Staged, error) {
	temp, err := os.CreateTemp(dir, "")
	if err != nil {
		return nil, err
	}
	pending := pendingFile{temp.Name(), path}
	_, err = temp.Write(file.Data)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return nil, errors.Join(err, pending.Cleanup())
	}
	return pending, nil
}

// Replace puts a file that the caller has written and synced in the place of path.
func Replace(temp, path string, mode fs.FileMode) error {
	if err := (pendingFile{temp, path}).Commit(); err != nil {
		return err
	}
	return os.Chmod(path, mode)
}

// Commit retries for a moment, because virus scanners and indexers hold files open.
func (p pendingFile) Commit() error { return retry.Briefly(p.replace, isHeldOpen) }

// replace keeps the old file's ACL and attributes, which a plain rename would lose.
func (p pendingFile) replace() error {
	if _, err := os.Lstat(p.path); errors.Is(err, fs.ErrNotExist) {
		return os.Rename(p.temp, p.path)
	}
	replaced, replacedErr := windows.UTF16PtrFromString(p.path)
	replacement, replacementErr := windows.UTF16PtrFromString(p.temp)
	if err := errors.Join(replacedErr, replacementErr); err != nil {
		return err
	}
	replaceFile := windows.NewLazySystemDLL("kernel32.dll").NewProc("ReplaceFileW")
	if ok, _, err := replaceFile.Call(uintptr(unsafe.Pointer(replaced)), uintptr(unsafe.Pointer(replacement)), 0, 0, 0, 0); ok == 0 {
		return err
	}
	return nil
}

func isHeldOpen(err error) bool {
	errno, _ := errors.AsType[windows.Errno](err)
	switch errno {
	case windows.ERROR_SHARING_VIOLATION, windows.ERROR_ACCESS_DENIED,
		windows.ERROR_UNABLE_TO_REMOVE_REPLACED, windows.ERROR_UNABLE_TO_MOVE_REPLACEMENT:
		return true
	}
	return false
}

func (p pendingFile) Cleanup() error {
	if err := os.Remove(p.temp); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
