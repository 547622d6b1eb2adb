package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Each linked package starts up before every tool call. Before you add a module here, look at what it costs with
// GODEBUG=inittrace=1 ssg --version.
func TestLinkedModules(t *testing.T) {
	everywhere := strings.Fields(`
		github.com/aymanbagabas/go-udiff
		github.com/bmatcuk/doublestar/v4
		github.com/dlclark/regexp2
		github.com/gofrs/flock
		github.com/google/jsonschema-go
		github.com/google/uuid
		github.com/hashicorp/errwrap
		github.com/hashicorp/go-multierror
		github.com/klauspost/compress
		github.com/mark3labs/mcp-go
		github.com/pelletier/go-toml/v2
		github.com/spf13/cast
		github.com/spf13/cobra
		github.com/spf13/pflag
		github.com/tailscale/hujson
		github.com/yosida95/uritemplate/v3
		golang.org/x/sys
		golang.org/x/term
		golang.org/x/text
		mvdan.cc/sh/v3
		ssg`)
	for system, own := range map[string]string{
		"linux":   "github.com/google/renameio/v2",
		"darwin":  "github.com/google/renameio/v2",
		"windows": "github.com/inconshreveable/mousetrap",
	} {
		list := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", ".")
		list.Env = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0")
		output, err := list.Output()
		if err != nil {
			t.Fatalf("%s: %v", list, err)
		}
		got := slices.Compact(slices.Sorted(strings.FieldsSeq(string(output))))
		if want := slices.Sorted(slices.Values(append(everywhere, own))); !slices.Equal(got, want) {
			t.Errorf("the %s build links\n%q, want\n%q", system, got, want)
		}
	}
}
