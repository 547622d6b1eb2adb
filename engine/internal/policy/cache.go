package policy

import (
	"crypto/sha256"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// A daemon serves any number of projects, so it starts afresh once it has seen this many directories.
	maxCachedDirs = 256
	// Fewer files than this do not repay the start of another thread.
	filesPerHelper = 64
)

// file is a parsed file, and what it looked like when it was last read.
type file[T any] struct {
	name   string
	parsed T
	err    error

	stamp   stamp
	settled bool
	sum     [sha256.Size]byte
}

// dirCache keeps the parsed files of directories, and checks on every load that they are still current.
type dirCache[T any] struct {
	mutex sync.Mutex
	dirs  map[string]snapshot[T]
}

// snapshot is a directory as last seen. Nothing in it changes once it is made.
type snapshot[T any] struct {
	stamp   stamp
	settled bool
	names   []string
	files   []*file[T]
}

// load returns the files of a directory that end in suffix, by name, each with its own fault if it has one.
// A missing directory has none.
func (c *dirCache[T]) load(path, suffix string, parse func(string, []byte) (T, error)) ([]*file[T], error) {
	dir, err := openDir(path)
	if dir == nil {
		return nil, err
	}
	defer dir.Close()
	c.mutex.Lock()
	known := c.dirs[path]
	c.mutex.Unlock()

	reader := dirReader[T]{dir: dir, now: time.Now(), parse: parse}
	current, err := reader.snapshot(suffix, known)
	if err != nil {
		return nil, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.dirs == nil || len(c.dirs) >= maxCachedDirs {
		c.dirs = map[string]snapshot[T]{}
	}
	c.dirs[path] = current
	return current.files, nil
}

type dirReader[T any] struct {
	dir    *os.File
	now    time.Time
	parse  func(path string, source []byte) (T, error) // It must not keep source.
	buffer []byte
}

// snapshot lists the directory again unless its stamp shows that no name came or went.
func (r *dirReader[T]) snapshot(suffix string, last snapshot[T]) (snapshot[T], error) {
	version, err := statAt(r.dir, ".")
	current := snapshot[T]{stamp: version, settled: err == nil && version.settledBy(r.now), names: last.names}
	if !last.settled || version != last.stamp {
		if current.names, err = namesIn(r.dir, suffix); err != nil {
			return current, err
		}
	}
	current.files = r.refreshAll(current.names, last.files)
	return current, nil
}

// refreshAll shares a large directory among the processors, each with its own reader.
func (r *dirReader[T]) refreshAll(names []string, known []*file[T]) []*file[T] {
	files := make([]*file[T], len(names))
	var taken atomic.Int64
	work := func() {
		own := dirReader[T]{dir: r.dir, now: r.now, parse: r.parse}
		for i := taken.Add(1) - 1; i < int64(len(names)); i = taken.Add(1) - 1 {
			var last *file[T]
			byName := func(f *file[T], name string) int { return strings.Compare(f.name, name) }
			if j, found := slices.BinarySearchFunc(known, names[i], byName); found {
				last = known[j]
			}
			files[i] = own.refresh(names[i], last)
		}
	}
	var helpers sync.WaitGroup
	for range min(len(names)/filesPerHelper, runtime.GOMAXPROCS(0)-1) {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return slices.DeleteFunc(files, func(f *file[T]) bool { return f == nil })
}

// refresh reads and parses a file unless it is as last seen. It gives nil for one that was just removed.
func (r *dirReader[T]) refresh(name string, last *file[T]) (current *file[T]) {
	defer func() { // On a helper's goroutine, a panic would end the process.
		if cause := recover(); cause != nil {
			current = &file[T]{name: name, err: fmt.Errorf("internal error on %s: %v", inDir(r.dir, name), cause)}
		}
	}()
	if last != nil && last.settled {
		if version, err := statAt(r.dir, name); err == nil && version == last.stamp {
			return last
		}
	}
	source, version, err := readAt(r.dir, name, r.buffer)
	if err != nil {
		if isAbsent(inDir(r.dir, name), err) {
			return nil
		}
		return &file[T]{name: name, err: err}
	}
	r.buffer = source
	current = &file[T]{name: name, stamp: version, settled: version.settledBy(r.now), sum: sha256.Sum256(source)}
	if last != nil && last.stamp.regular && last.sum == current.sum {
		current.parsed, current.err = last.parsed, last.err
	} else {
		current.parsed, current.err = r.parse(inDir(r.dir, name), source)
	}
	return current
}
