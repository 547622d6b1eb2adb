package audit

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
	"time"
)

const (
	pollEvery = 100 * time.Millisecond
	// linger is how long a rotated file is still read, for writers that had opened it before.
	linger = 30 * time.Second
)

// Follow yields each record appended after the view's moment, events too, in order, until ctx ends or an error does.
func (v *View) Follow(ctx context.Context) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		f := follower{log: v.log, seen: v.older, buffer: make([]byte, chunkSize), yield: yield}
		defer f.retire(func(*tail) bool { return true })
		err := f.start(v)
		for ticks := time.Tick(pollEvery); err == nil; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				err = f.poll()
			}
		}
		if !errors.Is(err, errStopped) {
			yield(Record{}, err)
		}
	}
}

type follower struct {
	log    Log
	seen   []string // Rotated files that are being read, or are done with.
	tails  []*tail
	buffer []byte
	yield  func(Record, error) bool
}

// tail is a file being read. It is held open, so that no new file can take its identity.
type tail struct {
	file     *os.File
	borrowed bool // The view closes it.
	info     fs.FileInfo
	offset   int64
	lastSeen time.Time
}

// start begins at the view's last line end, in case a record was half written at its moment.
func (f *follower) start(v *View) error {
	if v.current == nil {
		return nil
	}
	info, err := v.current.Stat()
	if err != nil {
		return err
	}
	offset := max(0, v.size-chunkSize)
	lines, err := wholeLines(v.current, f.buffer[:v.size-offset], offset)
	f.tails = []*tail{{file: v.current, borrowed: true, info: info, offset: offset + int64(len(lines)), lastSeen: time.Now()}}
	return err
}

func (f *follower) poll() error {
	names, err := f.log.rotated()
	if err != nil {
		return err
	}
	unseen := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(f.seen, name) })
	f.seen = names
	for _, name := range append(unseen, currentName) {
		if err := f.watch(name); err != nil {
			return err
		}
	}
	polled := time.Now()
	for _, t := range f.tails {
		if err := f.drain(t); err != nil {
			return err
		}
	}
	// The last one stays, as it may be rotated before the next poll and must then be recognised.
	f.retire(func(t *tail) bool { return t != f.tails[len(f.tails)-1] && polled.Sub(t.lastSeen) > linger })
	return nil
}

func (f *follower) watch(name string) error {
	file, info, err := f.log.open(name)
	if file == nil {
		return err
	}
	for _, t := range f.tails {
		if os.SameFile(t.info, info) {
			if t.lastSeen = time.Now(); info.Size() < t.offset {
				t.offset = 0 // Somebody emptied it.
			}
			return file.Close()
		}
	}
	f.tails = append(f.tails, &tail{file: file, info: info, lastSeen: time.Now()})
	return nil
}

func (f *follower) drain(t *tail) error {
	for {
		lines, err := wholeLines(t.file, f.buffer, t.offset)
		if len(lines) == 0 {
			return err
		}
		t.offset += int64(len(lines))
		for line := range bytes.Lines(lines) {
			if record, ok := decode(line); ok && !f.yield(record, nil) {
				return errStopped
			}
		}
	}
}

func (f *follower) retire(done func(*tail) bool) {
	var kept []*tail
	for _, t := range f.tails {
		if !done(t) {
			kept = append(kept, t)
		} else if !t.borrowed {
			_ = t.file.Close()
		}
	}
	f.tails = kept
}

// wholeLines reads up to the last line end that fits the buffer. A line too long to be a record comes in parts.
func wholeLines(file io.ReaderAt, buffer []byte, offset int64) ([]byte, error) {
	size, err := file.ReadAt(buffer, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if end := bytes.LastIndexByte(buffer[:size], '\n') + 1; end > 0 || size < chunkSize {
		return buffer[:end], nil
	}
	return buffer, nil
}
