package health

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"ssg/engine"
	"ssg/hook/clients"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
	"ssg/resources/internal/site"
)

// probeTimeout is what the clients give a hook.
const probeTimeout = 30 * time.Second

// hookProbe is an installed hook that doctor can try.
type hookProbe struct {
	address, client string
	kind.Command
}

func hookProbes(view *reconcile.View, sites []site.Site) []hookProbe {
	var probes []hookProbe
	for _, at := range sites {
		for _, c := range at.Clients() {
			for _, hook := range slices.Compact(at.Installed(view, c)) {
				probes = append(probes, hookProbe{at.Address(c.Name + ".hook"), c.Name, hook})
			}
		}
	}
	return probes
}

// Probe runs all that is installed, as its client would, and says for each part whether it works.
func Probe(ctx context.Context, m site.Machine, status Status) []plan.Notice {
	var checks []plan.Notice
	for _, hook := range status.hooks {
		checks = append(checks, check(hook.address, "lets a harmless call pass and denies the probe", probeHook(ctx, m, hook),
			"Run ssg init, which writes the hook anew, and ssg lint."))
	}
	for _, server := range status.servers {
		tools, err := probeServer(ctx, m, server.Argv)
		checks = append(checks, check(server.Address(), "starts and offers "+strings.Join(tools, ", "), err, "Put ssg on PATH, or run ssg init --mcp=false."))
	}
	return append(checks, probeLayers(ctx, m)...)
}

func check(address, success string, err error, fix string) plan.Notice {
	if err != nil {
		return plan.Notice{Level: plan.Failure, Address: address, Text: err.Error(), Fix: fix}
	}
	return plan.Notice{Level: plan.Passed, Address: address, Text: success}
}

func probeHook(ctx context.Context, m site.Machine, hook hookProbe) error {
	protocol, _ := clients.Named(hook.client)
	workspace := cmp.Or(m.Project, m.Dirs.Home)
	env := os.Environ()
	if protocol.WorkspaceVariable != "" {
		env = append(env, protocol.WorkspaceVariable+"="+workspace)
	}
	for _, probe := range []string{engine.ProbePass, engine.ProbeDeny} {
		answer, err := output(ctx, m.Interpreter(hook.Line), cmp.Or(hook.Dir, workspace), env, protocol.ShellPayload(probe, workspace))
		switch denied := protocol.Denies(answer, 0); {
		case err != nil:
			return fmt.Errorf("%s fails: %w", hook.Line, err)
		case denied && probe == engine.ProbePass:
			return fmt.Errorf("%s denies a harmless call: %s", hook.Line, bytes.TrimSpace(answer))
		case !denied && probe == engine.ProbeDeny:
			return fmt.Errorf("%s lets a call pass that must be denied, so the guard is off", hook.Line)
		}
	}
	return nil
}

func probeServer(ctx context.Context, m site.Machine, argv []string) (tools []string, err error) {
	answer, err := output(ctx, argv, m.Project, nil, []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{}}`+"\n"))
	if err != nil {
		return nil, fmt.Errorf("the MCP server does not start: %w", err)
	}
	var reply struct {
		Result struct{ Tools []struct{ Name string } }
	}
	if err := json.Unmarshal(answer, &reply); err != nil || len(reply.Result.Tools) == 0 {
		return nil, errors.New("the MCP server lists no tools")
	}
	for _, tool := range reply.Result.Tools {
		tools = append(tools, tool.Name)
	}
	return tools, nil
}

// output runs a command to its end. Its error holds what the command said.
func output(ctx context.Context, argv []string, dir string, env []string, input []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Dir, command.Env, command.Stdin, command.Stderr, command.WaitDelay = dir, env, bytes.NewReader(input), &complaint, time.Second
	answer, err := command.Output()
	if err != nil && complaint.Len() > 0 {
		err = fmt.Errorf("%w: %s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	return answer, err
}
