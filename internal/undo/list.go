package undo

import (
	"context"
	"slices"
	"time"

	"ssg/internal/checkpoint"
)

// Entry is a call as it is listed.
type Entry struct {
	Time         time.Time `json:"time"`
	ID           string    `json:"id"`
	Client       string    `json:"client"`
	Conversation string    `json:"conversation,omitempty"`
	Call         string    `json:"call"`
	// These count files and links.
	Changed int `json:"changed"`
	Added   int `json:"added"`
	Removed int `json:"removed"`

	Files      []ListedFile `json:"files"`
	Refs       []Ref        `json:"refs,omitempty"`
	Undoes     []string     `json:"undoes,omitempty"` // Of an undo: the calls that it took back.
	Undone     bool         `json:"undone,omitempty"`
	Unfinished bool         `json:"unfinished,omitempty"` // It has had no second hook.
	Seconds    int          `json:"seconds,omitempty"`    // How long it ran.
}

// ListedFile is a path that a call changed.
type ListedFile struct {
	Path   checkpoint.Name `json:"path"`
	Change string          `json:"change"` // changed, added or removed.
	Dir    bool            `json:"dir,omitempty"`
}

// List returns the calls that changed files or refs, the latest first. It takes a Request's Since, Conversation,
// ID and Paths as filters.
func (h *History) List(ctx context.Context, request Request) ([]Entry, error) {
	calls, err := h.named(request)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, call := range slices.Backward(calls) {
		if entry := h.entry(ctx, call, request); len(entry.Files) > 0 || len(entry.Refs) > 0 && len(request.Paths) == 0 {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func (h *History) entry(ctx context.Context, call *Call, request Request) Entry {
	entry := Entry{
		Time: call.Time, ID: call.ID, Client: call.Client, Conversation: call.Conversation, Call: call.Subject,
		Files: []ListedFile{}, Refs: h.refsOf(ctx, call), Unfinished: !call.Ended, Undone: true,
	}
	if call.Ended {
		entry.Seconds = int(h.ended(call).Sub(call.Time).Seconds())
	}
	for _, taken := range call.undoes {
		if entry.Undoes = append(entry.Undoes, taken.ID); len(entry.Undoes) <= 3 {
			entry.Call += " " + Short(taken.ID)
		}
	}
	for _, c := range h.changesOf(ctx, call) {
		if !c.matters() || !request.covers(h.Project.Path(c.Path)) {
			continue
		}
		file, count := ListedFile{Path: c.Path, Change: "changed"}, &entry.Changed
		if c.Before.Kind == checkpoint.Absent {
			file.Change, count = "added", &entry.Added
		} else if c.After.Kind == checkpoint.Absent {
			file.Change, count = "removed", &entry.Removed
		}
		if file.Dir = !isLeaf(c.Before) && !isLeaf(c.After); !file.Dir {
			*count++
		}
		entry.Files, entry.Undone = append(entry.Files, file), entry.Undone && c.undone
	}
	entry.Undone = entry.Undone && len(entry.Files) > 0
	return entry
}

func isLeaf(state checkpoint.State) bool {
	return state.Kind != checkpoint.Absent && state.Kind != checkpoint.Dir
}
