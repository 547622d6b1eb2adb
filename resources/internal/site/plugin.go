package site

import (
	"path/filepath"

	"ssg/internal/client"
	"ssg/native/plugins"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
)

// plugin is code that a client loads, and that finds ssg by itself.
type plugin struct {
	kind.TextFile
	site   Site
	client client.Client
}

// pluginParts is the plugin under each of its names.
func (s Site) pluginParts(c client.Client) []Part {
	files := s.files(c)
	file := s.textFile(s.entryID(s.Address(c.Name+".hook")), s.path(c, files.Plugin), plugins.Of(c.Name))
	file.AnyLineEnds = filepath.Ext(file.Path) == ".sh"
	file.Executable = file.AnyLineEnds
	parts := []Part{{Resource: plugin{file, s, c}, Role: Hook, Check: func(view *reconcile.View, _ []byte) { s.checkFindable(view) }}}
	if files.After != "" {
		file.ID, file.Path = s.entryID(s.Address(c.Name+".after-hook")), s.path(c, files.After)
		parts = append(parts, Part{Resource: file})
	}
	return parts
}

func (p plugin) Installed(view *reconcile.View) []kind.Command {
	if view.Peek(p.Path) == nil {
		return nil
	}
	if p.AnyLineEnds {
		return []kind.Command{{Line: "/bin/sh " + quote(filepath.ToSlash(p.Path))}}
	}
	// The plugin takes the ssg on PATH, else the portable copy.
	found := p.site
	onPath, err := found.LookPath("ssg")
	found.Binary, found.Portable = onPath, err != nil
	line, _ := found.commandLine(p.client, client.Event{})
	return []kind.Command{{Line: line}}
}

// checkFindable warns where a committed file, which looks for ssg on PATH and in the data directory, would not find it.
func (s Site) checkFindable(view *reconcile.View) {
	if _, err := s.LookPath("ssg"); err != nil && !s.Portable && !s.HasPortableCopy() {
		view.Notify(plan.Failure, "ssg is not on PATH, so the hook cannot find it and blocks every call", "Put ssg on PATH, or run ssg init --portable.")
	}
}
