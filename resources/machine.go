// Package resources applies a request to the declarations in config.json, and turns them into the reconciler's goals.
// Below it, kind has the kinds of resource, site each client's list of them, and health has status and doctor.
package resources

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"ssg/internal/locate"
	"ssg/reconcile"
	"ssg/resources/internal/site"
	"ssg/resources/internal/stat"
)

// Machine is what a plan depends on besides the files. It is a value, so any system can plan for any other.
type Machine site.Machine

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

// siteAt is a project or the home, with nothing declared yet.
func (m Machine) siteAt(root string) site.Site {
	return site.Site{Machine: site.Machine(m), Root: root}
}

func (m Machine) systemSite() site.Site { return site.Machine(m).SystemSite() }

// Projects lists those that ssg is known to be installed in. Status reports a state file that cannot be read.
func (m Machine) Projects() (roots []string) {
	view, _ := m.Reconciler().View()
	for root := range view.State.Installs {
		if !stat.IsSame(root, m.Dirs.Home) {
			roots = append(roots, root)
		}
	}
	return roots
}
