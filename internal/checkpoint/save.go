package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1" //nolint:gosec // It is git's id.
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// job is one file whose content is to be read. Its state is brought up to date in place.
type job struct {
	path  string
	state *State
	named bool
	key   string // Its path in the repository, if git may be counted on for it.
	blob  string // HEAD's id for that path.
}

// saver puts files into the store.
type saver struct {
	Store
	ctx context.Context
	// room is nil if the files are only to be hashed.
	room *room
	// final says that no more room will be made for this checkpoint.
	final bool

	sync.Mutex
	crowded  []job // The files that found no room.
	unsaved  int   // How many a later try may save.
	missed   bool  // Whether one of those is named.
	firstErr error
}

// Partner is the other half of a SQLite database: its write-ahead log, or that log's database.
func Partner(path string) string {
	if database, isLog := strings.CutSuffix(path, "-wal"); isLog {
		return database
	}
	return path + "-wal"
}

// saveAll saves what it can in its time: first what the call names, then what git has no version of, small before large.
func (s *saver) saveAll(jobs []*job) {
	rank := func(j *job) int {
		switch {
		case j.named:
			return 0
		case j.blob == "":
			return 1
		}
		return 2
	}
	slices.SortFunc(jobs, func(a, b *job) int {
		if rank(a) == 2 && rank(b) == 2 { // What was changed last is the likeliest to differ from git's version.
			return cmp.Compare(b.state.changed, a.state.changed)
		}
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.state.Size, b.state.Size))
	})
	byPath := make(map[string]*job, len(jobs))
	for _, next := range jobs {
		byPath[next.path] = next
	}
	var groups [][]*job
	for _, next := range jobs {
		if byPath[next.path] == nil {
			continue
		}
		group := []*job{next}
		if partner := byPath[Partner(next.path)]; partner != nil {
			group = append(group, partner)
			delete(byPath, partner.path)
		}
		delete(byPath, next.path)
		groups = append(groups, group)
	}
	var next atomic.Int64
	work := func() {
		var buffer bytes.Buffer
		for i := int(next.Add(1)); i <= len(groups); i = int(next.Add(1)) {
			s.saveTogether(groups[i-1], &buffer)
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 8, len(groups)/2) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}

var errChanging = errors.New("it changed while it was read")

// saveTogether saves files as they all were at one moment.
func (s *saver) saveTogether(group []*job, buffer *bytes.Buffer) {
	errs := make([]error, len(group))
	moved := true
	for try := 0; try < 4 && moved; try++ {
		for i, j := range group {
			errs[i] = s.save(j, buffer)
		}
		moved = false
		for i, j := range group {
			if errors.Is(errs[i], errChanging) || errs[i] == nil && j.state.Kind == File && stampAt(j.path) != j.state.Stamp {
				moved = true
			}
		}
	}
	for i, j := range group {
		if moved && j.state.Kind == File {
			errs[i], j.state.Hash, j.state.Blob = errChanging, "", ""
		}
		if errs[i] != nil {
			s.fail(j, errs[i])
		}
	}
}

// readError is a failure to read a file, as opposed to one of the store.
type readError struct{ error }

func (s *saver) fail(j *job, err error) {
	s.Lock()
	defer s.Unlock()
	leftover := j.state.Why == NoRoom && !j.named
	s.missed = s.missed || j.named
	j.state.Why = Later
	switch _, unreadable := errors.AsType[readError](err); {
	case unreadable:
		j.state.Why = Unreadable
	case errors.Is(err, errChanging):
		j.state.Why = Changing
	case errors.Is(err, errNoRoom) && (s.final || leftover):
		j.state.Why = NoRoom
	case errors.Is(err, errNoRoom):
		s.crowded = append(s.crowded, *j)
	case s.ctx.Err() == nil:
		s.firstErr = cmp.Or(s.firstErr, err)
	}
	if j.state.Why == Later {
		s.unsaved++
	}
}

// smallFile is the size up to which a file is read in one piece.
const smallFile = 1 << 20

func (s *saver) save(j *job, buffer *bytes.Buffer) error {
	if j.state.Blob != "" && j.state.Blob == j.blob && j.state.Why.lasts() && stampAt(j.path) == j.state.Stamp {
		return nil
	}
	if err := s.ctx.Err(); err != nil {
		return err
	}
	seen, err := lstat(j.path)
	if err != nil {
		*j.state = stateAfter(err)
		return nil
	}
	if seen.stamp != j.state.Stamp {
		*j.state = seen.state(j.path)
		if seen.kind == Dir { // It was not walked.
			*j.state = State{Kind: Unknown, Why: Changing}
		}
		if seen.kind == File && seen.size > s.MaxFileBytes {
			j.state.Why = TooLarge
		}
		if seen.kind != File || j.state.Why != "" {
			return nil
		}
	}
	part := forTree
	if j.named {
		part = forNamed
	} else if j.state.Why == NoRoom {
		part = forLeftovers
	}
	if j.state.Hash != "" && !j.state.Racy && (s.room == nil || s.Holds(*j.state)) {
		j.state.Why, j.state.Blob = "", ""
		return nil
	}
	if part == forLeftovers && j.blob == "" && !s.hasRoom(seen.size, part) {
		return errNoRoom
	}
	if seen.size > smallFile {
		err = s.saveLarge(j, seen, part)
	} else {
		err = s.saveSmall(j, seen, part, buffer)
	}
	if err == nil {
		j.state.Why = ""
	}
	return err
}

func (s *saver) hasRoom(size int64, part share) bool {
	if s.room == nil || s.room.take(onDisk(size), part) != nil {
		return false
	}
	s.room.giveBack(onDisk(size))
	return true
}

func (s *saver) saveSmall(j *job, seen status, part share, buffer *bytes.Buffer) error {
	racy := seen.untilQuiet() > 0
	data, err := readSmall(j.path, seen.size, buffer)
	if err != nil {
		return err
	}
	if racy { // The stamp would not show a write in between.
		if again, err := readSmall(j.path, seen.size, new(bytes.Buffer)); err != nil || !bytes.Equal(data, again) {
			return errChanging
		}
	}
	sum := sha256.Sum256(data)
	j.state.Hash, j.state.Racy = hex.EncodeToString(sum[:]), racy
	if id := blobHash(j.blob, seen.size); id != nil {
		if id.Write(data); hex.EncodeToString(id.Sum(nil)) == j.blob {
			j.state.Blob = j.blob
			return nil
		}
	}
	if s.room != nil && !s.Holds(*j.state) {
		if err := s.room.take(onDisk(seen.size), part); err != nil {
			return err
		}
		if err := s.replaceFile(s.Object(j.state.Hash), data); err != nil {
			return err
		}
	}
	j.state.Blob = ""
	return nil
}

func readSmall(path string, size int64, buffer *bytes.Buffer) ([]byte, error) {
	file, err := openFile(path)
	if err != nil {
		return nil, readFailure(err)
	}
	defer file.Close()
	buffer.Reset()
	buffer.Grow(int(size) + bytes.MinRead)
	if _, err := buffer.ReadFrom(io.LimitReader(file, size+1)); err != nil {
		return nil, readError{err}
	}
	if int64(buffer.Len()) != size {
		return nil, errChanging
	}
	return buffer.Bytes(), nil
}

func readFailure(err error) error {
	if isMissing(err) {
		return errChanging
	}
	return readError{err}
}

// blobHash starts the hash that gives an id like git's, or is nil if there is no id to match.
func blobHash(like string, size int64) hash.Hash {
	if like == "" {
		return nil
	}
	id := sha1.New() //nolint:gosec // It is git's id.
	if len(like) == 2*sha256.Size {
		id = sha256.New()
	}
	fmt.Fprintf(id, "blob %d\x00", size)
	return id
}

// waitOut waits until a file cannot change without a new stamp, if that is soon. It reports whether it did.
func waitOut(seen status) bool {
	wait := seen.untilQuiet()
	if wait <= tick {
		time.Sleep(wait)
	}
	return wait <= tick
}
