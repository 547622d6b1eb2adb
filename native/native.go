// Package native holds the layers that check what a started process really does: the shell wrapper, the Node
// and Python hooks, libssg and ssg-seccomp. They hold no policy. They ask the daemon, else `ssg eval`.
package native

import (
	"bytes"
	_ "embed"
	"slices"
	"strings"

	"ssg/internal/locate"
)

// Layer names a layer, as it does in the requests that it sends.
type Layer string

// The first three layers are scripts; the others are compiled.
const (
	Shell   Layer = "shell"
	Node    Layer = "node"
	Python  Layer = "python"
	Libssg  Layer = "libssg"
	Seccomp Layer = "seccomp"
)

// Paths holds what is baked into the sources. None of it depends on a project.
type Paths struct {
	Binary string // The ssg that the layers ask when no daemon answers.
	Dirs   locate.Dirs
}

// File is a text file to install. Its name is relative to the hooks directory, with slashes.
type File struct {
	Name       string
	Data       []byte
	Executable bool
	Layer      Layer
}

// Build is a program or library to compile, as in `gcc -o Output Source Flags...`. Source is the name of a File,
// and Output is relative to the hooks directory too.
type Build struct {
	Name, Output, Source string
	Flags                []string
	Layer                Layer
}

const (
	libssgSource  = "hooks/src/libssg.c"
	seccompSource = "hooks/src/ssg-seccomp.c"
)

var (
	//go:embed src/bash.sh
	shellText string
	//go:embed src/bash.cmd
	batchText string
	//go:embed src/bash.ps1
	powerShellText string
	//go:embed src/ssg-node-hook.cjs
	nodeText string
	//go:embed src/sitecustomize.py
	pythonText string
	//go:embed src/libssg.c
	libssgText string
	//go:embed src/libssg-functions.c
	functionsText string
	//go:embed src/ssg-seccomp.c
	seccompText string
)

// Entry is the file through which a layer starts, relative to the hooks directory. It is "" where the system
// does not have the layer.
func (l Layer) Entry(goos string) string {
	switch {
	case l == Node:
		return "hooks/ssg-node-hook.cjs"
	case l == Python:
		return "hooks/python/sitecustomize.py"
	case l == Shell && goos == "windows":
		return "bin/bash.cmd"
	case l == Shell:
		return "bin/bash"
	case goos == "windows":
		return ""
	case l == Seccomp:
		return "bin/ssg-seccomp"
	case goos == "darwin":
		return "hooks/libssg.dylib"
	default:
		return "hooks/libssg.so"
	}
}

// Layers lists the layers that a system has.
func Layers(goos string) []Layer {
	all := []Layer{Shell, Node, Python, Libssg, Seccomp}
	return slices.DeleteFunc(all, func(l Layer) bool { return l.Entry(goos) == "" })
}

// Files lists the scripts and C sources of a system. Windows gets the C sources too, but does not compile them.
func Files(goos string, paths Paths) []File {
	home := "HOME"
	if goos == "windows" {
		home = "USERPROFILE"
	}
	others := slices.DeleteFunc(slices.Clone(locate.Variables), func(name string) bool { return name == home })
	// The home is baked in, so that a program that changes its own does not leave the user's rules behind.
	bake := func(text string, literal func(string) string) []byte {
		baked := bytes.NewBuffer(make([]byte, 0, len(text)+1024))
		_, _ = strings.NewReplacer( // A buffer takes all.
			`"@BINARY@"`, literal(paths.Binary),
			`"@HOME@"`, literal(paths.Dirs.Home),
			`"@SOCKET@"`, literal(paths.Dirs.DaemonSocket()),
			"@HOME_VARIABLE@", home,
			"@VARIABLES@", strings.Join(others, " "),
			"\r\n", "\n", // A checkout on Windows may have converted the sources.
		).WriteString(baked, text)
		return baked.Bytes()
	}
	files := []File{
		{Name: Node.Entry(goos), Data: bake(nodeText, jsonLiteral), Layer: Node},
		{Name: Python.Entry(goos), Data: bake(pythonText, byteLiteral), Layer: Python},
		{Name: libssgSource, Data: bake(libssgText+functionsText, byteLiteral), Layer: Libssg},
		{Name: seccompSource, Data: bake(seccompText, byteLiteral), Layer: Seccomp},
	}
	if goos != "windows" {
		return append(files, File{Name: Shell.Entry(goos), Data: bake(shellText, shellLiteral), Executable: true, Layer: Shell})
	}
	// cmd.exe misreads batch files with bare line feeds.
	launcher := strings.ReplaceAll(string(bake(batchText, powerShellLiteral)), "\n", "\r\n")
	return append(files,
		File{Name: "bin/bash.ps1", Data: bake(powerShellText, powerShellASCII), Layer: Shell},
		File{Name: Shell.Entry(goos), Data: []byte(launcher), Executable: true, Layer: Shell},
	)
}

// Builds lists what a system compiles. Warnings are not errors here: a newer compiler must not fail an install.
func Builds(goos string) []Build {
	if goos == "windows" {
		return nil
	}
	library := []string{"-O2", "-shared", "-fPIC", "-pthread", "-ldl"}
	if goos == "darwin" {
		library = []string{"-O2", "-dynamiclib"}
	}
	return []Build{
		{Name: "libssg", Output: Libssg.Entry(goos), Source: libssgSource, Flags: library, Layer: Libssg},
		{Name: "ssg-seccomp", Output: Seccomp.Entry(goos), Source: seccompSource, Flags: []string{"-O2"}, Layer: Seccomp},
	}
}
