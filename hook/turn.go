package hook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ssg/engine/rules"
	"ssg/hook/audit"
	"ssg/hook/clients"
	"ssg/internal/display"
	"ssg/internal/git"
	"ssg/internal/locate"
)

const (
	maxHolds     = 3 // A conversation is kept working at most so often.
	maxFindings  = 10
	maxFileBytes = 4 << 20
)

// EndTurn is the turn-end gate. It keeps the agent working while a changed file breaks a rule on content, which
// catches what was written through a shell. It returns what to print; with an error, the agent may stop.
func (p Process) EndTurn(ctx context.Context, client clients.Client) ([]byte, error) {
	ctx, cancel := withDeadline(ctx)
	defer cancel()
	turn := p.hookCall(client)
	turn.door = audit.TurnDoor
	err := turn.run(ctx, p.decodeHook, locateCall, holdTurn)
	return turn.hook.client.WriteStop(turn.answer.denial), err
}

// holdTurn denies the end of a turn that has findings.
func holdTurn(ctx context.Context, turn *call) error {
	if !turn.hook.client.HasTurnGate() || turn.Project == "" || turn.hook.Failed {
		return nil
	}
	key := digestOf(turn.Client, cmp.Or(turn.hook.Conversation, turn.Project))
	var holds entry
	// Without a count, nothing would ever let the agent stop.
	if err := withLedger(turn.Dirs, turnsLedger, func(l *ledger) { holds = l.get(key) }); err != nil || holds.Count >= maxHolds {
		return err
	}
	findings, err := findings(ctx, *turn)
	if err != nil || len(findings) == 0 {
		return err
	}
	holds.Count++
	if err := withLedger(turn.Dirs, turnsLedger, func(l *ledger) { l.put(holds) }); err != nil {
		return err
	}
	turn.answer.denial = "These changed files break ssg rules. Fix them before you finish:\n" + strings.Join(findings, "\n")
	return nil
}

// findings sends each changed file down the pipeline as a write, and lists those that are stopped.
func findings(ctx context.Context, turn call) (lines []string, err error) {
	files, err := changedFiles(ctx, turn.Project)
	var gate Gate
	for _, name := range files {
		content, ok := textOf(filepath.Join(turn.Project, name))
		// The rules, and the texts made from them, spell out what they forbid.
		if !ok || slices.Contains(strings.Split(name, "/"), locate.DataDirName) || name == ".agents/rules/ssg-governance.md" {
			continue
		}
		d := gate.decide(ctx, turn, func(_ context.Context, c *call) error {
			c.Tool, c.Target, c.Input = "write", rules.Write, map[string]any{"path": name, "content": content}
			c.Dir, c.fault = turn.Project, nil
			return nil
		}).decision
		if !d.Verdict.Stops() {
			continue
		}
		if !byRule(d) {
			return nil, errors.New(d.Reason)
		}
		lines = append(lines, clients.Sentences(fmt.Sprintf("- %s (rule %s):", display.Line(name), ruleName(d)), d.Reason))
		if len(lines) == maxFindings {
			break
		}
	}
	return lines, err
}

// changedFiles lists what git shows as changed or new below dir, relative to it. Outside a repository that is nothing.
func changedFiles(ctx context.Context, dir string) ([]string, error) {
	dir, err := filepath.EvalSymlinks(dir) // Git sees where a link leads.
	repo, inGit := git.Find(dir)
	if err != nil || !inGit {
		return nil, err
	}
	status, err := repo.Output(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--", dir)
	var names []string
	for line := range strings.SplitSeq(string(status), "\x00") {
		if len(line) > len("XY ") {
			name, _ := filepath.Rel(dir, filepath.Join(repo.Root, line[len("XY "):])) // Both are absolute.
			names = append(names, filepath.ToSlash(name))
		}
	}
	return names, err
}

// textOf reads a file, unless it is gone, a link, very large or binary.
func textOf(path string) (string, bool) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return "", false
	}
	data, err := os.ReadFile(path)
	return string(data), err == nil && bytes.IndexByte(data, 0) < 0
}
