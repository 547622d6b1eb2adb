package engine

import (
	"cmp"
	"path/filepath"
)

// Cwd is the call's directory as the rules' field of that name has it. Inside the project it counts from the root,
// so that a project's rule holds in every clone.
func (c Call) Cwd() string {
	dir := cmp.Or(c.Dir, c.Project)
	if inside, err := filepath.Rel(c.Project, dir); err == nil && c.Project != "" && filepath.IsLocal(inside) {
		dir = inside
	}
	return filepath.ToSlash(dir)
}
