//go:build !unix

package policy

import (
	"errors"
	"os"
)

// statAt has no change time to go by here, so every file is read again and compared by its bytes.
func statAt(*os.File, string) (stamp, error) { return stamp{}, errors.ErrUnsupported }

// readAt reads a file in dir, over buffer if that is large enough.
func readAt(dir *os.File, name string, buffer []byte) ([]byte, stamp, error) {
	file, err := os.Open(inDir(dir, name))
	if err != nil {
		return nil, stamp{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, stamp{}, err
	}
	return readAll(file, file.Name(), stamp{regular: info.Mode().IsRegular(), size: info.Size()}, buffer)
}
