// Package site says which resources each client needs in a project or in the home. The list comes from the client's
// row; only a client with habits that a row cannot tell has a file here.
package site

import (
	"path/filepath"
	"slices"
	"strings"

	"ssg/internal/client"
	"ssg/internal/config"
	"ssg/internal/locate"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
)

// Site is one declaration and the place that it governs: a project, the home directory for the user's scopes, or the
// system's directory.
type Site struct {
	Machine
	Root   string
	Config config.Config
	// Portable means that hooks name the copy in the data directory.
	Portable bool
	// SharedBinary is the ssg that the files which all projects share name.
	SharedBinary string
	// MustCompile makes a C layer that cannot be built an error, not a warning.
	MustCompile bool
	// DriftOnly leaves out the changes that are no drift.
	DriftOnly bool
}

// IsProject tells a project from the home and the system.
func (s Site) IsProject() bool { return !s.System && s.Root != s.Dirs.Home }

// ownFile is a file or directory beside the site's config.
func (s Site) ownFile(name string) string {
	if s.System {
		return filepath.Join(s.Root, name)
	}
	return filepath.Join(s.Root, locate.DataDirName, name)
}

// ConfigFile holds the site's declaration.
func (s Site) ConfigFile() string { return s.ownFile(locate.ConfigFileName) }

// PacksDir holds the copies of its packs.
func (s Site) PacksDir() string { return s.ownFile(locate.PacksDirName) }

// Declares reports whether the site's config names a client.
func (s Site) Declares(name string) bool { return slices.Contains(s.Config.Clients, name) }

// Clients lists the rows of the declared clients.
func (s Site) Clients() []client.Client {
	return slices.DeleteFunc(slices.Clone(client.All), func(c client.Client) bool { return !s.Declares(c.Name) })
}

// WantsMCP reports whether clients get the MCP server.
func (s Site) WantsMCP() bool { return s.Config.MCP == nil || *s.Config.MCP }

// Scope names the site's scope.
func (s Site) Scope() config.Scope {
	switch {
	case s.System:
		return config.ScopeSystem
	case s.IsProject():
		return config.ScopeProject
	}
	return config.ScopeUser
}

// ScopeOf names the scope in which a client lives here.
func (s Site) ScopeOf(c client.Client) config.Scope {
	if s.Scope() == config.ScopeUser && s.Config.Scope == config.ScopePlugin && c.Name == client.Antigravity {
		return config.ScopePlugin
	}
	if c.HasOneHook() && !s.System {
		return config.ScopeUser
	}
	return s.Scope()
}

// Address names a resource of this site. The project's are the plain ones.
func (s Site) Address(name string) string {
	if s.IsProject() {
		return name
	}
	return string(s.Scope()) + "." + name
}

// ownAddress names a resource that belongs to the site itself and to no client.
func (s Site) ownAddress(name string) string {
	if s.IsProject() {
		return "project." + name
	}
	return s.Address(name)
}

// entryID is for a resource that makes a client call ssg: the binary and the rules come before it.
func (s Site) entryID(address string, needs ...string) kind.ID {
	return kind.Named(address, append(needs, BinaryAddress, s.ownAddress("starter"))...)
}

func (s Site) files(c client.Client) client.Files {
	switch {
	case s.System:
		return client.Files{Hook: filepath.Join(c.Managed.Dir(s.OS), c.Managed.Hook)}
	case s.IsProject():
		return c.Project
	}
	return c.User
}

// path finds a file of a client's row. For the user's scope, a project's file is that of the project at hand.
func (s Site) path(c client.Client, name string) string {
	switch {
	case strings.HasPrefix(name, "~/"):
		return s.Dirs.UserFile(c, name)
	case s.System && name == s.files(c).Hook:
		return name
	case s.IsProject():
		return filepath.Join(s.Root, name)
	}
	return filepath.Join(s.Project, name)
}

// shared describes a config of the site. A new one in the home is private: users add API keys to it.
func (s Site) shared(path string, strict bool) kind.Shared {
	if s.Scope() != config.ScopeUser {
		return kind.Shared{Path: path, Mode: 0o644, Strict: strict}
	}
	return kind.Shared{Path: path, Mode: 0o600, Strict: strict}
}

func (s Site) textFile(id kind.ID, path, text string) kind.TextFile {
	return kind.TextFile{ID: id, Path: path, DataDir: s.Dirs.Data(), Text: func(*reconcile.View) ([]byte, error) { return []byte(text), nil }}
}
