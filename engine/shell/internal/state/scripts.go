package state

import (
	"path"
	"slices"
	"strings"

	"ssg/engine/paths"
	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/val"
)

// The bounds on scripts. Past one, the rest of a script is not followed, and that is no error.
const (
	MaxScriptBytes = 512 << 10
	maxScriptDepth = 16
	maxScriptFiles = 200
	scriptWork     = 8 << 20
	scriptFacts    = 4000
	// The scripts of a line share this many times the work and the facts of one.
	scriptShares = 3
)

// scripts is what the analysis keeps about the scripts of a line.
type scripts struct {
	ReadsScripts bool         // From the disk. What the line writes is always followed.
	Script       *fact.Script // The one being followed, or nil.
	// Fed are the files that make up the current command's input, or one of its arguments.
	Fed []string
	// Starting is the file whose interpreter is being looked for.
	Starting string

	onDisk                           map[string]string
	workOfScripts, factsOfScripts    int
	factLimit, scriptDepth, lineSize int
	otherEntries                     int // In a script, the directory entries that the line has read, and the other way round.
}

// Source is the text of a script's file.
type Source struct {
	File, Text string
	Rewritten  bool
}

// Whole is the script that all of the file makes up.
func (s Source) Whole(name string) *fact.Script {
	return s.Part(name, func(read func(string) string) bool { return val.Plain(read(s.File)) == s.Text })
}

// Part is a script that is one task of the file.
func (s Source) Part(name string, isIn func(read func(file string) string) bool) *fact.Script {
	return &fact.Script{Name: val.Shown(name), File: s.File, Rewritten: s.Rewritten, IsIn: isIn}
}

// Load returns a script's text as the line leaves it, unless it is not to be followed.
func (a *State) Load(name string) (Source, bool) {
	key := a.Key(name)
	text, written := a.Written.Get(key)
	if name == "" || !written && (!a.ReadsScripts || !val.IsKnown(key)) || !a.Spend(len(a.Facts)/workPerStep) {
		return Source{}, false
	}
	source, from, replaced := Source{File: key, Rewritten: written}, key, false
	for i := range a.Facts {
		f := &a.Facts[i]
		if f.Effect != fact.Overwrite && f.Effect != fact.Append || path.Base(f.Path) != path.Base(key) || path.Clean(f.Path) != key {
			continue
		}
		source.Rewritten = true
		if f.Effect == fact.Overwrite && f.Operation != fact.Edit {
			from, replaced = f.Other, true
		}
	}
	if written && !replaced { // The line has only added to it.
		text = a.fromDisk(key) + text
	} else if !written {
		text = a.fromDisk(from)
	}
	source.Text = val.Plain(text)
	return source, text != "" && text != val.Unknown
}

func (a *State) fromDisk(name string) string {
	if !a.ReadsScripts || a.Host != nil || !a.Layout.System.IsAbs(name) || IsStream(name) || a.isInstalled(name) || a.IsLoadable(name) {
		return ""
	}
	text, seen := a.onDisk[name]
	if !seen && len(a.onDisk) < maxScriptFiles {
		if info, err := a.Layout.Stat(name); err != nil || info.Size() > MaxScriptBytes {
			return ""
		}
		data, _ := a.Layout.Disk.ReadFile(name, MaxScriptBytes) // What cannot be read is not followed.
		if text = string(data); strings.Contains(text[:min(len(text), 1024)], "\x00") {
			text = ""
		}
		a.onDisk[name] = text
	}
	return text
}

// isInstalled reports whether a file is somebody else's program: a dependency, or a tool of the user's or the system's.
func (a *State) isInstalled(name string) bool {
	system := a.Layout.System
	name = system.Clean(name)
	rel, inProject := system.Within(a.Layout.Project, name)
	if !inProject {
		rel = name
	}
	if val.Among(path.Base(name), "activate nvm.sh gradlew mvnw configure config.status libtool") ||
		slices.ContainsFunc(strings.Split(rel, "/"), func(dir string) bool {
			return val.Among(dir, "node_modules site-packages .venv venv .tox .yarn vendor")
		}) {
		return true
	}
	if inProject {
		return false
	}
	if rel, inHome := system.Within(a.Layout.Home, name); inHome {
		return strings.HasPrefix(rel, ".") && !strings.Contains(rel, "worktrees/")
	}
	top, _, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/")
	return a.PlaceOf(name) != paths.Temp && val.Among(top, "usr bin sbin lib etc opt nix snap proc sys System Library Applications")
}

// Within follows a script, on an allowance of its own.
func (a *State) Within(script *fact.Script, follow func()) {
	if script == a.Script || script == nil {
		follow()
		return
	}
	if a.scriptDepth >= maxScriptDepth || !a.Spend(0) {
		return
	}
	work, facts := min(scriptWork, scriptShares*scriptWork-a.workOfScripts), min(scriptFacts, scriptShares*scriptFacts-a.factsOfScripts)
	if script.Rewritten { // Its text may be in the line, which is not free to hide its end behind a long start.
		work, facts = work+WorkPerByte*a.lineSize, facts+a.lineSize
	}
	outer, outerWork, outerLimit, start, counted := a.Script, a.work, a.factLimit, len(a.Facts), a.factsOfScripts
	a.Script, a.work, a.factLimit = script, work, start+min(facts, maxFacts)
	if outer == nil {
		a.entries, a.otherEntries = a.otherEntries, a.entries
	}
	defer Swap(&a.Starting, "")()
	defer Swap(&a.asked, a.asked)()
	defer Swap(&a.scriptDepth, a.scriptDepth+1)()
	follow()
	found := len(a.Facts) - start
	a.workOfScripts, a.factsOfScripts = a.workOfScripts+work-a.work, counted+found
	a.Script, a.work, a.factLimit, a.Err = outer, outerWork, outerLimit+found, nil
	if outer == nil {
		a.Left, a.entries, a.otherEntries = "", a.otherEntries, a.entries
	}
}

// Printed is what a script hands on of its output: not the secrets that it has shown itself, and not so much that it
// uses up the line's allowance.
func (a *State) Printed(out string) string {
	if a.Script != nil && !a.Captured {
		out = a.Keep(out, func(*Secret) bool { return false })
	}
	if a.Script != nil && !a.Script.Rewritten && len(out) > val.MaxPath {
		return out[:strings.LastIndexByte(out[:val.MaxPath], '\n')+1] + val.Derived(out)
	}
	return out
}

// Start follows a script that the current one, or the line, starts. It does not follow one that starts itself again.
func (a *State) Start(script *fact.Script, follow func()) {
	for outer := a.Script; outer != nil; outer = outer.Parent {
		if outer.File == script.File && outer.Name == script.Name {
			return
		}
	}
	script.Parent = a.Script
	a.Within(script, follow)
}

// FollowFile hands follow the text of a file that c runs. What follow reports has that file as its origin.
func (a *State) FollowFile(c *Command, name string, follow func(text string)) {
	if val.Among(name, inputNames) {
		a.FollowInput(c, follow)
		return
	}
	switch source, ok := a.Load(name); {
	case !ok:
	case IsStream(source.File) || strings.HasPrefix(strings.TrimSpace(source.Text), val.Downloaded): // Not a file's own text.
		follow(source.Text)
	default:
		a.Start(source.Whole(c.Text), func() { follow(source.Text) })
	}
}

// FollowInput is FollowFile for what c reads on its input: text of the line's, or files given with < or cat.
func (a *State) FollowInput(c *Command, follow func(text string)) {
	if strings.Trim(val.KeepSecrets(c.Stdin, nil), val.Unknown+"\n") != "" {
		follow(c.Stdin)
		return
	}
	fed, host := a.Fed, a.Host
	defer Swap(&a.Fed, nil)()
	for _, name := range fed {
		a.Host = nil // The file is here, wherever the program runs.
		source, ok := a.Load(name)
		if a.Host = host; ok {
			a.Start(source.Whole(path.Base(name)), func() { follow(source.Text) })
		}
	}
}

// Passed returns the files whose text the commands after the first n facts print, if that is all that they do.
func (a *State) Passed(n int) (names []string) {
	if !a.Spend(len(a.Facts) - n) {
		return nil
	}
	for _, f := range a.Facts[n:] {
		if !val.Among(f.Program, "cat pv envsubst tee sed echo printf") && f.Program != "" {
			return nil
		}
		if f.Effect == fact.Read && f.Place == "" {
			names = append(names, f.Path)
		}
	}
	return names
}

// Nearest finds one of some files in the current directory, or the closest one above it.
func (a *State) Nearest(names string) (Source, bool) {
	for dir := a.Dir; a.Layout.System.IsAbs(dir); dir = path.Dir(dir) {
		for name := range strings.FieldsSeq(names) {
			file := path.Join(dir, name)
			if _, isFile := a.Stat(file); isFile || a.Written[file] != nil {
				return a.Load(file)
			}
		}
		if dir == path.Dir(dir) {
			break
		}
	}
	return Source{}, false
}

// Matching returns the names that a glob stands for.
func (a *State) Matching(glob string) (names []string) {
	for _, found := range a.glob(a.Key(glob)) {
		names = append(names, found.name)
	}
	return names
}
