package replay

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"ssg/hook/clients"
	"ssg/internal/client"
	"ssg/internal/locate"
)

// maxLine bounds the memory for one record. A longer one counts as unknown.
const maxLine = 16 << 20

// format is how a client keeps its transcripts, which are all JSON Lines.
type format struct {
	dirs []string
	// holdsCalls tells a transcript from the other files in those directories.
	holdsCalls func(path string) bool
	// marks are words of which every record that matters holds one. Most records need not be decoded.
	marks []string
	read  func(t *transcript, line []byte) ([]use, error)
}

// transcript is what the earlier records of one file have said.
type transcript struct {
	path           string
	workspace, cwd string
}

// use is a tool call as a client's hook would get it.
type use struct {
	clients.Event
	time time.Time
	key  string // The same in each record of this call.
}

// Clients names those whose transcripts can be read.
func Clients() []string { return slices.Sorted(maps.Keys(formats())) }

// FromTranscripts yields the calls that a client has kept, file by file.
func FromTranscripts(name string, o Options) (iter.Seq2[Past, error], error) {
	format, known := formats()[name]
	if !known {
		return nil, fmt.Errorf("ssg cannot read the transcripts of %q; use one of %s", name, strings.Join(Clients(), ", "))
	}
	row, _ := client.Named(name)
	r := reader{format: format, Options: o, seed: maphash.MakeSeed(), seen: map[uint64]bool{}, projects: map[string]string{}}
	r.client, _ = clients.Named(name)
	var files []string
	for _, dir := range format.dirs {
		err := filepath.WalkDir(o.Dirs.UserFile(row, dir)+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && strings.HasSuffix(strings.TrimSuffix(path, ".zst"), ".jsonl") && format.holdsCalls(filepath.ToSlash(path)) {
				files = append(files, path)
			}
			return err
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no transcripts in %s", row.Title, o.Dirs.UserFile(row, format.dirs[0]))
	}
	return func(yield func(Past, error) bool) {
		for _, path := range files {
			if !r.file(path, yield) {
				return
			}
		}
	}, nil
}

type reader struct {
	format
	Options
	client   clients.Client
	seed     maphash.Seed
	seen     map[uint64]bool
	projects map[string]string // By workspace.
}

// file reports whether the caller wants more. What cannot be read of a file is one unknown record.
func (r *reader) file(path string, yield func(Past, error) bool) bool {
	unknown := Past{Doubt: UnknownRecord}
	file, err := os.Open(path)
	if err != nil {
		return yield(unknown, nil)
	}
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(path, ".zst") {
		unpacked, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20))
		if err != nil {
			return yield(unknown, nil)
		}
		defer unpacked.Close()
		text = unpacked
	}
	t := &transcript{path: path}
	for line := range lines(text) {
		uses, err := r.record(t, line)
		if err != nil && !yield(unknown, nil) {
			return false
		}
		for _, use := range uses {
			// A resumed conversation repeats the calls of the one before, and a later record may revise an earlier one.
			if key := maphash.String(r.seed, use.key); !r.seen[key] {
				if r.seen[key] = true; !yield(r.past(t, use), nil) {
					return false
				}
			}
		}
	}
	return true
}

func (r *reader) record(t *transcript, line []byte) ([]use, error) {
	line = bytes.TrimPrefix(line, []byte("\uFEFF"))
	if !bytes.HasPrefix(line, []byte("{")) || !bytes.HasSuffix(line, []byte("}")) {
		return nil, errors.New("not a JSON object")
	}
	if !slices.ContainsFunc(r.marks, func(mark string) bool { return bytes.Contains(line, []byte(mark)) }) {
		return nil, nil
	}
	return r.read(t, line)
}

func (r *reader) past(t *transcript, u use) Past {
	call, err := r.client.Call(u.Event)
	if err != nil || !filepath.IsAbs(t.workspace) {
		return Past{Doubt: UnknownRecord}
	}
	if _, known := r.projects[t.workspace]; !known {
		r.projects[t.workspace] = r.Dirs.Project(t.workspace)
	}
	call.Dirs, call.Project, call.Dir = r.Dirs, r.projects[t.workspace], locate.From(t.workspace, t.cwd, u.Cwd, call.Dir)
	return Past{Call: call, ID: u.CallID, Time: u.time}
}

// lines yields the lines that are not blank, each good until the next. One that is too long or broken off is nil.
func lines(text io.Reader) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		buffered := bufio.NewReaderSize(text, 64<<10)
		var line []byte
		for {
			piece, err := buffered.ReadSlice('\n')
			if len(line) <= maxLine {
				line = append(line, piece...)
			}
			if errors.Is(err, bufio.ErrBufferFull) {
				continue
			}
			whole := bytes.TrimSpace(line)
			broken := len(line) > maxLine || err != nil && !errors.Is(err, io.EOF)
			if broken {
				whole = nil
			}
			if (broken || len(whole) > 0) && !yield(whole) || err != nil {
				return
			}
			line = line[:0]
		}
	}
}
