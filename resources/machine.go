// Package resources says what ssg installs, and whether it works. It is the way in; below it, kind has the
// kinds of resource, site each client's list of them, declare turns a request into goals, and health has status and doctor.
package resources

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"ssg/internal/locate"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/declare"
	"ssg/resources/internal/site"
	"ssg/resources/internal/stat"
)

// Machine is what a plan depends on besides the files. It is a value, so any system can plan for any other.
type Machine site.Machine

// Install is what init was asked for. A zero field leaves the declaration as it is.
type Install declare.Install

// Removal is what uninstall was asked for. Without clients it is the factory reset.
type Removal declare.Removal

// IsReset reports whether everything goes.
func (r Removal) IsReset() bool { return declare.Removal(r).IsReset() }

// ThisMachine describes the running system, for work on a project.
func ThisMachine(dirs locate.Dirs, project string) (Machine, error) {
	binary, err := os.Executable()
	if err == nil {
		binary, err = filepath.EvalSymlinks(binary)
	}
	if err != nil {
		return Machine{}, fmt.Errorf("finding the ssg binary: %w", err)
	}
	// A package upgrade moves the resolved path, and keeps the link on PATH.
	if onPath, err := exec.LookPath("ssg"); err == nil && stat.IsSame(onPath, binary) {
		binary = onPath
	}
	// The state knows a project by its path, which must not depend on the link that led there.
	if resolved, err := filepath.EvalSymlinks(project); err == nil && project != "" {
		project = resolved
	}
	return Machine{OS: runtime.GOOS, Dirs: dirs, Project: project, Binary: binary, LookPath: exec.LookPath, ShortPath: shortPath}, nil
}

// Reconciler works on this machine's disk.
func (m Machine) Reconciler() reconcile.Reconciler { return site.Machine(m).Reconciler() }

// Projects lists those that ssg is known to be installed in. Status reports a state file that cannot be read.
func (m Machine) Projects() (roots []string) {
	_, _ = m.Reconciler().Plan(func(view *reconcile.View) ([]reconcile.Goal, error) {
		for root := range view.State.Installs {
			if !stat.IsSame(root, m.Dirs.Home) {
				roots = append(roots, root)
			}
		}
		return nil, nil
	})
	return roots
}

// Init declares the goals of ssg init.
func (m Machine) Init(request Install) reconcile.Declare {
	return declare.Init(site.Machine(m), declare.Install(request))
}

// NextSteps lists what the user still has to do after an install.
func (m Machine) NextSteps(applied plan.Plan) []string {
	return declare.NextSteps(site.Machine(m), applied)
}

// Uninstall declares the goals of ssg uninstall.
func (m Machine) Uninstall(request Removal) reconcile.Declare {
	return declare.Uninstall(site.Machine(m), declare.Removal(request))
}

// StepsAfterRemoval lists what the user still has to do after an uninstall.
func StepsAfterRemoval(applied plan.Plan) []string { return declare.StepsAfterRemoval(applied) }
