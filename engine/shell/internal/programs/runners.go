package programs

import (
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/inline"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

const (
	uvValued   = "f i p w C P python with with-editable with-requirements project package extra group only-group no-group env-file index cache-dir"
	nodeValued = "e p r F eval print require import preload loader input-type env-file conditions config run cwd filter shell port title project tsconfig"
)

// runners start other commands or run code.
var runners = []program{
	// Wrappers.
	{
		names: "sudo doas run0 pkexec gsudo", chdir: "D chdir", dry: "l list", wraps: true, run: sudo,
		valued: "u g h p C r R t T U user group host prompt close-from role chroot type command-timeout other-user",
	},
	{names: "env genv", valued: "u P unset S split-string", chdir: "C chdir", wraps: true, run: env},
	{names: "command", style: opt.Leading, run: commandBuiltin},
	{names: "builtin nohup setsid busybox toybox unbuffer chronic noglob nocorrect fakeroot eatmydata torsocks catchsegv cross-env shx winpty", wraps: true},
	{names: "exec", valued: "a", wraps: true},
	{names: "time gtime", valued: "f format", writes: "o output", wraps: true},
	{names: "nice ionice", valued: "n c adjustment class classdata", wraps: true},
	{names: "stdbuf", valued: "i o e input output error", wraps: true},
	{names: "timeout gtimeout", valued: "s k signal kill-after", skip: 1, wraps: true},
	{names: "flock", valued: "w E timeout wait conflict-exit-code", runs: "c command", skip: 1, wraps: true},
	{names: "chrt taskset chroot gosu su-exec setarch faketime", valued: "userspec groups", skip: 1, wraps: true},
	{names: "strace ltrace dtruss", valued: "a b e p s u E I O P S U X", writes: "o", wraps: true},
	{names: "unshare", valued: "G R S w", wraps: true},
	{names: "valgrind firejail prlimit setpriv numactl arch dbus-run-session tini dumb-init entr", wraps: true},
	{names: "nsenter", valued: "t G S target", wraps: true},
	{names: "caffeinate", valued: "t w", wraps: true},
	{names: "proxychains proxychains4 sandbox-exec sshpass", valued: "f p", wraps: true},
	{names: "systemd-run systemd-inhibit", valued: "u p E unit property", wraps: true},
	{names: "xvfb-run", valued: "n s e f", wraps: true},
	{names: "wsl", valued: "d u distribution user", wraps: true},
	{names: "dotenv env-cmd", valued: "e f v c p", wraps: true, run: dotenv},
	{names: "npx bunx pnpx", valued: "p package", runs: "c call", wraps: true},
	{names: "npm", valued: npmValued, runs: "c call", chdir: "C prefix", verbs: "exec x", wraps: true, run: npm},
	{names: "pnpm yarn", valued: pnpmValued + " package", runs: "c call", chdir: "C dir cwd", verbs: "exec x dlx", wraps: true, run: pnpm},
	{names: "bundle composer", verbs: "exec", wraps: true},
	{names: "uvx", valued: uvValued + " b c from", wraps: true},
	{names: "uv", valued: uvValued, chdir: "directory", verbs: "run", wraps: true, run: scriptRunner},
	{
		names:  "poetry pipenv pdm hatch rye pipx pixi conda mamba micromamba op doppler dotenvx infisical",
		valued: "n p f name with python project extra group env-file package", chdir: "directory cwd", verbs: "run", wraps: true, run: scriptRunner,
	},
	{names: "asdf rbenv pyenv nodenv fnm", verbs: "exec", wraps: true},
	{names: "direnv aws-vault", verbs: "exec", skip: 1, wraps: true},
	{names: "mise rtx nix devbox perf gdb lldb bwrap", run: afterSeparator},
	{names: "xargs gxargs", style: opt.Leading, valued: "I J n P L s d E a e? i? l? max-args max-chars max-procs process-slot-var delimiter arg-file", run: xargs},
	{names: "parallel", style: opt.Leading, valued: "j n N jobs", run: parallel},

	// Programs that hand text to a shell.
	{names: "sh bash zsh dash ksh mksh ash fish csh tcsh yash rbash", run: shell},
	{names: "su runuser sg", valued: "u s g w G user shell group supp-group", runs: "c command", run: su},
	{names: "script nix-shell", runs: "c command run"},
	{names: "nodemon", runs: "x exec"},
	{names: "expect", run: func(a *state.State, c *state.Command) { runEmbedded(a, c, "spawn ") }},
	{names: "osascript", run: func(a *state.State, c *state.Command) { runEmbedded(a, c, "do shell script ") }},
	{names: "watch", style: opt.Leading, valued: "n q interval equexit", run: operandsAreCode},
	{names: "watchexec", style: opt.Leading, valued: "e f i w exts filter ignore watch", run: operandsAreCode},
	{names: "hyperfine", valued: "n c w r warmup runs", runs: "p s prepare setup cleanup", run: eachOperandIsCode},
	{names: "concurrently conc", valued: "n c p s m names prefix prefix-colors success max-processes", run: eachOperandIsCode},
	{names: "at batch", run: func(a *state.State, c *state.Command) { a.ShellCode(c.Stdin, val.Unknown) }},
	{names: "crontab", valued: "u", run: crontab},
	{names: "tmux", style: opt.Leading, valued: "L S f", run: tmux},
	{names: "screen", valued: "S p c", wraps: true},
	{names: "powershell pwsh", run: powershell},
	{names: "cmd", run: cmd},

	// Task runners.
	{
		names: "make gmake", valued: "f I o W j? l? O? file makefile include-dir old-file assume-old new-file assume-new what-if", chdir: "C directory",
		dry: "n q t v h dry-run just-print recon question touch version", run: runMake,
	},
	{
		names: "just", style: opt.Leading, run: runJust,
		valued: "f d E justfile working-directory set shell shell-arg color command-color dotenv-filename dotenv-path ceiling tempdir timestamp-format",
		dry:    "n l s e h V dry-run list show summary dump edit evaluate variables fmt init groups choose version",
	},
	{names: "npm-run-all npm-run-all2 run-s run-p", valued: "max-parallel npm-path", run: runAll},
	{names: "turbo lerna", valued: "F filter scope concurrency", dry: "dry dry-run", run: monorepo},

	// Other hosts.
	{names: "ssh autossh mosh", style: opt.Leading, valued: sshValued, run: ssh},
	{names: "docker podman nerdctl docker-compose podman-compose", style: opt.Leading, valued: dockerValued, run: docker},
	{names: "pdsh pssh parallel-ssh clush", style: opt.Leading, valued: "w g h H l p t", run: onEachHost},
	{names: "heroku", valued: "a app", run: heroku},
	{names: "vagrant fly flyctl adb lxc incus multipass limactl ansible", valued: "a c C m i args command", run: remoteShell},
	{names: "kubectl oc k", valued: kubectlValued, run: kubectl},

	// Interpreters.
	{names: "python pypy py ipython", run: python},
	{names: "node nodejs bun tsx ts-node ts-node-esm vite-node esno jiti deno zx", style: opt.Leading, valued: nodeValued, run: node},
	{names: "perl", style: opt.Leading, valued: "e E I M? m? i? F? x? C?", run: perlOrRuby},
	{names: "ruby", style: opt.Leading, valued: "e I r C i? F? W?", run: perlOrRuby},
	{names: "php", style: opt.Leading, valued: "r d c", run: php},
	{names: "lua luajit rscript julia", style: opt.Leading, valued: "e", run: func(a *state.State, c *state.Command) { interpret(a, c, c.All("e"), inline.Python) }},
}

// asCode joins words that a program gives to a shell. If the first is a plain word, their own quoting is meant.
func asCode(words []string) string {
	if len(words) > 2 && slices.Contains(words[1:len(words)-1], "-c") {
		return val.QuoteAll(words)
	}
	return strings.Join(words, " ")
}

func sudo(a *state.State, c *state.Command) {
	if len(c.Operands) == 0 && c.Has("s i shell login") {
		a.ShellCode(c.Stdin, val.Unknown)
	}
}

func env(a *state.State, c *state.Command) {
	if code := c.Value("S split-string"); code != "" {
		c.Out = a.ShellCode(code+" "+val.QuoteAll(c.Operands), c.Stdin)
	}
}

func commandBuiltin(a *state.State, c *state.Command) {
	if c.Has("v V") {
		which(a, c)
		return
	}
	a.RunRest(c, c.Operands) // In this shell, so that "command cd" counts.
}

// embedded returns what follows a keyword of a program's own language, on each line of its arguments and input.
func embedded(a *state.State, c *state.Command, keyword string) []string {
	var found []string
	for _, text := range append([]string{c.Stdin}, c.Args()...) {
		if !a.Spend(len(text)) {
			break
		}
		for line := range strings.Lines(text) {
			if rest, ok := strings.CutPrefix(strings.TrimSpace(line), keyword); ok {
				found = append(found, rest)
			}
		}
	}
	return found
}

// runEmbedded follows the shell code after such a keyword, which may stand in double quotes.
func runEmbedded(a *state.State, c *state.Command, keyword string) {
	for _, code := range embedded(a, c, keyword) {
		if strings.HasPrefix(code, `"`) {
			code, _ = val.Quoted(code, `"`, false)
		}
		a.ShellCode(val.DecodeEscapes(code), val.Unknown)
	}
}

func afterSeparator(a *state.State, c *state.Command) {
	if at := slices.IndexFunc(c.Argv, func(arg string) bool { return val.Among(arg, "-- -c --command --args") }); at > 0 {
		wrap(a, c, c.Argv[at+1:])
	}
}

func operandsAreCode(a *state.State, c *state.Command) { a.ShellCode(asCode(c.Operands), val.Unknown) }

func su(a *state.State, c *state.Command) {
	switch {
	case c.Has("c command"):
	case c.Has("u user"):
		wrap(a, c, c.Operands)
	case c.Name == "sg":
		a.ShellCode(c.Operand(1), c.Stdin)
	default:
		a.ShellCode(c.Stdin, val.Unknown)
	}
}

func shell(a *state.State, c *state.Command) {
	args := val.Each(append([]string{}, c.Args()...), func(arg string) string {
		if val.Among(arg, "+o +O +e +x +u") {
			return "-" + arg[1:]
		}
		return arg
	})
	c.Options = opt.Parse(args, "o O rcfile init-file", opt.Leading)
	switch {
	case c.Has("n version"):
	case c.Has("c command"):
		runShell(a, c, c.Operand(0), val.After(c.Operands, 1), c.Stdin)
	case len(c.Operands) > 0 && !c.Has("s"):
		a.File(c, fact.Read, c.Operands[0])
		a.FollowFile(c, c.Operands[0], func(code string) { runShell(a, c, code, c.Operands, c.Stdin) })
	default:
		a.FollowInput(c, func(code string) { runShell(a, c, code, append([]string{c.Name}, c.Operands...), val.Unknown) })
	}
}

func runShell(a *state.State, c *state.Command, code string, params []string, stdin string) {
	switch {
	case code == val.Unknown:
	case strings.TrimSpace(code) == val.Downloaded:
		a.Report(c, fact.RunDownload)
	default:
		a.Subshell(func() {
			a.Params = params
			a.Set("BASH_SOURCE")
			c.Out = a.Code(code, stdin)
		})
	}
}

func crontab(a *state.State, c *state.Command) {
	const scheduleFields = 5
	if c.Has("l e r") {
		return
	}
	table := c.Stdin
	if len(c.Operands) > 0 {
		table = a.Content(c, c.Operands[0])
	}
	for _, line := range val.Lines(table) {
		words, schedule := strings.Fields(line), scheduleFields
		if strings.HasPrefix(line, "@") {
			schedule = 1
		}
		a.ShellCode(strings.Join(val.After(words, schedule), " "), val.Unknown)
	}
}

func tmux(a *state.State, c *state.Command) {
	words := opt.Parse(val.After(c.Operands, 1), "s t n c e x y F", opt.Leading).Operands
	switch verb := c.Operand(0); {
	case val.Among(verb, "send send-keys"):
		words = slices.DeleteFunc(slices.Clone(words), func(key string) bool { return val.Among(key, "Enter C-m C-c") })
		a.ShellCode(strings.Join(words, " "), val.Unknown)
	case val.Among(verb, "new new-session new-window neww split-window splitw run run-shell respawn-pane"):
		a.ShellCode(asCode(words), val.Unknown)
	}
}
