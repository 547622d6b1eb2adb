package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"ssg/engine"
	"ssg/hook/clients"
	"ssg/internal/locate"
)

const maxInput = 64 << 20

// Process is one run of ssg eval or ssg hook: it reads one payload and gives one answer, whatever goes wrong.
type Process struct {
	Stdin  io.Reader
	Getenv func(string) string
}

// Eval decides the request on standard input. Its defaults come from options and the environment.
// A trial, which is one with Explain or RulesDir, is not recorded.
func (p Process) Eval(ctx context.Context, options Request) engine.Decision {
	ctx, cancel := withDeadline(ctx)
	defer cancel()
	dirs, dirsErr := locate.FromEnv(p.Getenv)
	gate := &Gate{Dirs: dirs}
	trial := options.Explain || options.RulesDir != ""
	return gate.decide(ctx, gate.requestCall(trial), func(ctx context.Context, c *call) error {
		data, err := p.read()
		if err != nil {
			return err
		}
		request, err := parseRequest(data)
		if err = cmp.Or(err, p.complete(&request, options)); err == nil && len(request.Env) == 0 {
			err = dirsErr
		}
		// A shell script has no sockets, so this process asks for it. The other layers come here after the daemon has failed them.
		c.useDaemon = request.Layer == "shell" && len(data) < largeCallBytes
		if request.Layer != "" {
			c.supervisor = p.Getenv("SSG_SOCKET")
		}
		return cmp.Or(err, request.decode(ctx, c))
	}).told()
}

// complete adds to a request what the flags, the environment and the working directory say.
func (p Process) complete(request *Request, options Request) (err error) {
	request.Client = cmp.Or(request.Client, p.Getenv("SSG_CLIENT"))
	if _, known := clients.Named(request.Client); !known && request.Client != "" {
		return UnknownClient(request.Client)
	}
	request.Explain = options.Explain
	if options.RulesDir != "" {
		if request.RulesDir, err = filepath.Abs(options.RulesDir); err != nil {
			return err
		}
	}
	request.Workspace = cmp.Or(request.Workspace, p.Getenv("CLAUDE_PROJECT_DIR"), p.Getenv("SSG_WORKSPACE"))
	if request.Layer != "" && filepath.IsAbs(request.Workspace) {
		return nil // A program may run in a directory that was deleted.
	}
	request.Cwd, err = filepath.Abs(request.Cwd)
	if request.Workspace != "" {
		request.Workspace = locate.From(request.Cwd, request.Workspace)
	}
	return err
}

// UnknownClient is the error for a name that no client has.
func UnknownClient(name string) error {
	return fmt.Errorf("unknown client %q; use one of %s", name, strings.Join(clients.Names(), ", "))
}

func (p Process) read() ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(p.Stdin, maxInput+1))
	if len(data) > maxInput {
		p.Drain()
		return nil, errors.New("the input is larger than the limit of 64 MiB")
	}
	return data, err
}

// Drain reads the rest of the input for a moment. A client that cannot finish writing may take that for a
// crashed hook, and run the tool.
func (p Process) Drain() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = within(ctx, func() error { _, err := io.Copy(io.Discard, p.Stdin); return err })
}
