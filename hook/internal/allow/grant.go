package allow

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ssg/hook/audit"
	"ssg/internal/atomicfile"
)

const (
	grantsVersion = 1
	// onceFor is how long a grant for one use waits for it.
	onceFor = time.Hour
)

// Grant lets one exact call through.
type Grant struct {
	ID      string    `json:"id"` // That of the stopped call.
	Digest  string    `json:"digest"`
	Rules   []string  `json:"rules"` // Those that the user saw stop it. Any other still does.
	Once    bool      `json:"once"`
	Expires time.Time `json:"expires"`

	// For listings, as the audit log has them.
	Project string `json:"project"`
	Tool    string `json:"tool"`
	Subject string `json:"subject"`
}

type grantsFile struct {
	Version int     `json:"version"`
	Grants  []Grant `json:"grants"`
}

// Grant lets a recorded call through: for as long as lasts or, if that is 0, once within an hour.
func (e Exceptions) Grant(stop audit.Record, lasts time.Duration) (Grant, error) {
	if err := e.Check(stop); err != nil {
		return Grant{}, err
	}
	if key, err := os.Stat(keyFile(e.Dirs)); err != nil || key.ModTime().After(stop.Time.Add(time.Second)) {
		return Grant{}, errors.New("the key of that call's digest is gone; have the agent make the call again")
	}
	grant := Grant{
		ID: stop.ID, Digest: stop.Digest, Rules: stop.Rules(), Once: lasts == 0,
		Project: stop.Project, Tool: stop.Tool, Subject: stop.Subject(),
	}
	how := "for " + lasts.String()
	if grant.Once {
		how, lasts = "once", onceFor
	}
	grant.Expires = time.Now().Add(lasts).UTC().Truncate(time.Millisecond)
	return grant, e.changeGrants(func(grants []Grant) ([]Grant, error) {
		others := slices.DeleteFunc(grants, func(g Grant) bool { return g.ID == grant.ID })
		return append(others, grant), e.record(stop, audit.Granted, grant.ID, "The user allowed this call "+how+".")
	})
}

// Grants lists those that are still good, in all projects.
func (e Exceptions) Grants() ([]Grant, error) {
	var file grantsFile
	data, err := os.ReadFile(e.grantsPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	if file.Version > grantsVersion {
		return nil, fmt.Errorf("%s: format version %d is newer than this ssg reads; upgrade ssg", e.grantsPath(), file.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; delete the file to drop all grants", e.grantsPath(), err)
	}
	return slices.DeleteFunc(file.Grants, func(g Grant) bool { return !time.Now().Before(g.Expires) }), nil
}

// Find returns the grant for a call that has just been stopped. Grants that cannot be read let nothing through.
func (e Exceptions) Find(stop audit.Record) (Grant, bool) {
	grants, _ := e.Grants()
	if i := e.covering(grants, stop); i >= 0 {
		return grants[i], true
	}
	return Grant{}, false
}

// Use is Find for a call that will run. Of several processes, only one gets a grant that is for one use.
func (e Exceptions) Use(stop audit.Record) (Grant, bool) {
	grant, found := e.Find(stop)
	if !found || !grant.Once {
		return grant, found
	}
	err := e.changeGrants(func(grants []Grant) ([]Grant, error) {
		i := e.covering(grants, stop)
		if i < 0 {
			return nil, fs.ErrNotExist
		}
		grant = grants[i]
		return slices.DeleteFunc(grants, func(g Grant) bool { return g.Once && g.ID == grant.ID }), nil
	})
	return grant, err == nil
}

func (e Exceptions) covering(grants []Grant, stop audit.Record) int {
	if e.Check(stop) != nil {
		return -1
	}
	return slices.IndexFunc(grants, func(g Grant) bool {
		return g.Digest == stop.Digest && !slices.ContainsFunc(stop.Rules(), func(id string) bool { return !slices.Contains(g.Rules, id) })
	})
}

func (e Exceptions) changeGrants(change func([]Grant) ([]Grant, error)) error {
	return locked(e.Dirs, func() error {
		grants, err := e.Grants()
		if err == nil {
			grants, err = change(grants)
		}
		if err != nil {
			return err
		}
		data, err := json.MarshalIndent(grantsFile{grantsVersion, grants}, "", "  ")
		if err != nil {
			return err
		}
		return atomicfile.Write(e.grantsPath(), append(data, '\n'), 0o600)
	})
}

func (e Exceptions) grantsPath() string { return filepath.Join(e.Dirs.RunDir(), "grants.json") }
