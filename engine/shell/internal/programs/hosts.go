package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

const (
	// containerDir stands for a container's working directory, where cleaning up is as ordinary as in a project.
	containerDir = "/tmp/container"

	sshValued     = "b c D E e F I i J L l m O o P p Q R S W w B M?"
	kubectlValued = "n c f l o s k v cache-dir as as-group as-uid certificate-authority client-certificate client-key namespace context kubeconfig " +
		"cluster user username password server tls-server-name token container filename selector output request-timeout from-file from-env-file image"
	dockerLongValued = "host context config file project-name project-directory profile env-file log-level ansi progress parallel tlscacert tlscert tlskey"
	dockerValued     = "H c f p l " + dockerLongValued
	// containerValued lists the options of docker run and docker exec whose values are used, and all the short ones with a value.
	containerValued = "a c e v w u p l m h volume mount workdir entrypoint"
	// containerSwitches are their long options without a value, besides the usual ones. All others have one.
	containerSwitches = "publish-all oom-kill-disable sig-proxy disable-content-trust use-api-socket build service-ports use-aliases " +
		"remove-orphans quiet-pull quiet-build dry-run replace rmi latest env-host http-proxy tls-verify read-only-tmpfs"
)

func ssh(a *state.State, c *state.Command) {
	words := opt.Parse(val.After(c.Operands, 1), sshValued, opt.Leading).Operands // Options may follow the host.
	for _, setting := range c.All("o") {
		if name, code, _ := strings.Cut(setting, "="); val.Among(strings.ToLower(name), "proxycommand localcommand") {
			a.ShellCode(code, val.Unknown)
		}
	}
	a.OnHost(&state.Host{}, state.RemoteHome, func() {
		if len(words) == 0 {
			runShell(a, c, c.Stdin, nil, val.Unknown)
		} else {
			c.Out = a.Code(asCode(words), c.Stdin)
		}
	})
}

func onEachHost(a *state.State, c *state.Command) {
	a.OnHost(&state.Host{}, state.RemoteHome, func() { a.Code(asCode(c.Operands), val.Unknown) })
}

func heroku(a *state.State, c *state.Command) {
	if sqlSubcommand(a, c); c.Operand(0) == "run" { // On a new machine, but with the real database.
		a.OnHost(&state.Host{Throwaway: true}, containerDir, func() { a.Code(asCode(c.Operands[1:]), c.Stdin) })
	}
}

// remoteShell is a tool that runs a command on a machine that it manages.
func remoteShell(a *state.State, c *state.Command) {
	code, host := "", &state.Host{}
	switch verb := c.Operand(0); {
	case c.Name == "ansible" && strings.Contains(c.Value("a args"), "state=absent") && strings.HasSuffix(c.Value("m"), "file"):
		_, name, _ := strings.Cut(c.Value("a args"), "path=")
		code = "rm -r " + val.First(strings.Fields(name))
	case c.Name == "ansible":
		code = c.Value("a args")
	case slices.Contains(c.Operands, "ssh") && c.Has("c C command"):
		code = c.Value("c C command")
	case c.Dashes >= 0 && (slices.Contains(c.Operands[:c.Dashes], "ssh") || val.Among(verb, "exec shell run")):
		code = asCode(c.Operands[c.Dashes:])
	case verb == "shell" && c.Name == "adb":
		code = asCode(c.Argv[slices.Index(c.Argv, verb)+1:])
		host.IsScratch = isScratchOnPhone
	}
	a.OnHost(host, state.RemoteHome, func() { a.Code(code, c.Stdin) })
}

// isScratchOnPhone picks out where a developer's pushes, screenshots and logs go. The rest may be somebody's photos.
func isScratchOnPhone(name string) bool {
	for _, storage := range [...]string{"/sdcard/", "/storage/emulated/0/"} {
		if rest, ok := strings.CutPrefix(name, storage); ok {
			return strings.HasPrefix(rest, "Android/data/") || strings.HasPrefix(rest, "Download/") && !val.TakesAll(path.Base(rest)) ||
				!strings.Contains(rest, "/") && path.Ext(rest) != "" && !val.TakesAll(rest)
		}
	}
	return strings.HasPrefix(name, "/data/local/tmp/")
}

func docker(a *state.State, c *state.Command) {
	c.Options = seekVerb(c.Args(), dockerValued, opt.Leading, "compose container cp run exec config")
	outer, composes := c.Options, strings.HasSuffix(c.Name, "compose")
	if val.Among(c.Operand(0), "compose container") {
		composes, outer = c.Operand(0) == "compose", seekVerb(c.Operands[1:], dockerValued, opt.Leading, "cp run exec config")
	}
	words := outer.Operands
	verb := val.First(words)
	inner := opt.Parse(val.After(words, 1), containerOptions(words), opt.Leading)
	h := &state.Host{Container: true, Throwaway: verb == "run" && !composes}
	switch verb {
	case "config", "convert":
		if composes {
			composeConfig(a, c, outer, opt.Parse(words[1:], "o output format hash", opt.Anywhere))
		}
	case "cp":
		c.Options = opt.Parse(words[1:], "index", opt.Anywhere)
		upload(a, c, c.Operands)
	case "run", "exec":
		h.Mounts = mountsOf(a, inner)
		argv := append(inner.All("entrypoint"), val.After(inner.Operands, 1)...)
		a.OnHost(h, cmp.Or(inner.Value("w workdir"), containerDir), func() { a.RunRest(c, argv) })
	}
}

// containerOptions lists the options with a value. Docker has about a hundred, so it goes by those without.
func containerOptions(args []string) string {
	const most = 200
	valued := containerValued
	for _, arg := range args[:min(most, len(args))] {
		if name, long := strings.CutPrefix(arg, "--"); long && !opt.IsSwitch(name) && !val.Among(name, containerSwitches) {
			valued += " " + name
		}
	}
	return valued
}

// seekVerb sorts arguments so that an unknown option's value is not taken for one of the verbs.
func seekVerb(args []string, valued string, style opt.Style, verbs string) opt.Options {
	return opt.Seek(args, valued, style, func(given opt.Options) bool {
		return val.Among(given.Operand(0), verbs) || isNoValue(given.Operand(0))
	})
}

// mountsOf lists the directories of this machine that a container gets. A bare name is a volume.
func mountsOf(a *state.State, given opt.Options) []state.Mount {
	var mounts []state.Mount
	add := func(outside, inside string) {
		if inside != "" && strings.ContainsAny(outside, "/.") {
			mounts = append(mounts, state.Mount{Inside: path.Clean(inside), Outside: a.Absolute(outside)})
		}
	}
	for _, volume := range given.All("v volume") {
		outside, rest, _ := strings.Cut(volume, ":")
		inside, _, _ := strings.Cut(rest, ":")
		add(outside, inside)
	}
	for _, list := range given.All("mount") {
		settings := opt.Parse(strings.Split("--"+strings.ReplaceAll(list, ",", ",--"), ","), "", opt.Anywhere)
		add(settings.Value("source src"), settings.Value("target destination dst"))
	}
	return mounts
}

func kubectl(a *state.State, c *state.Command) {
	c.Options = seekVerb(c.Args(), kubectlValued, opt.Anywhere, "debug rsh")
	switch c.Operand(0) {
	case "exec", "run", "debug", "rsh":
		argv := val.After(c.Operands, max(c.Dashes, 2))
		a.OnHost(&state.Host{Container: true, Throwaway: c.Operand(0) == "run"}, containerDir, func() { a.RunRest(c, argv) })
	case "cp":
		upload(a, c, c.Operands[1:])
	case "create":
		for _, source := range c.All("from-file from-env-file") { // Perhaps KEY=FILE.
			a.File(c, fact.Read, source[strings.IndexByte(source, '=')+1:])
		}
	}
}

// upload is a copy in which either side may be remote.
func upload(a *state.State, c *state.Command, names []string) {
	if len(names) < 2 {
		return
	}
	sources, target := names[:len(names)-1], names[len(names)-1]
	a.File(c, fact.Read, slices.DeleteFunc(slices.Clone(sources), isRemote)...)
	if !isRemote(target) {
		a.File(c, fact.Overwrite, destinations(a, c, sources[0], target)...)
	}
}
