// Package mcp lets a model consult ssg over the Model Context Protocol. No tool changes a rule or approves a call.
package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/server"

	"ssg/hook"
	"ssg/internal/checkpoint"
	"ssg/internal/config"
	"ssg/internal/locate"
)

const (
	// Name is what clients call the server.
	Name = "ssg-governance"

	instructions = "ssg guards your tool calls. " + checkpoint.Advice

	maxMessage = 64 << 20
)

// CheckGroups refuses a name that is no group of tools.
func CheckGroups(names []string) error {
	for _, name := range names {
		if !slices.Contains(config.MCPGroups(), name) {
			return fmt.Errorf("unknown MCP tool group %q; use %s", name, strings.Join(config.MCPGroups(), ", "))
		}
	}
	return nil
}

// Options says whom a server serves, and with what.
type Options struct {
	Client  string   // Whose tool names ssg_evaluate tries first.
	Groups  []string // Empty means core.
	Version string

	Dirs locate.Dirs
	Dir  string // Where the server was started.
	// Workspace is set where the client has named it. Otherwise each call's cwd argument, or Dir, finds the project.
	Workspace string
	// Status gives what ssg_status returns as JSON.
	Status func(project string) (any, error)
}

// Serve answers one JSON-RPC message a line until the input ends. It does not use the library's own loop, which
// drops a last line that has no line feed and puts no bound on a line's length.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	if err := CheckGroups(options.Groups); err != nil {
		return err
	}
	handler := server.NewMCPServer(Name, options.Version, server.WithToolCapabilities(false), server.WithRecovery(), server.WithInstructions(instructions))
	box := &toolbox{Options: options, gate: hook.Gate{Dirs: options.Dirs}}
	handler.AddTools(box.tools()...)

	lines, encoder := bufio.NewScanner(in), json.NewEncoder(out)
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if len(line) == 0 {
			continue
		}
		if reply := handler.HandleMessage(ctx, line); reply != nil {
			if err := encoder.Encode(reply); err != nil {
				return err
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("an MCP message is larger than the limit of %d MiB", maxMessage>>20)
	}
	return lines.Err()
}
