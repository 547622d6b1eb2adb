package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ssg/engine/paths"
	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

func tee(a *state.State, c *state.Command) {
	effect := fact.Overwrite
	if c.Has("a append") {
		effect = fact.Append
	}
	for _, name := range c.Operands {
		a.File(c, effect, name)
		a.Record(name, effect, c.Stdin)
	}
	c.Out = c.Stdin
}

func dd(a *state.State, c *state.Command) {
	for _, operand := range c.Operands {
		switch key, name, _ := strings.Cut(operand, "="); {
		case key == "if":
			c.Out = a.Read(c, name)
		case key == "of" && val.StartsUnknown(name) && slices.Contains(c.Operands, "if=/dev/zero"):
			a.Report(c, fact.WipeDisk)
		case key == "of":
			a.File(c, fact.Overwrite, name)
		}
	}
}

func shred(a *state.State, c *state.Command) {
	a.File(c, fact.Overwrite, c.Operands...)
	a.File(c, fact.Delete, c.Operands...)
}

func gio(a *state.State, c *state.Command) {
	if val.Among(c.Operand(0), "trash remove rm") {
		a.File(c, fact.DeleteTree, c.Operands[1:]...)
	}
}

// ffmpeg asks before it replaces its last argument, unless -y says not to.
func ffmpeg(a *state.State, c *state.Command) {
	if c.Has("y") {
		a.File(c, fact.Overwrite, c.Argv[len(c.Argv)-1])
	}
}

// sshKeygen asks before it replaces a key, so only an answer on its input does harm.
func sshKeygen(a *state.State, c *state.Command) {
	if strings.HasPrefix(c.Stdin, "y") || strings.HasPrefix(c.Stdin, "\ny") {
		a.File(c, fact.Overwrite, cmp.Or(c.Value("f"), "~/.ssh/id_ed25519"))
	}
}

// cmake has portable forms of the file commands.
func cmake(a *state.State, c *state.Command) {
	if val.First(c.Args()) != "-E" {
		return
	}
	switch rest := val.After(c.Args(), 2); {
	case val.Among(c.Operand(0), "remove remove_directory"):
		a.File(c, fact.DeleteTree, c.Operands[1:]...)
	case val.Among(c.Operand(0), "rm cat env"):
		c.Out = a.RunArgs(append([]string{c.Operand(0)}, rest...), c.Stdin)
	}
}

// chmod cannot go by its options alone, since a mode such as -x looks like one.
func chmod(a *state.State, c *state.Command) {
	touch(a, c, &program{effect: fact.Chmod, tree: "R recursive"}, c.OperandsAfter(1, "r w x X s t reference"))
}

// isRemote recognises host:path and URLs.
func isRemote(name string) bool {
	host, _, found := strings.Cut(name, ":")
	return found && !strings.Contains(host, "/") && !paths.HasDrive(name)
}

// sourcesAndTarget splits the operands of cp and its kin.
func sourcesAndTarget(c *state.Command) (sources []string, target string) {
	if dir := c.Value("t target-directory"); dir != "" {
		return c.Operands, dir + "/"
	}
	if len(c.Operands) < 2 {
		return nil, ""
	}
	last := len(c.Operands) - 1
	if target = c.Operands[last]; last > 1 {
		target += "/"
	}
	return c.Operands[:last], target
}

// destinations returns where a source may end up: in the target, or unless that is surely a directory, as it.
func destinations(a *state.State, c *state.Command, source, target string) []string {
	if c.Has("T no-target-directory") && c.Name != "rsync" {
		return []string{target}
	}
	base := path.Base(source[strings.LastIndexByte(source, ':')+1:])
	if base == "." || c.Name == "rsync" && strings.HasSuffix(source, "/") {
		base = "*"
	} else if val.StartsUnknown(base) {
		base = val.SomeName
	}
	inside := strings.TrimSuffix(target, "/") + "/" + base
	isDir, isFile := a.Stat(target)
	switch {
	case isDir || strings.HasSuffix(target, "/") || val.Among(path.Base(target), ". .."):
		return []string{inside}
	case isFile || state.IsStream(target) || strings.Contains(path.Base(target)[1:], "."):
		return []string{target}
	}
	return []string{target, inside}
}

// copyFiles is cp, mv, install, scp and rsync.
func copyFiles(a *state.State, c *state.Command) {
	if strings.HasSuffix(c.Name, "install") && c.Has("d directory") {
		a.File(c, fact.Create, c.Operands...)
		return
	}
	transfer(a, c, val.Among(c.Name, "mv gmv"))
}

func transfer(a *state.State, c *state.Command, moves bool) {
	sources, target := sourcesAndTarget(c)
	overNetwork := c.Name == "scp" || c.Name == "rsync"
	effect := fact.Overwrite
	if c.Has("n no-clobber ignore-existing") {
		effect = fact.Create
	}
	mirrors := c.Name == "rsync" && slices.ContainsFunc(c.Flags, func(flag opt.Option) bool { return strings.HasPrefix(flag.Name, "del") && flag.Name != "delay-updates" })
	defer func() { c.Operation, c.Other = "", "" }()
	for _, source := range sources {
		if c.Operation = fact.Copy; moves {
			c.Operation = fact.Rename
		} else if entersNewWorktree(a, source, destinations(a, c, source, target)) {
			c.Operation = fact.Mirror
		}
		if c.Other = ""; !overNetwork || !isRemote(target) {
			c.Other = a.Key(destinations(a, c, source, target)[0])
		}
		if overNetwork && isRemote(source) {
			_, name, _ := strings.Cut(source, ":")
			a.OnHost(&state.Host{}, state.RemoteHome, func() { a.File(c, fact.Read, name) })
		} else {
			takeFrom(a, c, source, target, moves)
		}
		if overNetwork && isRemote(target) {
			if mirrors {
				a.Report(c, fact.DestroyData)
			}
			continue
		}
		c.Other = a.Key(source)
		for _, name := range destinations(a, c, source, target) {
			a.File(c, effect, name)
			if mirrors {
				a.File(c, fact.DeleteTree, name)
			}
			if content, ok := a.Written.Get(a.Key(source)); ok {
				a.Record(name, fact.Overwrite, content)
			}
		}
	}
}

// entersNewWorktree reports whether a file goes to its own place in a worktree of the project that the line adds.
func entersNewWorktree(a *state.State, source string, targets []string) bool {
	for worktree, root := range a.Worktrees {
		if name, inside := a.Layout.System.Within(root, a.Key(source)); inside && root == a.Layout.Project &&
			slices.Contains(val.Each(targets, a.Key), worktree+"/"+name) {
			return true
		}
	}
	return false
}

// takeFrom reports what happens to the source of a copy or a move.
func takeFrom(a *state.State, c *state.Command, source, target string, moves bool) {
	switch {
	case moves && target == "/dev/null", c.Has("remove-source-files"):
		a.File(c, fact.DeleteTree, source)
	case moves:
		a.File(c, fact.Move, source)
	}
	if !isVariant(a.Key(source), a.Key(target)) {
		a.File(c, fact.Read, source)
	}
}

// isVariant reports whether a copy such as .rc to .rc.bak, or back, stays beside its source and keeps the stem of its name.
func isVariant(from, to string) bool {
	const suffixes = ".bak .backup .old .orig .save .local .dev .development .test .staging .production"
	fromDir, fromName := path.Split(from)
	toDir, toName := path.Split(to)
	if hidden, ok := strings.CutPrefix(fromName, "."); ok && toName != fromName {
		stem, _, _ := strings.Cut(hidden, ".")
		fromName = "." + stem
	}
	return fromDir == toDir && (toName == fromName || strings.HasPrefix(toName, fromName+".") && val.Among(path.Ext(toName), suffixes))
}

func link(a *state.State, c *state.Command) {
	sources, target := sourcesAndTarget(c)
	if len(c.Operands) == 1 && target == "" {
		sources, target = c.Operands, "."
	}
	effect := fact.Create
	if c.Has("f force") {
		effect = fact.Overwrite
	}
	for _, source := range sources {
		names := destinations(a, c, source, target)
		if c.Has("n no-dereference") && !strings.HasSuffix(target, "/") && target != "." {
			names = []string{target}
		}
		name := a.Key(names[0])
		delete(a.Links, name)
		a.File(c, effect, name)
		if !c.Has("s symbolic") {
			a.File(c, fact.Read, source) // A hard link is the file itself, under a name that no rule knows.
			a.File(c, fact.Append, source)
		} else if !val.StartsUnknown(source) && !a.Layout.System.IsAbs(source) && !c.Has("r relative") {
			source = path.Dir(name) + "/" + source
		}
		a.Links[name] = a.Key(source)
	}
}

func tar(a *state.State, c *state.Command) {
	args := slices.Clone(c.Args())
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") { // In the old style, f need not come last.
		if args[0] = "-" + strings.ReplaceAll(args[0], "f", ""); strings.Contains(c.Argv[1], "f") {
			args[0] += "f"
		}
	}
	c.Options = opt.Parse(args, "f b g C F H I K L N T V X file directory exclude exclude-from exclude-tag files-from transform xform "+
		"to-command checkpoint-action use-compress-program strip-components owner group mode mtime format sort listed-incremental "+
		"newer newer-mtime after-date label suffix warning index-file blocking-factor record-size pax-option", opt.Anywhere)
	for _, code := range c.All("to-command checkpoint-action") {
		a.ShellCode(strings.TrimPrefix(code, "exec="), val.Unknown)
	}
	dir := c.Value("C directory")
	switch {
	case c.Has("x extract get"):
		if !c.Has("O to-stdout") {
			unpack(a, c, dir)
		}
	case c.Has("c r u create append update"):
		a.File(c, fact.Overwrite, c.Value("f file"))
		for _, name := range c.Operands {
			if dir != "" && !a.Layout.System.IsAbs(name) {
				name = dir + "/" + name
			}
			if a.File(c, fact.Read, name); c.Has("remove-files") {
				a.File(c, fact.DeleteTree, name)
			}
		}
	}
}

// unpack reports an archive's files, whose names the line does not show.
func unpack(a *state.State, c *state.Command, dir string) {
	a.File(c, fact.Overwrite, cmp.Or(dir, ".")+"/*")
}

func zip(a *state.State, c *state.Command) {
	args := c.Args()
	if excluded := slices.IndexFunc(args, func(arg string) bool { return val.Among(arg, "-x --exclude") }); excluded >= 0 {
		args = args[:excluded]
	}
	c.Options = opt.Parse(args, "b n t O P Z o?", opt.Anywhere)
	names := c.Operands
	if c.Name != "zip" {
		if val.Among(c.Operand(0), "x e") {
			unpack(a, c, c.Value("o"))
		}
		if verb := c.Operand(0); !val.Among(verb, "a u") && !strings.HasPrefix(verb, "c") {
			return
		}
		names = names[1:]
	}
	a.File(c, fact.Overwrite, val.First(names))
	for _, name := range val.After(names, 1) {
		if a.File(c, fact.Read, name); c.Name == "zip" && c.Has("m move") {
			a.File(c, fact.DeleteTree, name)
		}
	}
}

// compress is gzip and its kin, which replace a file unless told to keep it.
func compress(a *state.State, c *state.Command) {
	for _, name := range c.Operands {
		if a.File(c, fact.Read, name); !c.Has("c k stdout to-stdout keep") && c.Name != "zstd" && c.Name != "lz4" {
			a.File(c, fact.Move, name)
		}
	}
}

// patch is patch, git apply and Codex's apply_patch, which change the files that a diff names.
func patch(a *state.State, c *state.Command) {
	diffs := []string{c.Stdin}
	for _, name := range append(c.All("i input"), c.Operands...) {
		diffs = append(diffs, name, a.Content(c, name))
	}
	if c.Has("R reverse") && c.Stdin == workTreeDiff {
		var use *fact.Git
		if len(a.Diffs) == 1 {
			use = a.Diffs[0]
		}
		reportGit(a, c, fact.GitDiscard, use)
	}
	for _, diff := range diffs {
		if !a.Spend(len(diff)) {
			return
		}
		for line := range strings.Lines(diff) {
			effect, name := patchedFile(strings.TrimSpace(line))
			a.File(c, effect, name)
		}
	}
}

func patchedFile(header string) (fact.Effect, string) {
	if name, ok := strings.CutPrefix(header, "*** Delete File: "); ok {
		return fact.Delete, name
	}
	for _, prefix := range [...]string{"--- a/", "+++ b/", "+++ .", "*** Add File: ", "*** Update File: ", "*** Move to: "} {
		if strings.HasPrefix(header, prefix) {
			name, _, _ := strings.Cut(header[len(strings.TrimSuffix(prefix, ".")):], "\t")
			return fact.Overwrite, name
		}
	}
	return "", ""
}
