package hook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"ssg/engine/rules"
	"ssg/hook/clients"
	"ssg/internal/display"
	"ssg/internal/locate"
)

const (
	turnDoor     = "stop"
	maxHolds     = 3 // A conversation is kept working at most so often.
	maxFindings  = 10
	maxFileBytes = 4 << 20
)

// EndTurn is the turn-end gate. It keeps the agent working while a changed file breaks a rule on content, which
// catches what was written through a shell. It returns what to print; with an error, the agent may stop.
func (p Process) EndTurn(ctx context.Context, client clients.Client) ([]byte, error) {
	ctx, cancel := withDeadline(ctx)
	defer cancel()
	turn, reason := p.hookCall(client), ""
	turn.door = turnDoor
	err := turn.run(ctx, p.decodeHook, locateCall)
	if err == nil && turn.hook.client.HasTurnGate() && turn.Project != "" && !turn.hook.Failed {
		reason, err = within(ctx, func() (string, error) { return holdTurn(ctx, turn) })
	}
	return turn.hook.client.WriteStop(reason), err
}

func holdTurn(ctx context.Context, turn call) (reason string, err error) {
	key := digestOf(turn.Client, cmp.Or(turn.hook.Conversation, turn.Project))
	var holds entry
	// Without a count, nothing would ever let the agent stop.
	if err := withLedger(turn.Dirs, turnsLedger, func(l *ledger) { holds = l.get(key) }); err != nil || holds.Count >= maxHolds {
		return "", err
	}
	findings, err := findings(ctx, turn)
	if err != nil || len(findings) == 0 {
		return "", err
	}
	holds.Count++
	if err := withLedger(turn.Dirs, turnsLedger, func(l *ledger) { l.put(holds) }); err != nil {
		return "", err
	}
	return "These changed files break ssg rules. Fix them before you finish:\n" + strings.Join(findings, "\n"), nil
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
		lines = append(lines, clients.Sentences(fmt.Sprintf("- %s (rule %s):", display.Line(name), d.RuleID), d.Reason))
		if len(lines) == maxFindings {
			break
		}
	}
	return lines, err
}

// changedFiles lists what git shows as changed or new below dir, relative to it. Outside a repository that is nothing.
func changedFiles(ctx context.Context, dir string) ([]string, error) {
	git := func(args ...string) (string, error) {
		// A repository's config could name any program as its file system monitor.
		cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)...) // The arguments are the constants below.
		cmd.Dir = dir
		output, err := cmd.Output()
		return string(output), err
	}
	prefix, err := git("rev-parse", "--show-prefix")
	if _, refused := errors.AsType[*exec.ExitError](err); refused {
		return nil, nil
	}
	status, statusErr := git("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules", "--", ".")
	if err = cmp.Or(err, statusErr); err != nil {
		return nil, fmt.Errorf("git status in %s: %w", dir, err)
	}
	var names []string
	for line := range strings.SplitSeq(status, "\x00") {
		if len(line) > len("XY ") {
			names = append(names, strings.TrimPrefix(line[len("XY "):], strings.TrimSuffix(prefix, "\n")))
		}
	}
	return names, nil
}

// textOf reads a file, unless it is gone, a link, very large or binary.
func textOf(path string) (string, bool) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return "", false
	}
	data, err := os.ReadFile(path)
	return string(data), err == nil && bytes.IndexByte(data, 0) < 0
}
