package site

import (
	"os/exec"
	"path/filepath"
	"strings"

	"ssg/internal/locate"
	"ssg/reconcile"
	"ssg/resources/internal/stat"
)

// Machine is what a plan depends on besides the files. It is a value, so any system can plan for any other.
type Machine struct {
	OS      string
	Dirs    locate.Dirs
	Project string // Empty outside a project.
	Binary  string // The running ssg.
	System  bool   // The run is about the system level.

	LookPath  func(program string) (string, error)
	ShortPath func(path string) string // The 8.3 name on Windows.
}

// Reconciler works on this machine's disk.
func (m Machine) Reconciler() reconcile.Reconciler {
	if dir := locate.SystemDir(); m.System {
		return reconcile.Reconciler{Home: filepath.Dir(dir), DataDir: dir, Disk: reconcile.RealDisk{}, Public: true}
	}
	return reconcile.Reconciler{Home: m.Dirs.Home, DataDir: m.Dirs.Data(), Project: m.Project, Disk: reconcile.RealDisk{}}
}

// IsWindows reports whether the plan is for Windows.
func (m Machine) IsWindows() bool { return m.OS == "windows" }

// PortableCopy is where --portable puts the binary.
func (m Machine) PortableCopy() string {
	path := filepath.Join(m.Dirs.Data(), "bin", "ssg")
	if m.IsWindows() {
		path += ".exe"
	}
	return path
}

// HasPortableCopy reports whether the copy is there and can be run.
func (m Machine) HasPortableCopy() bool {
	_, err := exec.LookPath(m.PortableCopy())
	return err == nil
}

// BinaryIsTemporary reports whether the running ssg lies where it will not last.
func (m Machine) BinaryIsTemporary() bool {
	return stat.IsBelow(m.Binary, m.Dirs.Temp) || stat.IsBelow(m.Binary, "/tmp") || strings.Contains(m.Binary, "go-build")
}
