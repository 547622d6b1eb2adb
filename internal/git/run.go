package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// defaultLimit is how long git may run under a context that has no deadline.
const defaultLimit = 2 * time.Second

// ErrNotInstalled means that PATH has no git outside the work tree.
var ErrNotInstalled = errors.New("git is not installed")

// ExitCode is the status with which git ended, or -1 if the error has another cause.
func ExitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}

// Output runs a git command that only reads, at the top of the work tree. Paths in args are literal, not patterns.
// Filters are off, so a touched file that git holds through one counts as changed.
func (r Repo) Output(ctx context.Context, args ...string) ([]byte, error) {
	var out bytes.Buffer
	err := r.Stream(ctx, nil, &out, args...)
	return out.Bytes(), err
}

// Stream is Output with git's standard input, and for output of any size.
func (r Repo) Stream(ctx context.Context, in io.Reader, out io.Writer, args ...string) error {
	if _, limited := ctx.Deadline(); !limited {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, defaultLimit)
		defer cancel()
	}
	var options []string
	readsFiles := true
	switch args[0] {
	case "status": // A submodule has filters of its own.
		options = []string{"--ignore-submodules=dirty"}
	case "diff", "diff-files", "diff-index":
		options = []string{"--ignore-submodules=dirty", "--no-ext-diff", "--no-textconv"}
	case "log", "show", "diff-tree":
		options, readsFiles = []string{"--no-ext-diff", "--no-textconv"}, false
	case "cat-file", "check-attr", "check-ignore", "config", "for-each-ref", "ls-tree", "merge-base", "rev-list", "rev-parse", "symbolic-ref":
		readsFiles = slices.Contains(args, "--filters")
	}
	var settings []string
	if readsFiles {
		var err error
		if settings, err = r.filtersOff(ctx); err != nil {
			return err
		}
	}
	if args[0] != "check-ignore" { // It takes only literal paths, and refuses the option.
		settings = append(settings, "--literal-pathspecs")
	}
	return r.run(ctx, in, out, slices.Concat(settings, args[:1], options, args[1:]))
}

// filtersOff empties every filter by name, since git has no switch for all of them.
func (r Repo) filtersOff(ctx context.Context) ([]string, error) {
	var keys bytes.Buffer
	err := r.run(ctx, nil, &keys, []string{"config", "-z", "--name-only", "--get-regexp", `^filter\.`})
	if err != nil && ExitCode(err) != 1 {
		return nil, err
	}
	var settings []string
	for key := range strings.SplitSeq(keys.String(), "\x00") {
		if strings.Contains(key, "=") {
			return nil, fmt.Errorf("git's setting %q cannot be switched off", key)
		}
		if key != "" {
			settings = append(settings, "-c", key+"=")
		}
	}
	return settings, nil
}

func (r Repo) run(ctx context.Context, in io.Reader, out io.Writer, args []string) error {
	program, err := r.program()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program, append([]string{
		"--no-pager", "--work-tree=" + r.Root,
		"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.alternateRefsCommand=",
		"-c", "diff.autoRefreshIndex=false", "-c", "diff.submodule=short", "-c", "status.submoduleSummary=false",
		"-c", "log.showSignature=false", "-c", "format.pretty=medium", "-c", "gc.auto=0",
	}, args...)...)
	// With no protocol allowed, a git too old for GIT_NO_LAZY_FETCH cannot fetch either.
	cmd.Env = []string{
		"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_TERMINAL_PROMPT=0",
		"GIT_TRACE2=0", "GIT_TRACE2_EVENT=0", "GIT_TRACE2_PERF=0", "LC_ALL=C", "PATH=" + filepath.Dir(program),
	}
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "USERPROFILE", "SYSTEMROOT", "DEVELOPER_DIR", "SUDO_UID"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	var complaint bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = r.Root, in, out, &complaint, time.Second
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			err = ctx.Err()
		}
		return fmt.Errorf("git in %s: %w: %s", r.Root, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return nil
}

// program finds git on PATH, which may hold a project's own node_modules/.bin or bin.
func (r Repo) program() (string, error) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, "git")); err == nil && !r.supplies(path) {
			return path, nil
		}
	}
	return "", ErrNotInstalled
}

// supplies reports whether a file, or its link's target, lies in this work tree or one around it.
func (r Repo) supplies(path string) bool {
	real, _ := filepath.EvalSymlinks(path)
	for repo, ok := r, true; ok && repo.Root != filepath.Dir(repo.Root); repo, ok = Find(filepath.Dir(repo.Root)) {
		root, _ := filepath.EvalSymlinks(repo.Root)
		if strings.HasPrefix(path, repo.Root+string(filepath.Separator)) || root != "" && strings.HasPrefix(real, root+string(filepath.Separator)) {
			return true
		}
	}
	return false
}
