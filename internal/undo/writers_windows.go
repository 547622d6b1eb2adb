package undo

import (
	"context"
	"errors"

	"golang.org/x/sys/windows"

	"ssg/internal/checkpoint"
)

// openForWriting finds the files that a program holds open for writing: they cannot be opened without sharing that right.
func openForWriting(_ context.Context, files map[string]checkpoint.State) map[string]string {
	writers := map[string]string{}
	for path, state := range files {
		name, err := windows.UTF16PtrFromString(path)
		if err != nil || state.Kind != checkpoint.File {
			continue
		}
		handle, err := windows.CreateFile(name, windows.GENERIC_READ, windows.FILE_SHARE_READ|windows.FILE_SHARE_DELETE, nil, windows.OPEN_EXISTING, 0, 0)
		if err == nil {
			_ = windows.CloseHandle(handle) // Nothing was written.
		} else if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			writers[path] = "another program"
		}
	}
	return writers
}
