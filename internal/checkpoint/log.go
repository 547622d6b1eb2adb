package checkpoint

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"
)

// Event says when a record was written.
type Event string

// The events.
const (
	Before Event = "before"
	After  Event = "after"
	// Seen is what a call's named paths held at the next checkpoint, which came while the call had not ended.
	Seen Event = "seen"
)

// Record is one line of a project's log.
type Record struct {
	Version int       `json:"v"`
	Event   Event     `json:"event"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`

	// These are set before a call.
	Client       string  `json:"client,omitempty"`
	Conversation string  `json:"conversation,omitempty"`
	Subject      string  `json:"subject,omitempty"`
	Named        []Name  `json:"named,omitempty"`
	Files        []Entry `json:"files,omitempty"` // The named paths, their missing parents, and all below a directory that the tree does not cover.
	Undo         bool    `json:"undo,omitempty"`

	// Changed is how the call's Files differ now.
	Changed []Change `json:"changed,omitempty"`
	Undoes  []Taken  `json:"undoes,omitempty"`

	// Tree says that the project's tree was walked, and Partial that the walk did not get everywhere.
	Tree    bool `json:"tree,omitempty"`
	Partial bool `json:"partial,omitempty"`
	// Pending stands for Tree in a record that is written ahead of a slow walk. If no other follows, that walk was cut off.
	Pending bool `json:"pending,omitempty"`
	// Found and Moves are how the tree and its repositories differ from the walk before, whoever changed them.
	Found []Change `json:"found,omitempty"`
	Moves []Move   `json:"moves,omitempty"`
}

// Changes lists all that the record found different, in the tree and in the named paths.
func (r Record) Changes() []Change { return slices.Concat(r.Found, r.Changed) }

// Entry is the state of one path.
type Entry struct {
	Path Name `json:"path"`
	State
}

// Change is one path in two states.
type Change struct {
	Path   Name  `json:"path"`
	Before State `json:"before,omitzero"`
	After  State `json:"after,omitzero"`
}

// Move is a change of HEAD, a branch or a stash. An empty id means that there was, or is, no such ref.
type Move struct {
	Repo Name   `json:"repo"`
	Ref  Name   `json:"ref"`
	Old  string `json:"old,omitempty"`
	New  string `json:"new,omitempty"`
	// Committed says that only commits moved HEAD.
	Committed bool `json:"committed,omitempty"`
}

// Taken is what an undo takes back of one call.
type Taken struct {
	ID    string `json:"id"`
	Paths []Name `json:"paths,omitempty"`
	// Whole says that all of the call was asked for, although some paths may have been left alone.
	Whole bool `json:"whole,omitempty"`
}

// write appends a record in one write. It starts a line too, which ends one that a kill has cut short.
func (p Project) write(room *room, record Record) error {
	record.Version, record.Time = Version, time.Now().UTC()
	line, err := json.Marshal(record)
	if err != nil {
		return err
	}
	line = append(append([]byte{'\n'}, line...), '\n')
	if err := room.take(int64(len(line)), forRecords); err != nil {
		return err
	}
	return p.appendFile(p.file("log.jsonl"), line)
}

// Records reads the project's log, oldest first, without the records that are past undo_max_days.
func (p Project) Records() ([]Record, error) {
	data, err := os.ReadFile(p.file("log.jsonl"))
	if isMissing(err) {
		return nil, nil
	}
	var records []Record
	for line := range bytes.Lines(data) {
		var record Record
		err := json.Unmarshal(line, &record)
		if record.Version > Version {
			return nil, newerFormat(p.file("log.jsonl"), record.Version)
		}
		if err == nil && time.Since(record.Time) <= p.MaxAge {
			records = append(records, record)
		}
	}
	return records, err
}

func newerFormat(path string, version int) error {
	return fmt.Errorf("%s: format version %d is newer than this ssg reads; upgrade ssg", path, version)
}

// awaited finds the record before a call that has not ended. An empty id stands for the latest call.
// It reads the log from its end, where that record nearly always is, and no further back than since.
func (p Project) awaited(id string, since time.Time) (before Record, ok bool) {
	file, err := os.Open(p.file("log.jsonl"))
	if err != nil {
		return before, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return before, false
	}
	start := `","id":"`
	if id != "" {
		start += id + `"`
	}
	for size := int64(8 << 10); ; size *= 8 {
		tail := make([]byte, min(size, info.Size()))
		if _, err := file.ReadAt(tail, info.Size()-int64(len(tail))); err != nil {
			return before, false
		}
		if at := bytes.LastIndex(tail, []byte("\n"+`{"v":1,"event":"before`+start)); at >= 0 {
			line, rest, _ := bytes.Cut(tail[at+1:], []byte{'\n'})
			head, _, _ := bytes.Cut(line[len(`{"v":1,"event":"before`):], []byte(`,"time"`))
			ended := bytes.Contains(rest, append([]byte("\n"+`{"v":1,"event":"after`), head...))
			return before, !ended && json.Unmarshal(line, &before) == nil
		}
		_, first, _ := bytes.Cut(tail, []byte(`,"time":"`))
		first, _, _ = bytes.Cut(first, []byte(`"`))
		if reached, err := time.Parse(time.RFC3339, string(first)); size >= info.Size() || err == nil && reached.Before(since) {
			return before, false
		}
	}
}

// oldest is the time of the project's first record that has not expired.
func (p Project) oldest() time.Time {
	file, err := os.Open(p.file("log.jsonl"))
	if err != nil {
		return time.Time{}
	}
	defer file.Close()
	for lines := bufio.NewReader(file); err == nil; {
		var line []byte
		var record struct{ Time time.Time }
		if line, err = lines.ReadBytes('\n'); json.Unmarshal(line, &record) == nil && time.Since(record.Time) <= p.MaxAge {
			return record.Time
		}
	}
	return time.Time{}
}
