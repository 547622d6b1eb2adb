package site

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ssg/internal/client"
	"ssg/internal/locate"
	"ssg/reconcile"
	"ssg/resources/internal/stat"
)

// scratchSites gives a project's site and the user's.
func scratchSites(t *testing.T) []Site {
	home := t.TempDir()
	dirs, err := locate.FromEnv(func(name string) string { return map[string]string{"HOME": home, "USERPROFILE": home}[name] })
	if err != nil {
		t.Fatal(err)
	}
	m := Machine{OS: "linux", Dirs: dirs, Project: t.TempDir(), Binary: "/bin/ssg"}
	return []Site{{Machine: m, Root: m.Project}, {Machine: m, Root: home}}
}

func TestEveryPlannedFileIsGuarded(t *testing.T) {
	for _, s := range scratchSites(t) {
		for _, c := range client.All {
			for _, part := range s.Parts(c) {
				if part.File() == "" || stat.IsBelow(part.File(), filepath.Join(s.Root, locate.DataDirName)) {
					continue
				}
				if !slices.ContainsFunc(client.GuardedPaths(), func(g client.Guarded) bool {
					return part.File() == s.path(c, g.Path) || g.Whole && stat.IsBelow(part.File(), s.path(c, g.Path))
				}) {
					t.Errorf("an agent could write %s, of %s", part.File(), part.Address())
				}
			}
		}
	}
}

func TestARowIsEnoughToInstallAClient(t *testing.T) {
	row := client.Client{
		Name:    "new",
		Project: client.Files{Hook: ".new/hooks.json", MCP: ".new/mcp.json"},
		User:    client.Files{Hook: "~/.new/hooks.json", MCP: "~/.new/mcp.json"},
		Hook:    client.Hook{FailsOpen: true, Events: []client.Event{{Name: "beforeTool", Handler: client.Fields{"command", client.Command}}}},
		Server:  client.Server{Under: "servers", Entry: client.Fields{"run", client.Argv}},
	}
	for _, s := range scratchSites(t) {
		planned, err := s.Reconciler().Plan(func(*reconcile.View) (goals []reconcile.Goal, _ error) {
			for _, part := range s.Parts(row) {
				goals = append(goals, reconcile.Goal{Resource: part.Resource, Present: true})
			}
			return goals, nil
		})
		if err != nil || len(planned.Pending()) != 2 {
			t.Fatalf("planned %+v, %v", planned, err)
		}
		hook, server := planned.Changes[0], planned.Changes[1]
		if hook.Path != filepath.Join(s.Root, ".new", "hooks.json") || server.Path != filepath.Join(s.Root, ".new", "mcp.json") ||
			!strings.Contains(server.After, `"run": ["/bin/ssg", "mcp-server", "--client=new"]`) {
			t.Errorf("planned %+v", planned.Changes)
		}
		if line := s.hookEntry(row).Events[0].Handler[0].Value; line != "'/bin/ssg' hook new || exit 2" {
			t.Errorf("the hook runs %s", line)
		}
	}
}
