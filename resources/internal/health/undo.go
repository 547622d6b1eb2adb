package health

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"ssg/internal/checkpoint"
	"ssg/internal/locate"
	"ssg/internal/undo"
	"ssg/internal/undo/restore"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/site"
)

const undoAddress = "undo"

// addCheckpoints sums the store up, with a warning for what it fails to save.
func (s *Status) addCheckpoints(m site.Machine) {
	warn := func(text, fix string) {
		s.Findings = append(s.Findings, plan.Notice{Level: plan.Warning, Address: undoAddress, Text: text, Fix: fix})
	}
	s.Undo = checkpoint.Load(m.Dirs, m.Project).Project(m.Project).Summary()
	if s.Undo.Enabled && s.Undo.Problem != "" {
		warn("the last checkpoint failed or is not complete, so not all can be undone: "+s.Undo.Problem,
			"If it stays so, name large directories in undo_exclude, and see that the disk has room.")
	}
	if left := s.Undo.NoRoom; s.Undo.Enabled && len(left) > 0 {
		warn(fmt.Sprintf("the checkpoints have no room for %d of this project's files, such as %s", len(left), left[0].Path),
			"Raise undo_max_mib, free some space on the disk, or name what you can do without in undo_exclude.")
	}
}

// probeUndo writes to the user's store, and then saves and restores a file in a scratch home, so that it leaves no checkpoint.
func probeUndo(ctx context.Context, m site.Machine) plan.Notice {
	store := checkpoint.Load(m.Dirs, m.Project)
	if !store.Enabled {
		return plan.Notice{Level: plan.Note, Address: undoAddress, Text: `no checkpoints are taken, because the user's config says "undo": false`}
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	err := store.Check(ctx)
	if err == nil {
		err = saveAndRestore(ctx, m.Dirs.Temp)
	}
	if err != nil {
		err = fmt.Errorf("checkpoints do not work, so nothing can be undone: %w", err)
	}
	return check(undoAddress, "a deleted file was saved and restored", err, "Free some space, or make "+store.Dir+" a writable directory.")
}

func saveAndRestore(ctx context.Context, temp string) error {
	home, err := os.MkdirTemp(temp, "ssg-doctor")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	dirs, path := locate.Dirs{Home: home}, filepath.Join(home, "only-copy")
	const id, text = "0", "the only copy\n"
	project := checkpoint.Load(dirs, "").Project("")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return err
	}
	saved := project.Take(ctx, checkpoint.Call{ID: id, Paths: []string{path}})
	if err := errors.Join(saved.Problem, os.Remove(path), project.Note(ctx, id)); err != nil {
		return err
	}
	_, _, err = restore.Undo{
		Reconciler: reconcile.Reconciler{Home: home, DataDir: dirs.Data(), Disk: reconcile.RealDisk{}}, Project: project,
		Plan:    func(history *undo.History) (*undo.Plan, error) { return history.Plan(ctx, undo.Request{ID: id}) },
		Approve: func(*undo.Plan) error { return nil },
	}.Run(ctx)
	if data, _ := os.ReadFile(path); err == nil && string(data) != text { // A missing file holds nothing.
		return errors.New("a deleted file did not come back")
	}
	return err
}
