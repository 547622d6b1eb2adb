package kind

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/stat"
)

// ReplacedDirName, in the data directory, holds the user's edits to files that ssg has written anew.
const ReplacedDirName = "replaced"

// TextFile is a file that is wholly ssg's.
type TextFile struct {
	ID
	Path       string
	Executable bool
	// AnyLineEnds marks a script that also runs with CRLF, which others do not.
	AnyLineEnds bool
	// Text gives the content, which holds the marker. It may depend on the files that were planned before.
	Text func(view *reconcile.View) ([]byte, error)
	// Editable means that the user is meant to edit the file, and that it is theirs from then on.
	Editable bool
	// Accepts, if set, picks out the unedited texts that will do in place of Text's.
	Accepts func(current []byte) bool
	// Calls is the path of the ssg that the file starts, if it names one. A file with another path may no longer work.
	Calls   string
	DataDir string
}

func (f TextFile) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	change := plan.Change{Action: plan.None, Path: f.Path}
	current, err := view.Read(f.Path)
	switch {
	case err != nil && !present && view.Record(f.Path).Written == "":
		return change, nil // Whatever stands there, it is not ours.
	case err != nil:
		return change, err
	case !present:
		change.Action, err = f.remove(view, current)
		return change, err
	}
	text, err := f.Text(view)
	if err != nil {
		return change, err
	}
	wanted, record := Stamp(text), view.Record(f.Path)
	switch {
	case current == nil:
	case bytes.Equal(current.Data, wanted), f.AnyLineEnds && bytes.Equal(current.Data, bytes.ReplaceAll(wanted, []byte("\n"), []byte("\r\n"))):
		wanted, change.Reason = current.Data, "it is not executable"
	case f.Editable && !isPristine(current.Data):
		if view.Applying && !bytes.Contains(current.Data, []byte(Marker)) {
			view.Notify(plan.Note, f.Path+" is your own, so ssg's starter rules are not installed", "For both, rename your file and run ssg init again.")
		}
		return change, nil
	case !f.Executable && bytes.Equal(PlainText(current.Data), PlainText(wanted)):
		return change, nil
	case f.Accepts != nil && isPristine(current.Data) && f.Accepts(PlainText(current.Data)):
		return change, nil
	case isPristine(current.Data) && bytes.Contains(wanted, []byte(f.Calls)) && !bytes.Contains(current.Data, []byte(f.Calls)):
		change.Reason = "it names another ssg"
	case isPristine(current.Data):
		markOutdated(&change)
	default:
		if change.Reason, err = f.setAside(view, current, &record); err != nil {
			return change, err
		}
	}
	if err := view.Write(f.Path, wanted, f.mode()); err != nil {
		return change, err
	}
	written, err := view.Read(f.Path)
	if change.Action = plan.Between(current != nil, true, written != current); change.Action == plan.None {
		return plan.Change{Action: plan.None, Path: f.Path}, err
	}
	record.Written = reconcile.Digest(wanted)
	view.SetRecord(f.Path, record)
	return change, err
}

func (f TextFile) mode() fs.FileMode {
	if f.Executable {
		return 0o755
	}
	return 0o644
}

// setAside saves text that ssg did not write before it is replaced, and says where it went. The copy is a file of
// its own, so that it outlives the state.
func (f TextFile) setAside(view *reconcile.View, current *reconcile.File, record *reconcile.Record) (string, error) {
	name := filepath.Base(f.Path)
	saved := filepath.Join(f.DataDir, ReplacedDirName, reconcile.Digest(append([]byte(f.Path), current.Data...))[:8]+"-"+name)
	reason := "it was edited; that version is saved as " + saved
	if record.Written == "" && !bytes.Contains(current.Data, []byte(Marker)) {
		// A link could lead anywhere, and a name such as bin/bash is not ours alone.
		if stat.IsLink(f.Path) || !strings.Contains(name, "ssg") && !strings.Contains(f.Path, ".sigmashake") {
			return "", fmt.Errorf("%s is not ssg's file, and ssg will not replace it; move it away", f.Path)
		}
		record.SetAside, record.SetAsideMode = saved, current.Mode
		reason = "another installer wrote it; that version is saved as " + saved + ", and uninstall gives it back"
	}
	return reason, view.Write(saved, current.Data, 0o600)
}

func (f TextFile) remove(view *reconcile.View, current *reconcile.File) (plan.Action, error) {
	record := view.Record(f.Path)
	view.SetRecord(f.Path, reconcile.Record{})
	switch {
	case current == nil:
		return plan.None, nil
	case stat.IsLink(f.Path):
		view.Notify(plan.Note, f.Path+" stays, because it is your own link", "")
		return plan.None, nil
	case !isPristine(current.Data):
		if record.Written != "" || bytes.Contains(current.Data, []byte(Marker)) {
			view.Notify(plan.Note, f.Path+" stays, because you edited it", "")
		}
		return plan.None, nil
	case record.SetAside != "":
		if saved, err := view.Read(record.SetAside); err != nil {
			return plan.None, err
		} else if saved != nil {
			return plan.Delete, errors.Join(view.Restore(f.Path, saved.Data, record.SetAsideMode), view.Remove(record.SetAside))
		}
	}
	return plan.Delete, view.Remove(f.Path)
}
