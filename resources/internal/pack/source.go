package pack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"ssg/internal/config"
	"ssg/internal/locate"
	"ssg/resources/internal/stat"
)

// IsURL tells a git URL, also one of the form host:path, from a directory, as git does.
func IsURL(source string) bool {
	before, _, hasColon := strings.Cut(source, ":")
	return hasColon && len(before) > 1 && !strings.ContainsAny(before, `/\`)
}

// DefaultName is the last element of a source.
func DefaultName(source string) string {
	source = strings.TrimRight(strings.TrimSuffix(strings.TrimRight(source, `/\`), ".git"), `/\`)
	return source[strings.LastIndexAny(source, `/\:`)+1:]
}

// Check refuses a declaration that git could take for an option or for a program to run. It may come from a clone.
func Check(declared config.Pack) error {
	isOdd := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(`:*?[\^~`, r)
	}
	switch source, ref := declared.Source, declared.Ref; {
	case source == "" || source[0] == '-' || strings.ContainsFunc(source, unicode.IsControl):
		return fmt.Errorf("%q is no source; give a git URL or a directory", source)
	case strings.IndexAny(ref, "-+") == 0 || strings.ContainsFunc(ref, isOdd) || strings.Contains(ref, ".."):
		return fmt.Errorf("%q is no ref; give a branch, a tag or a commit", ref)
	case declared.Commit != "" && (len(declared.Commit) < 40 || !isHex(declared.Commit)):
		return fmt.Errorf("%q is not the full name of a commit", declared.Commit)
	case declared.Path != "" && (!filepath.IsLocal(declared.Path) || slices.Contains(strings.Split(declared.Path, `\`), "..")):
		return fmt.Errorf("the path %q leaves the source; name a folder inside it", declared.Path)
	case IsURL(source):
		return checkURL(source)
	}
	return nil
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdefABCDEF") == "" }

func checkURL(source string) error {
	scheme, rest, _ := strings.Cut(source, ":")
	if !strings.HasPrefix(rest, "//") && !strings.HasPrefix(rest, ":") { // host:path
		scheme, source = "ssh", "ssh://"+scheme
	}
	address, err := url.Parse(source)
	switch {
	case strings.HasPrefix(rest, ":") || !slices.Contains([]string{"https", "http", "ssh", "git", "file"}, scheme):
		return fmt.Errorf("the transport %q is refused, because git would start a program for it; use https, http, ssh, git or file", scheme)
	case err != nil || strings.HasPrefix(address.Host, "-") || strings.HasPrefix(address.User.Username(), "-") || strings.HasPrefix(rest, "-"):
		return errors.New("the source is no valid git URL")
	}
	if _, has := address.User.Password(); has {
		return errors.New("the URL holds a password, which would be saved in config.json; leave it to git's credential helper")
	}
	return nil
}

// Reader reads and lints each source once, however often a run plans.
type Reader struct {
	ctx  context.Context
	done map[config.Pack]Content
}

// NewReader makes a Reader for one run.
func NewReader(ctx context.Context) Reader { return Reader{ctx, map[config.Pack]Content{}} }

// Read gets a pack at its declared commit, or without one as its source is now. A relative directory counts from base.
func (r Reader) Read(declared config.Pack, base string) (Content, error) {
	if content, known := r.done[declared]; known {
		return content, nil
	}
	if err := Check(declared); err != nil {
		return Content{}, err
	}
	content, err := read(r.ctx, declared, base)
	if err != nil {
		return content, fmt.Errorf("reading the pack %s from %s: %w", declared.Name, declared.Source, err)
	}
	if declared.Digest != "" && content.Files.Digest() != declared.Digest {
		return content, fmt.Errorf("%s no longer holds the files of the pack %s as they were pinned; ssg pack update %[2]s takes them as they are now", declared.Source, declared.Name)
	}
	if content.Warnings, err = content.lint(); err == nil {
		r.done[declared] = content
	}
	return content, err
}

func read(ctx context.Context, declared config.Pack, base string) (Content, error) {
	source, folder, revision := declared.Source, strings.TrimPrefix(path.Clean("/"+declared.Path), "/"), cmp.Or(declared.Commit, declared.Ref)
	if IsURL(source) {
		return readGit(ctx, source, revision, folder)
	}
	source = locate.From(base, source)
	if revision != "" || stat.Exists(filepath.Join(source, "HEAD")) && stat.Exists(filepath.Join(source, "objects")) {
		return readGit(ctx, source, revision, folder)
	}
	content, err := readDir(source, folder)
	// Where a commit holds just these files, they can be restored after the directory has moved on.
	if err == nil && declared.Digest == "" && locate.HasGit(source) {
		if head, err := readGit(ctx, source, "", folder); err == nil && head.Files.Digest() == content.Files.Digest() {
			return head, nil
		}
	}
	return content, err
}

func readDir(source, folder string) (Content, error) {
	root, err := os.OpenRoot(source)
	if err != nil {
		return Content{}, fmt.Errorf("it is neither a git URL nor a directory that can be read: %w", err)
	}
	defer root.Close()
	top := path.Clean(folder)
	for dir := top; dir != "."; dir = path.Dir(dir) {
		if stat.IsLink(filepath.Join(source, dir)) {
			return Content{}, fmt.Errorf("%q is a link, which a pack cannot hold", dir)
		}
	}
	if info, err := root.Stat(top); err != nil || !info.IsDir() {
		return Content{}, fmt.Errorf("it has no folder %q", folder)
	}
	files, err := fs.Sub(root.FS(), top)
	if err != nil {
		return Content{}, err
	}
	p := picker{folder: folder}
	var texts [][]byte
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			if name != "." && isHidden(name) {
				return fs.SkipDir
			}
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if picked, err := p.pick(name, info.Size(), info.Mode().IsRegular()); !picked {
			return err
		}
		text, err := fs.ReadFile(files, name)
		texts = append(texts, text)
		return err
	})
	if err != nil {
		return Content{}, err
	}
	return p.content("", texts)
}
