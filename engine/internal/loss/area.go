package loss

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The values of the area field.
const (
	Project      = "project"
	Worktree     = "worktree"      // Inside another worktree of the project's repository.
	WorktreeRoot = "worktree-root" // Such a worktree itself.
	Checkout     = "checkout"      // Inside any other git checkout.
	Cache        = "cache"
)

// Areas lists the values of the area field.
func Areas() []string { return []string{Project, Worktree, WorktreeRoot, Checkout, Cache} }

// caches hold only what their programs download or build again. Of a directory that ends in a slash, only what is in it counts.
const caches = `~/.cache/ ~/Library/Caches/ ~/Library/Developer/Xcode/DerivedData /var/cache/ /var/lib/apt/lists
	~/.npm/_cacache ~/.npm/_npx ~/.npm/_logs ~/.npm/_libvips ~/.node-gyp ~/.pnpm-store ~/.local/share/pnpm/store ~/Library/pnpm/store
	~/.yarn/cache ~/.yarn/berry/cache ~/.bun/install/cache ~/go/pkg/mod ~/.cargo/registry ~/.cargo/git ~/.gradle/caches ~/.gradle/daemon
	~/.m2/repository ~/.ivy2/cache ~/.nuget/packages ~/.composer/cache ~/.pub-cache ~/.cocoapods/repos ~/.ccache ~/.terraform.d/plugin-cache
	~/AppData/Local/npm-cache ~/AppData/Local/pip/cache ~/AppData/Local/Yarn/Cache ~/AppData/Local/go-build ~/AppData/Local/ms-playwright`

// Area says whose a path is, beyond its place. It is "" for none of the areas.
func (s *Survey) Area(name string) string {
	if _, inside := s.layout.System.Within(s.layout.Project, name); inside {
		return Project
	}
	repo, rel, ok := s.repoOf(name)
	own, _, _ := s.repoOf(s.layout.Project)
	root := filepath.ToSlash(repo.Root)
	// A repository of dotfiles, or of /etc, does not make all that lies there a checkout.
	_, holdsHome := s.layout.System.Within(root, s.layout.Home)
	_, holdsProject := s.layout.System.Within(name, s.layout.Project)
	ok = ok && !holdsHome && root != "/etc" && root != s.layout.Home+"/.config" && !holdsProject
	switch {
	case ok && s.layout.Project != "" && repo.Common == own.Common && repo.Dir != own.Dir && rel == ".":
		return WorktreeRoot
	case ok && s.layout.Project != "" && repo.Common == own.Common && repo.Dir != own.Dir:
		return Worktree
	case s.IsCache(name):
		return Cache
	case ok:
		return Checkout
	}
	return ""
}

// IsCache reports whether a path lies in a well-known cache.
func (s *Survey) IsCache(name string) bool {
	system := s.layout.System
	_, holdsProject := system.Within(name, s.layout.Project)
	_, inProject := system.Within(s.layout.Project, name)
	inCache := !holdsProject && !inProject && slices.ContainsFunc(strings.Fields(caches), func(dir string) bool {
		rel, inside := system.Within(path.Clean(strings.Replace(dir, "~", s.layout.Home, 1)), name)
		return inside && (rel != "." || !strings.HasSuffix(dir, "/"))
	})
	if !inCache {
		return false
	}
	repo, _, inGit := s.repoOf(name)
	own, _, _ := s.repoOf(s.layout.Project)
	return !inGit || repo.Common != own.Common || repo.Dir == own.Dir // Some tools keep the project's worktrees there.
}

// SameInWorktree reports whether two paths name one file in two worktrees of the project's repository.
func (s *Survey) SameInWorktree(a, b string) bool {
	own, _, inGit := s.repoOf(s.layout.Project)
	first, firstName, _ := s.repoOf(a)
	second, secondName, _ := s.repoOf(b)
	return inGit && first.Common == own.Common && second.Common == own.Common && first.Dir != second.Dir && firstName == secondName
}
