package pack

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ssg/internal/display"
)

const (
	maxFetchBytes = 64 << 20
	fetchTimeout  = 5 * time.Minute
)

// store is a bare repository that lasts for one fetch. With no work tree, no filter or hook of the source has a part.
type store struct {
	ctx context.Context
	dir string
}

// readGit fetches one commit with the user's own git, and so with their credentials, proxies and mirrors.
func readGit(ctx context.Context, source, revision, folder string) (Content, error) {
	dir, err := os.MkdirTemp("", "ssg-pack")
	if err != nil {
		return Content{}, err
	}
	defer os.RemoveAll(dir)
	ctx, stop := context.WithTimeoutCause(ctx, fetchTimeout, fmt.Errorf("git took more than %v", fetchTimeout))
	defer stop()
	ctx, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)
	s := store{ctx, dir}
	go func() {
		for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
			if err := s.checkSize(); err != nil {
				refuse(err)
			}
		}
	}()
	commit, err := s.fetch(source, cmp.Or(revision, "HEAD"))
	if err = cmp.Or(err, s.checkSize()); err != nil {
		return Content{}, err
	}
	p := picker{folder: folder}
	objects, err := s.list(commit, &p)
	if err != nil {
		return Content{}, err
	}
	texts, err := s.read(objects)
	if err != nil {
		return Content{}, err
	}
	return p.content(commit, texts)
}

func (s store) command(args ...string) *exec.Cmd {
	options := []string{"--git-dir", s.dir}
	for _, setting := range []string{"core.hooksPath=" + os.DevNull, "protocol.ext.allow=never", "fetch.unpackLimit=1", "gc.auto=0", "maintenance.auto=false"} {
		options = append(options, "-c", setting)
	}
	command := exec.CommandContext(s.ctx, "git", append(options, args...)...)
	// In a git hook, these name the user's own repository.
	elsewhere := []string{"GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
		"GIT_QUARANTINE_PATH", "GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE"}
	command.Env = append(slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(elsewhere, name)
	}), "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C")
	command.Dir, command.WaitDelay = s.dir, time.Second
	return command
}

func (s store) run(input string, args ...string) ([]byte, error) {
	command := s.command(args...)
	command.Stdin = strings.NewReader(input)
	output, err := command.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s failed: %s", args[0], display.Block(strings.TrimSpace(string(failure.Stderr))))
	}
	return output, cmp.Or(context.Cause(s.ctx), err)
}

func (s store) checkSize() error {
	var total int64
	_ = filepath.WalkDir(s.dir, func(_ string, entry fs.DirEntry, err error) error { // Git renames files meanwhile.
		if err == nil {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	if total > maxFetchBytes {
		return fmt.Errorf("the source is too large: the limit for a fetch is %d MiB", maxFetchBytes>>20)
	}
	return nil
}

// fetch returns the commit that a revision names at the source.
func (s store) fetch(source, revision string) (string, error) {
	if _, err := s.run("", "init", "--quiet", "--bare", "--template="); err != nil {
		return "", err
	}
	fetch := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	_, err := s.run("", append(fetch, "--depth=1", "--", source, revision)...)
	name := "FETCH_HEAD"
	switch {
	case err == nil:
	case strings.Contains(err.Error(), "shallow"): // A plain web server has only whole histories.
		if _, err = s.run("", append(fetch, "--", source, revision)...); err == nil || !isHex(revision) {
			break
		}
		fallthrough
	case isHex(revision): // Not every server hands out a commit by its name, and none by a short one.
		_, err = s.run("", append(fetch, "--", source, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*")...)
		name = revision
	}
	if err != nil {
		return "", err
	}
	commit, err := s.run("", "rev-parse", "--verify", "--quiet", name+"^{commit}")
	if err != nil {
		return "", cmp.Or(context.Cause(s.ctx), fmt.Errorf("it has no commit %s", revision))
	}
	return string(bytes.TrimSpace(commit)), nil
}

// list shows the picker each entry as git prints it, since a small repository can describe an endless tree.
func (s store) list(commit string, p *picker) (objects []string, err error) {
	tree, err := s.run("", "rev-parse", "--verify", "--quiet", commit+":"+p.folder)
	if err != nil {
		return nil, fmt.Errorf("it has no folder %q", p.folder)
	}
	command := s.command("ls-tree", "-r", "-l", "-z", string(bytes.TrimSpace(tree)))
	output, err := command.StdoutPipe()
	if err = cmp.Or(err, command.Start()); err != nil {
		return nil, err
	}
	for lines := bufio.NewReader(output); err == nil; {
		line, end := lines.ReadString(0)
		about, name, _ := strings.Cut(strings.TrimSuffix(line, "\x00"), "\t")
		fields := strings.Fields(about) // Mode, type, object, size.
		if end != nil || len(fields) != 4 {
			break
		}
		size, _ := strconv.ParseInt(fields[3], 10, 64) // A submodule has none.
		var picked bool
		if picked, err = p.pick(name, size, strings.HasPrefix(fields[0], "100")); picked {
			objects = append(objects, fields[2])
		}
	}
	output.Close()
	if failed := command.Wait(); err == nil && failed != nil {
		err = cmp.Or(context.Cause(s.ctx), fmt.Errorf("%q is a link or a file, and no folder", p.folder))
	}
	return objects, err
}

func (s store) read(objects []string) (texts [][]byte, err error) {
	output, err := s.run(strings.Join(objects, "\n"), "cat-file", "--batch=%(objectsize)")
	for range objects {
		head, rest, _ := bytes.Cut(output, []byte("\n"))
		size, unfit := strconv.Atoi(string(head))
		if err != nil || unfit != nil || size >= len(rest) {
			return nil, cmp.Or(err, errors.New("git could not read all of its files"))
		}
		texts, output = append(texts, rest[:size]), rest[size+1:]
	}
	return texts, nil
}
