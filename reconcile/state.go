package reconcile

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
)

// Files of the reconciler in the data directory.
const (
	StateFile   = "state.json"
	journalFile = "journal.json"
)

const stateVersion = 1

// State is what the files themselves cannot tell. Uninstall works without it, but leaves empty containers.
type State struct {
	Version       int  `json:"version"`
	TermsAccepted bool `json:"terms_accepted,omitempty"`
	// ToldOfCheckpoints says that the user has seen terms that mention the copies of files, or a notice in their place.
	ToldOfCheckpoints bool `json:"told_of_checkpoints,omitempty"`
	// Installs maps each project, and the home directory for the user scopes, to the shared resources it needs.
	Installs map[string][]string `json:"installs,omitempty"`
	Files    map[string]Record   `json:"files,omitempty"`
	// Dirs lists the directories that ssg created.
	Dirs []string `json:"dirs,omitempty"`
}

// Record is what ssg remembers of one file.
type Record struct {
	// Entries lists the resources that have an entry in a shared file.
	Entries []string `json:"entries,omitempty"`
	// Origins is the JSON editor's memory of the containers that it created or found empty.
	Origins map[string]string `json:"origins,omitempty"`
	// Added lists what ssg had to add beside its entries.
	Added []string `json:"added,omitempty"`
	// Written is the digest of a whole file as ssg last wrote it.
	Written string `json:"written,omitempty"`
	// Inputs identifies what a compiled file was built from.
	Inputs []string `json:"inputs,omitempty"`
	// Replaced is the text of a declaration as the user wrote it, before ssg saved flags in it.
	Replaced []byte `json:"replaced,omitempty"`
	// SetAside is the path of the file that stood here before ssg's, and SetAsideMode the mode that it had.
	SetAside     string      `json:"set_aside,omitempty"`
	SetAsideMode fs.FileMode `json:"set_aside_mode,omitempty"`
}

func (r Record) isEmpty() bool {
	return len(r.Entries)+len(r.Origins)+len(r.Added)+len(r.Written)+len(r.Inputs)+len(r.Replaced) == 0
}

func (s State) isEmpty() bool {
	return !s.TermsAccepted && len(s.Installs)+len(s.Files)+len(s.Dirs) == 0
}

func (v *View) statePath() string { return filepath.Join(v.dataDir, StateFile) }

func (v *View) loadState() error {
	v.State = State{Version: stateVersion, Installs: map[string][]string{}, Files: map[string]Record{}}
	file, err := v.Read(v.statePath())
	if file == nil {
		return err
	}
	if err := decodeVersioned(file.Data, stateVersion, &v.State, &v.State.Version); err != nil {
		return fmt.Errorf("%s: %w. ssg also works without this file, but uninstall then leaves empty containers behind", v.statePath(), err)
	}
	if v.State.Installs == nil || v.State.Files == nil {
		return fmt.Errorf("%s: a list is null; remove that line", v.statePath())
	}
	return nil
}

func (v *View) saveState() error {
	if file, err := v.Read(v.statePath()); err != nil || file == nil && v.State.isEmpty() {
		return err
	}
	data, err := json.MarshalIndent(v.State, "", "  ")
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o600)
	if v.public {
		mode = 0o644
	}
	return v.Write(v.statePath(), append(data, '\n'), mode)
}

// decodeVersioned fills into, of which version is a field.
func decodeVersioned(data []byte, known int, into any, version *int) error {
	err := json.Unmarshal(data, into)
	if *version > known { // Its other keys may mean something else.
		return fmt.Errorf("format version %d is newer than this ssg reads; upgrade ssg", *version)
	} else if err != nil {
		return fmt.Errorf("the file is damaged (%w)", err)
	}
	return nil
}
