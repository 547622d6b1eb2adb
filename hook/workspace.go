package hook

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"ssg/hook/clients"
	"ssg/internal/locate"
)

// findWorkspace says where a hook's client was started. The payload's cwd follows the agent around, so it comes last.
func (p Process) findWorkspace(c *call, entry clients.Client) error {
	client := c.hook.client
	c.cwd = c.hook.Cwd
	c.workspace = cmp.Or(pickWorkspace(c), p.Getenv(client.WorkspaceVariable), p.Getenv(entry.WorkspaceVariable), p.Getenv("SSG_WORKSPACE"))
	if filepath.IsAbs(c.workspace) {
		return nil
	}
	own, err := os.Getwd()
	if err != nil && !filepath.IsAbs(c.cwd) {
		return fmt.Errorf("the working directory is not known: %w", err)
	}
	if filepath.Base(own) == ".agents" {
		own = filepath.Dir(own) // Antigravity starts a hook beside its hooks.json.
	}
	c.cwd = locate.From(own, c.cwd)
	switch {
	case c.workspace != "":
		c.workspace = locate.From(own, c.workspace)
	case client.StartsInWorkspace && own != "" && (hasRules(c.Dirs, own) || !hasRules(c.Dirs, c.cwd)):
		c.workspace = own
	default:
		c.workspace = c.cwd
	}
	return nil
}

func hasRules(dirs locate.Dirs, workspace string) bool {
	project := dirs.Project(workspace)
	_, err := os.Stat(locate.RulesDir(project))
	return project != "" && err == nil
}

// pickWorkspace chooses among several open folders the one that the call is about. Folders with rules of their
// own come first, so that a step into another folder does not leave them behind.
func pickWorkspace(c *call) string {
	folders := c.hook.Workspaces
	if len(folders) < 2 {
		return cmp.Or(folders...)
	}
	subject := locate.From(folders[0], c.cwd, c.Dir, inputText(c.Call, "path"))
	best, bestRank := "", -1
	for _, folder := range folders {
		rank := 0
		if hasRules(c.Dirs, folder) {
			rank += 2
		}
		if inside, err := filepath.Rel(folder, subject); err == nil && filepath.IsLocal(inside) {
			rank++
		}
		if rank > bestRank {
			best, bestRank = folder, rank
		}
	}
	return best
}
