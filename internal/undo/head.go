package undo

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"ssg/internal/checkpoint"
	"ssg/internal/git"
)

// dropFollowers takes out of a call the files that went from what one HEAD holds to what the next one does.
func (h *History) dropFollowers(ctx context.Context, call *Call) {
	if call.sifted || len(call.moves) == 0 {
		return
	}
	call.sifted = true
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	emptied := map[checkpoint.Name]bool{}
	for _, move := range call.moves {
		repo, ok := git.At(h.Project.Path(move.Repo))
		if !ok || move.Ref != "HEAD" || move.Committed || move.New == "" || len(call.changes) == 0 {
			continue
		}
		out, _ := repo.Output(ctx, "diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", move.Old, move.New) // Without those commits, all are changes.
		blobs, ids := map[*change][]string{}, map[string]bool{}
		for fields := strings.Split(string(out), "\x00"); len(fields) > 1; fields = fields[2:] {
			facts := strings.Fields(fields[0]) // Two modes, two ids and a letter.
			if c := call.changes[checkpoint.Name(path.Join(string(move.Repo), fields[1]))]; c != nil && len(facts) == 5 {
				blobs[c], ids[facts[2]], ids[facts[3]] = facts[2:4], true, true
			}
		}
		forms := checkedOutForms(ctx, repo, ids)
		for c, id := range blobs {
			if isCheckout(c.Before, id[0], forms) && isCheckout(c.After, id[1], forms) {
				delete(call.changes, c.Path)
				markParents(c.Path, emptied, true)
			} else {
				call.dirty = true
			}
		}
	}
	for name, c := range call.changes {
		if c.Before.Kind != checkpoint.Dir && c.After.Kind != checkpoint.Dir {
			markParents(name, emptied, false)
		}
	}
	for dir, followed := range emptied {
		if c := call.changes[dir]; followed && c != nil && c.Before.Kind != c.After.Kind && c.Before.Kind != checkpoint.File {
			delete(call.changes, dir)
		}
	}
}

func markParents(name checkpoint.Name, marks map[checkpoint.Name]bool, mark bool) {
	for dir := path.Dir(string(name)); dir != path.Dir(dir); dir = path.Dir(dir) {
		marks[checkpoint.Name(dir)] = mark
	}
}

// form is one way in which a blob can stand in a work tree.
type form struct{ id, hash string }

func isCheckout(state checkpoint.State, id string, forms map[form]bool) bool {
	switch {
	case strings.Trim(id, "0") == "":
		return state.Kind == checkpoint.Absent || state.Kind == checkpoint.Dir
	case state.Kind == checkpoint.Link:
		return forms[form{id, hashOf([]byte(state.Link))}]
	}
	// Of a file that was never read, nothing could be given back anyway.
	return state.Kind == checkpoint.File && (state.Hash == "" || state.Blob == id || forms[form{id, state.Hash}])
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// checkedOutForms hashes blobs as they are, with CRLF line ends, and as what they point to under LFS. No filter runs.
func checkedOutForms(ctx context.Context, repo git.Repo, ids map[string]bool) map[form]bool {
	var wanted bytes.Buffer
	for id := range ids {
		wanted.WriteString(id + "\n")
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(repo.Stream(ctx, &wanted, writer, "cat-file", "--batch")) }()
	forms := map[form]bool{}
	for in := bufio.NewReader(reader); ; {
		heading, err := in.ReadString('\n')
		if err != nil {
			return forms
		}
		var id, kind string
		var size int64
		if _, err := fmt.Sscan(heading, &id, &kind, &size); err != nil {
			continue // It is missing.
		}
		sum, text := sha256.New(), new(bytes.Buffer)
		out := io.Writer(sum)
		if size < 16<<20 {
			out = io.MultiWriter(sum, text)
		}
		if _, err := io.CopyN(out, in, size); err != nil {
			return forms
		}
		_, _ = in.Discard(1) // The next read reports that.
		forms[form{id, hex.EncodeToString(sum.Sum(nil))}] = true
		if text.Len() > 0 {
			forms[form{id, hashOf(bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte("\r\n")))}] = true
		}
		if _, pointer, ok := bytes.Cut(text.Bytes(), []byte("\noid sha256:")); ok && size < 1024 && len(pointer) > 64 {
			forms[form{id, string(pointer[:64])}] = true
		}
	}
}
