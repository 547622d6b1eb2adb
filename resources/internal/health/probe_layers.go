package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ssg/engine"
	"ssg/native"
	"ssg/native/supervisor"
	"ssg/plan"
	"ssg/resources/internal/site"
)

// harmlessFile lies beside the probe file. A layer that refuses it too proves nothing by refusing the probe.
const harmlessFile = "ssg-probe-must-pass"

// probeLayers tries each installed layer by itself, so that none can hide the failure of another.
func probeLayers(ctx context.Context, m site.Machine) []plan.Notice {
	var checks []plan.Notice
	for _, layer := range native.Installed(m.OS, m.Dirs.Hooks) {
		address := "layer." + string(layer)
		if why := whyUntried(m, layer); why != "" {
			checks = append(checks, plan.Notice{Level: plan.Note, Address: address, Text: "not tried, because " + why})
			continue
		}
		checks = append(checks, check(address, "lets a harmless call pass and denies reading the probe", probeLayer(ctx, m, layer),
			"Run ssg init in a project that uses the layers, and ssg lint."))
	}
	return checks
}

func whyUntried(m site.Machine, layer native.Layer) string {
	program := layerReader(m, layer, harmlessFile)[0]
	_, missing := m.LookPath(program)
	switch {
	case layer == native.Seccomp && !supervisor.Available:
		return "it checks nothing on this system"
	case layer != native.Shell && supervisor.Present():
		return "the filter of a surrounding ssg run would answer for it"
	case missing != nil && program != layerEntry(m, layer):
		return program + " is not installed"
	}
	return ""
}

func layerEntry(m site.Machine, layer native.Layer) string {
	return filepath.Join(m.Dirs.Hooks, layer.Entry(m.OS))
}

// layerReader is a command that reads a file of the current directory in a way that the layer sees.
func layerReader(m site.Machine, layer native.Layer, name string) []string {
	switch layer {
	case native.Shell:
		// It sees only the command, and would record any but these two.
		return []string{layerEntry(m, layer), "-c", map[string]string{harmlessFile: engine.ProbePass, engine.ProbeFile: engine.ProbeRead}[name]}
	case native.Node:
		return []string{"node", "-e", "fs.readFileSync(process.argv[1])", name}
	case native.Python:
		python := "python3"
		if m.IsWindows() {
			python = "python"
		}
		return []string{python, "-c", "import sys; open(sys.argv[1])", name}
	}
	return []string{layerEntry(m, native.Seccomp), "--try-read", name}
}

func probeLayer(ctx context.Context, m site.Machine, layer native.Layer) error {
	dir, err := supervisor.NewRunDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(string(dir))
	launch := native.Launch{HooksDir: m.Dirs.Hooks, Workspace: cmp.Or(m.Project, m.Dirs.Home), Layers: []native.Layer{layer}}
	if _, unfit := native.Settings(m.OS, launch.HooksDir, launch.Layers); unfit != nil && supervisor.Available {
		launch.HooksDir, err = dir.HooksLink(), os.Symlink(m.Dirs.Hooks, dir.HooksLink()) // As ssg run does.
	}
	for _, name := range []string{harmlessFile, engine.ProbeFile} {
		err = errors.Join(err, os.WriteFile(filepath.Join(string(dir), name), nil, 0o600))
	}
	if err != nil {
		return err
	}
	read := func(name string) error {
		prepared, err := launch.Command(layerReader(m, layer, name)...)
		if err == nil {
			_, err = output(ctx, append([]string{prepared.Path}, prepared.Args[1:]...), string(dir), prepared.Env, nil)
		}
		return err
	}
	if err := read(harmlessFile); err != nil {
		return fmt.Errorf("a harmless call fails: %w", err)
	}
	switch err := read(engine.ProbeFile); {
	case err == nil:
		return errors.New("a read passes that must be denied, so this layer is off")
	case !strings.Contains(err.Error(), "ssg blocked this") && !strings.Contains(err.Error(), "Permission denied"):
		return fmt.Errorf("the probe fails, but not by a denial: %w", err)
	}
	return nil
}
