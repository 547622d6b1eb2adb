package dashboard

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"ssg/internal/checkpoint"
	"ssg/internal/undo"
	"ssg/plan"
)

// undoPage is a plan, before or after it is carried out.
type undoPage struct {
	visit
	undo.Report
	Root      string
	Files     []fileChange
	Digest    string   // Of the plan that is shown. No other is carried out.
	Elsewhere []string // The conversation's other projects, which the plan does not reach.
}

// undoRequest reads what to take back: a call, or a conversation since some time, in a project.
func (s *server) undoRequest(v visit) (checkpoint.Project, undo.Request, error) {
	get := v.Query.Get
	request := undo.Request{ID: get("call"), Force: get("force") != ""}
	var err error
	if request.ID == "" {
		request.Conversation = get("conversation")
		request.Since, err = time.Parse(time.RFC3339Nano, get("since"))
	}
	if root := get("in"); err != nil || request.ID+request.Conversation == "" || root != "" && !filepath.IsAbs(root) {
		return checkpoint.Project{}, request, refusal{errors.New("the address names no call to take back"), http.StatusBadRequest}
	}
	return s.checkpoints(get("in")), request, nil
}

func (s *server) planPage(v visit) (any, error) {
	project, request, err := s.undoRequest(v)
	if err != nil {
		return nil, err
	}
	history, err := undo.Load(v.ctx, project)
	if err != nil {
		return nil, err
	}
	planned, err := history.Plan(v.ctx, request)
	if err != nil {
		return nil, refusal{err, http.StatusNotFound}
	}
	planned.AddDiffs(v.ctx, s.mayRead(v.Query.Get("in")))
	page := s.undoPage(v, planned)
	for _, c := range s.tally.conversations("") {
		if c.ID == request.Conversation {
			page.Elsewhere = slices.DeleteFunc(slices.Clone(c.Projects), func(other string) bool { return other == v.Query.Get("in") })
		}
	}
	return page, nil
}

func (s *server) undoPage(v visit, planned *undo.Plan) undoPage {
	page := undoPage{visit: v, Report: planned.Report(), Root: planned.Project.Root, Digest: digestOf(planned)}
	room := 8 * maxShown
	for _, change := range page.Changes {
		file := fileChange{
			Verb: map[plan.Action]string{plan.Create: "bring back", plan.Update: "restore", plan.Delete: "remove"}[change.Action],
			Path: s.nameIn(page.Root, change.Path), Note: change.Reason, Diff: excerptOf(change.Diff, min(room, maxShown)),
		}
		if room -= len(file.Diff.Text); change.Dir {
			file.Path += "/"
		}
		page.Files = append(page.Files, file)
	}
	return page
}

func digestOf(planned *undo.Plan) string {
	hash := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(planned.Steps)) {
		for _, state := range []checkpoint.State{planned.Steps[path].Now, planned.Steps[path].Want} {
			fmt.Fprintf(hash, "%q %q %v %d %s %q\n", path, state.Kind, state.Mode, state.Size, state.Hash, state.Link)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func (s *server) takeBack(v visit) (any, error) {
	project, request, err := s.undoRequest(v)
	if err != nil {
		return nil, err
	}
	if s.Undo == nil {
		return nil, errors.New("this dashboard cannot change files; use ssg undo")
	}
	ctx := context.WithoutCancel(v.ctx) // A tab that closes does not cut it short.
	done, id, err := s.Undo(ctx, project, func(history *undo.History) (*undo.Plan, error) {
		planned, err := history.Plan(ctx, request)
		if err == nil && digestOf(planned) != v.Query.Get("plan") {
			err = refusal{errors.New("nothing was changed, because the files are no longer as this plan shows; reload the page for a new one"), http.StatusConflict}
		}
		return planned, err
	})
	if err != nil {
		return nil, err
	}
	s.changes.announce(auditTopic)
	page := s.undoPage(v, done)
	page.Applied, page.ID = true, id
	return page, nil
}
