package site

import (
	"path"
	"path/filepath"

	"ssg/internal/client"
	"ssg/native"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
)

func isCompiled(layer native.Layer) bool { return layer == native.Libssg || layer == native.Seccomp }

func layerFileAddress(file native.File) string {
	switch extension := path.Ext(file.Name); {
	case isCompiled(file.Layer):
		return "shared." + string(file.Layer) + "-source"
	case extension == ".ps1":
		return "shared.shell-engine"
	case file.Layer == native.Shell:
		return "shared.shell-wrapper"
	}
	return "shared." + string(file.Layer) + "-hook"
}

// LayerParts lists the files of a set of layers.
func (s Site) LayerParts(set client.Layers) []Part {
	if set == client.NoLayers {
		return nil
	}
	var parts []Part
	add := func(layer native.Layer, resource reconcile.Resource) {
		if set == client.AllLayers || !isCompiled(layer) {
			parts = append(parts, Part{Resource: resource, Role: LayerFile, Layer: layer, Shared: true})
		}
	}
	sourceAddress := map[string]string{}
	for _, file := range native.Files(s.OS, native.Paths{Binary: s.SharedBinary, Dirs: s.Dirs}) {
		text := s.textFile(kind.Named(layerFileAddress(file), BinaryAddress), filepath.Join(s.Dirs.Hooks, file.Name), "")
		text.Text = func(*reconcile.View) ([]byte, error) { return file.Data, nil }
		text.Executable, text.Calls, sourceAddress[file.Name] = file.Executable, s.SharedBinary, text.Address()
		add(file.Layer, text)
	}
	add(native.Python, kind.Leftovers{ // The bytecode that Python writes beside the hook.
		ID:  kind.Named("shared.python-cache"),
		Dir: filepath.Join(s.Dirs.Hooks, filepath.Dir(native.Python.Entry(s.OS)), "__pycache__"), Globs: []string{"sitecustomize.*.pyc"},
	})
	for _, build := range native.Builds(s.OS) {
		add(build.Layer, kind.Compiled{
			ID:   kind.Named("shared."+string(build.Layer), sourceAddress[build.Source]),
			Path: filepath.Join(s.Dirs.Hooks, build.Output), Source: filepath.Join(s.Dirs.Hooks, build.Source),
			Flags: build.Flags, LookPath: s.LookPath, Required: s.MustCompile,
		})
	}
	return parts
}

// OldLayersPart is the copy of the runtime hooks that each project once had.
func (s Site) OldLayersPart() Part {
	return Part{Unwanted: true, Resource: kind.Leftovers{ID: kind.Named("project.old-hooks"), Dir: filepath.Join(s.Root, ".ssg"), Globs: []string{
		"bin/bash", "bin/bash.cmd", "bin/bash.ps1", "hooks/ssg-node-hook.cjs", "hooks/python/sitecustomize.py",
	}}}
}
