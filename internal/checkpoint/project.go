package checkpoint

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"ssg/internal/locate"
	"ssg/internal/owner"
)

// Project is the part of the store that belongs to one project. Calls outside any project count as the home's.
type Project struct {
	Store
	Root string
	dir  string
}

// label says whose checkpoints a directory of the store holds.
type label struct {
	Root     Name   `json:"root"`
	Identity uint64 `json:"identity,string"`
}

func (p Project) file(name string) string { return filepath.Join(p.dir, name) }

func (p Project) label() (found label, ok bool) {
	data, err := os.ReadFile(p.file("project.json"))
	return found, err == nil && json.Unmarshal(data, &found) == nil
}

// at is the place for a root's checkpoints, whether or not it has any.
func (s Store) at(root string) Project {
	sum := sha256.Sum256([]byte(root))
	return Project{Store: s, Root: root, dir: s.path("projects", hex.EncodeToString(sum[:8]))}
}

// Project finds a project's checkpoints, also if it was renamed since. An empty root stands for no project.
func (s Store) Project(root string) Project {
	if root == "" {
		return s.at(s.Home)
	}
	project := s.at(resolve(root))
	if project.Exists() {
		return project
	}
	if self := identity(project.Root); self != 0 {
		for _, other := range s.Projects() {
			if was, _ := other.label(); was.Identity == self && identity(other.Root) != self {
				project.dir = other.dir
			}
		}
	}
	return project
}

// Nearest is Project for a user who stands in dir. Without checkpoints of its own, a directory counts as part of
// the nearest one above that has some, such as the project around a nested repository.
func (s Store) Nearest(root, dir string) Project {
	project := s.Project(root)
	for dir = resolve(dir); !project.Exists() && dir != s.Home && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if above := s.Project(dir); above.Exists() {
			return above
		}
	}
	return project
}

// Projects lists the projects that have checkpoints.
func (s Store) Projects() []Project {
	var projects []Project
	entries, _ := os.ReadDir(s.path("projects")) // No store, no projects.
	for _, entry := range entries {
		project := Project{Store: s, dir: s.path("projects", entry.Name())}
		found, _ := project.label()
		project.Root = string(found.Root)
		projects = append(projects, project)
	}
	return projects
}

// Others lists the other projects that have checkpoints.
func (p Project) Others() []Project {
	return slices.DeleteFunc(p.Projects(), func(other Project) bool { return other.dir == p.dir })
}

// Exists reports whether the project has ever had a checkpoint.
func (p Project) Exists() bool { return stampAt(p.dir) != 0 }

// settle gives the project its directory in the store, under its present name.
func (p *Project) settle(room *room) error {
	if place := p.at(p.Root).dir; p.dir != place {
		_ = os.Rename(p.dir, place) // It fails if a parallel hook was first.
		p.dir = place
	}
	now := label{Name(p.Root), identity(p.Root)}
	if was, ok := p.label(); ok && (was == now || was.Root == now.Root && now.Identity == 0) {
		return nil
	}
	data, _ := json.Marshal(now) // It has nothing that could fail.
	if err := room.take(2*blockSize+onDisk(int64(len(data))), forRecords); err != nil {
		return err
	}
	if err := owner.MkdirAll(p.dir, 0o700); err != nil {
		return err
	}
	return p.replaceFile(p.file("project.json"), data)
}

// HasTree reports whether the root is a project whose whole tree is saved.
func (p Project) HasTree() bool {
	return p.Root != p.Home && (locate.HasData(p.Root) || locate.HasGit(p.Root))
}

// Name spells a path as the log does: relative inside the project, so that it survives a rename.
func (p Project) Name(path string) Name {
	switch {
	case path == p.Root:
		return "."
	case Within(path, p.Root) && len(p.Root) > 1:
		return Name(filepath.ToSlash(path[len(p.Root)+1:]))
	}
	return Name(path)
}

// Path is the reverse of Name.
func (p Project) Path(name Name) string { return locate.From(p.Root, string(name)) }
