package kind

import (
	"bytes"
	"fmt"
	"os"

	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/stat"
)

// Binary is the copy of ssg that portable commands name.
type Binary struct {
	ID
	Path, Source string
	// Asked means that --portable is on. Otherwise a copy that the user put there stays as it is.
	Asked bool
}

func (b Binary) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	change := plan.Change{Action: plan.None, Path: b.Path}
	ours := view.Record(b.Path).Written != ""
	// Through a link, a write would reach a package manager's file.
	if stat.IsLink(b.Path) || !ours && (!present || !b.Asked && stat.Exists(b.Path)) {
		return change, nil
	}
	current, err := view.Read(b.Path)
	if err != nil {
		return change, err
	}
	if !present {
		view.SetRecord(b.Path, reconcile.Record{})
		change.Action = plan.Between(current != nil, false, false)
		return change, view.Remove(b.Path)
	}
	binary, err := os.ReadFile(b.Source)
	if err != nil {
		return change, fmt.Errorf("reading the ssg binary to copy it: %w", err)
	}
	if err := view.Write(b.Path, binary, 0o755); err != nil {
		return change, err
	}
	written, err := view.Read(b.Path)
	if change.Action = plan.Between(current != nil, true, written != current); change.Action != plan.None {
		view.SetRecord(b.Path, reconcile.Record{Written: reconcile.Digest(binary)})
	}
	if current != nil && !bytes.Equal(current.Data, binary) {
		change.Reason = "another build of ssg"
	}
	return change, err
}
