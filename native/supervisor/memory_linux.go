//go:build amd64 || arm64

package supervisor

import (
	"bytes"
	"encoding/binary"
	"errors"

	"golang.org/x/sys/unix"
)

// maxArgumentBytes is how much of a started program's arguments is judged. A linker may get megabytes of file names.
const maxArgumentBytes = 128 << 10

// memory reads a held thread's memory in aligned pieces, so that none reaches into a page after a text's end.
// After a failure it gives zeros, and errno is how the call should fail.
type memory struct {
	thread int
	errno  unix.Errno
	piece  [512]byte
	end    uint64 // Of the piece, which the next text often shares.
}

// at returns the bytes from an address to the end of its piece.
func (m *memory) at(address uint64) []byte {
	size := uint64(len(m.piece))
	if start := address - address%size; m.errno == 0 && m.end != start+size {
		m.errno, m.end = readMemory(m.thread, start, m.piece[:]), start+size
	}
	if m.errno != 0 {
		clear(m.piece[:])
	}
	return m.piece[address%size:]
}

func (m *memory) word(address uint64) uint64 {
	var word [8]byte
	for filled := 0; filled < len(word); {
		filled += copy(word[filled:], m.at(address+uint64(filled)))
	}
	return binary.NativeEndian.Uint64(word[:])
}

// text reads up to a zero byte, and at most limit bytes.
func (m *memory) text(address uint64, limit int) string {
	var text []byte
	for ends := false; !ends && len(text) < limit; {
		var part []byte
		part, _, ends = bytes.Cut(m.at(address+uint64(len(text))), []byte{0})
		text = append(text, part...)
	}
	return string(text[:min(len(text), limit)])
}

func (m *memory) path(address uint64) string {
	path := m.text(address, unix.PathMax)
	if len(path) == unix.PathMax {
		m.errno = unix.ENAMETOOLONG
	}
	return path
}

// arguments reads the argv of an exec, which Linux lets be null.
func (m *memory) arguments(address uint64) (words []string) {
	texts := memory{thread: m.thread} // The texts lie apart from the list.
	for left := maxArgumentBytes; address != 0 && left > 0 && texts.errno == 0; address += 8 {
		pointer := m.word(address)
		if pointer == 0 {
			break
		}
		word := texts.text(pointer, left)
		words, left = append(words, word), left-len(word)-1
	}
	m.errno = max(m.errno, texts.errno)
	return words
}

func readMemory(thread int, address uint64, into []byte) unix.Errno {
	local := []unix.Iovec{{Base: &into[0], Len: uint64(len(into))}}
	count, err := unix.ProcessVMReadv(thread, local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(into)}}, 0)
	switch {
	case err != nil && !errors.Is(err, unix.EFAULT):
		return unix.EACCES // What cannot be seen cannot be permitted.
	case count != len(into):
		return unix.EFAULT
	}
	return 0
}
