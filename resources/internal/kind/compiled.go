package kind

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/stat"
)

// Compiled is a program or library that gcc builds from one of ssg's C sources.
type Compiled struct {
	ID
	Path, Source string
	Flags        []string
	LookPath     func(string) (string, error)
	// Required makes a missing or failing compiler an error. Otherwise the rest installs, and the gap is reported.
	Required bool
}

func (c Compiled) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	change := plan.Change{Action: plan.None, Path: c.Path}
	current, err := view.Read(c.Path)
	switch {
	case stat.IsLink(c.Path) && !present:
		view.Notify(plan.Note, c.Path+" stays, because it is your own link", "")
		return change, nil
	case stat.IsLink(c.Path):
		return change, fmt.Errorf("%s is a link where ssg's own file belongs; remove it", c.Path)
	case err != nil && !present && view.Record(c.Path).Written == "":
		return change, nil // Whatever stands there, it is not ours.
	case err != nil:
		return change, err
	case !present:
		view.SetRecord(c.Path, reconcile.Record{})
		change.Action = plan.Between(current != nil, false, false)
		return change, view.Remove(c.Path)
	}
	source, err := view.Read(c.Source)
	if source == nil {
		return change, err // The source's own resource has said why.
	}
	gcc, gccID := c.findCompiler()
	inputs := []string{reconcile.Digest(slices.Concat(source.Data, fmt.Append(nil, c.Flags))), gccID}
	if current != nil {
		if change.Reason, change.Outdated = staleness(current, view.Record(c.Path), inputs); change.Reason == "" {
			return change, nil
		}
	}
	output := []byte("to be compiled")
	if gcc == "" {
		err = errors.New("gcc is not on PATH")
	} else if view.Applying {
		output, err = c.compile(gcc, source.Data)
	}
	if err != nil && c.Required {
		return change, fmt.Errorf("the C layers cannot be built: %w\nInstall gcc, or use --client=all to install everything else", err)
	}
	if err != nil {
		view.Notify(plan.Warning, fmt.Sprintf("%s was not compiled, so it checks no file opens: %v", filepath.Base(c.Path), err), "Install gcc and run ssg init again.")
		return plan.Change{Action: plan.None, Path: c.Path}, nil
	}
	change.Action = plan.Between(current != nil, true, true)
	view.SetRecord(c.Path, reconcile.Record{Written: reconcile.Digest(output), Inputs: inputs})
	return change, view.Write(c.Path, output, 0o755)
}

// findCompiler identifies gcc by its file, because asking for its version would cost more than the whole plan.
func (c Compiled) findCompiler() (path, id string) {
	path, err := c.LookPath("gcc")
	if err != nil {
		return "", ""
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", ""
	}
	return path, fmt.Sprintf("gcc of %d bytes, modified %d", info.Size(), info.ModTime().UnixNano())
}

// staleness says why an output needs building again, or "", and whether it is still as ssg built it. Losing the
// compiler is no reason.
func staleness(output *reconcile.File, record reconcile.Record, inputs []string) (reason string, intact bool) {
	switch {
	case len(record.Inputs) != len(inputs):
		return "ssg has no record of building it", false
	case record.Written != reconcile.Digest(output.Data) || output.Mode&0o100 == 0:
		return "it was altered", false
	case record.Inputs[0] != inputs[0]:
		return "its source changed", true
	case record.Inputs[1] != inputs[1] && inputs[1] != "":
		return "the compiler changed", true
	}
	return "", false
}

func (c Compiled) compile(gcc string, source []byte) ([]byte, error) {
	dir, err := os.MkdirTemp("", "ssg-build")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	input, output := filepath.Base(c.Source), filepath.Base(c.Path)
	if err := os.WriteFile(filepath.Join(dir, input), source, 0o600); err != nil {
		return nil, err
	}
	command := exec.Command(gcc, append([]string{"-o", output, input}, c.Flags...)...)
	command.Dir = dir
	if said, err := command.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("gcc failed on %s (%w): %s", input, err, strings.TrimSpace(string(said)))
	}
	return os.ReadFile(filepath.Join(dir, output))
}
