package audit

import (
	"bytes"
	"errors"
	"hash/maphash"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"

	"ssg/internal/jsonline"
)

// chunkSize is how much is read at once. It is also how far after a decision its events are sure to be found.
const chunkSize = 512 << 10

// View is the log as it stood at one moment. Scan gives what came before and Follow what comes after, so that
// together they miss and repeat nothing.
type View struct {
	// Unreadable, if set, is told of each damaged line that Scan passes over.
	Unreadable func()

	log     Log
	current *os.File // Nil when there was none.
	size    int64
	older   []string
}

// Open takes a View. A log that does not exist yet is empty.
func (l Log) Open() (*View, error) {
	view := &View{log: l}
	current, info, err := l.open(currentName)
	if err != nil {
		return nil, err
	}
	view.current = current
	if view.older, err = l.rotated(); err != nil {
		return nil, errors.Join(err, view.Close())
	}
	if current == nil {
		return view, nil
	}
	view.size = info.Size()
	for i, name := range view.older {
		// It may have been rotated since it was opened.
		if other, err := os.Stat(l.path(name)); err == nil && os.SameFile(info, other) {
			view.older = view.older[:i]
			break
		}
	}
	return view, nil
}

// open returns no file and no error for one that is not there. OpenInRoot lets Windows rotate a file being read.
func (l Log) open(name string) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenInRoot(l.Dir, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// Close releases the view's file.
func (v *View) Close() error {
	if v.current == nil {
		return nil
	}
	return v.current.Close()
}

// Scan yields the decisions that the filter picks, newest first, each joined with its events. It reads only as far
// as the caller goes, in constant memory, and passes over lines that are not records. An error ends it.
func (l Log) Scan(filter Filter) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		view, err := l.Open()
		if err != nil {
			yield(Record{}, err)
			return
		}
		defer view.Close()
		view.Scan(filter)(yield)
	}
}

// Latest returns up to limit of the newest decisions that the filter picks.
func (l Log) Latest(filter Filter, limit int) ([]Record, error) {
	return First(l.Scan(filter), limit)
}

// First collects the start of a scan.
func First(scan iter.Seq2[Record, error], limit int) ([]Record, error) {
	records := []Record{}
	if limit <= 0 {
		return records, nil
	}
	for record, err := range scan {
		if err != nil {
			return records, err
		}
		if records = append(records, record); len(records) >= limit {
			break
		}
	}
	return records, nil
}

// Scan is Log.Scan as of the view's moment.
func (v *View) Scan(filter Filter) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		s := &scan{sieve: newSieve(filter), yield: yield, unreadable: v.Unreadable, seed: maphash.MakeSeed()}
		s.chunk, s.newer = newChunk(), newChunk()
		err := s.file(v.current, v.size)
		for i := len(v.older) - 1; i >= 0 && err == nil; i-- {
			err = s.segment(v.log, v.older[i])
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(Record{}, err)
		}
	}
}

var errStopped = errors.New("the reader has had enough")

// scan reads backwards a chunk at a time.
type scan struct {
	sieve        *sieve
	yield        func(Record, error) bool
	unreadable   func()
	seed         maphash.Seed
	chunk, newer chunk
}

type chunk struct {
	buffer  []byte
	data    []byte         // Whole lines.
	events  map[uint64]int // How many it has for the hash of each id.
	counted bool
}

func newChunk() chunk { return chunk{buffer: make([]byte, chunkSize), events: map[uint64]int{}} }

func (s *scan) segment(log Log, name string) error {
	file, info, err := log.open(name)
	if file == nil {
		return err // With none, it was pruned meanwhile.
	}
	defer file.Close()
	if info.ModTime().Add(clockSlack).Before(s.sieve.filter.Since) { // File times are coarser than a record's.
		return nil
	}
	return s.file(file, info.Size())
}

func (s *scan) file(file io.ReaderAt, end int64) error {
	for end > 0 {
		s.chunk, s.newer = s.newer, s.chunk
		start := max(0, end-chunkSize)
		size, err := file.ReadAt(s.chunk.buffer[:end-start], start)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		data := s.chunk.buffer[:size]
		end = start
		// The first line's start lies in the next chunk. One that fills a whole chunk is no record.
		if cut := bytes.IndexByte(data, '\n') + 1; start > 0 && cut < size {
			data, end = data[cut:], start+int64(cut)
		}
		s.chunk.data, s.chunk.counted = data, false
		if !s.pick() {
			return errStopped
		}
	}
	return nil
}

// pick yields the chunk's decisions, and reports whether the reader wants more.
func (s *scan) pick() bool {
	for _, line := range slices.Backward(s.sieve.sift(s.chunk.data)) {
		text := s.chunk.data[line.start:line.end]
		var record Record
		ok := bytes.Contains(text, []byte(`decision":"`))
		if ok {
			record, ok = decode(text)
		}
		if !ok && s.unreadable != nil && !isEvent(text) && len(bytes.TrimSpace(text)) > 0 {
			s.unreadable()
		}
		if !ok || !s.sieve.filter.Match(record) {
			continue
		}
		// An outcome takes a call off the list of those that did not run.
		if record = s.joined(record, line.end); s.sieve.filter.decides(record) && !s.yield(record, nil) {
			return false
		}
	}
	return true
}

// joined adds the events that stand between a decision, which ends at that place, and the next with its id.
func (s *scan) joined(record Record, end int) Record {
	id := maphash.Bytes(s.seed, escaped(record.ID))
	expected := s.chunk.count(s.seed, id) + s.newer.count(s.seed, id)
	mark := member("id", record.ID)
	for _, data := range [][]byte{s.chunk.data[end:], s.newer.data} {
		for expected > 0 {
			at := bytes.Index(data, mark)
			if at < 0 {
				break
			}
			line := lineAround(data, at)
			event, _ := decode(data[line.start:line.end])
			if event.Decision != "" {
				return record
			}
			record.Join(event)
			data, expected = data[line.end:], expected-1
		}
	}
	return record
}

// count says how many events the chunk has for the hash of an id. That spares a search for one that is not there.
func (c *chunk) count(seed maphash.Seed, id uint64) int {
	if !c.counted {
		c.counted = true
		clear(c.events)
		for line := range bytes.Lines(c.data) {
			if isEvent(line) {
				c.events[maphash.Bytes(seed, stringAfter(line, `id":"`))]++
			}
		}
	}
	return c.events[id]
}

// isEvent tells an event by its last member.
func isEvent(line []byte) bool {
	key := line[:max(0, bytes.LastIndexByte(line, ':'))]
	return bytes.HasSuffix(key, []byte(`"outcome"`)) || bytes.HasSuffix(key, []byte(`"late_answer"`))
}

// decode also finds a record that was appended straight after a torn one: its opening cannot occur inside a string.
func decode(line []byte) (Record, bool) {
	if len(line) == 0 {
		return Record{}, false
	}
	var record Record
	if jsonline.Decode(line, &record) == nil {
		return record, true
	}
	if start := bytes.Index(line[1:], []byte(`{"v":`)); start >= 0 {
		return decode(line[1+start:])
	}
	return Record{}, false
}
