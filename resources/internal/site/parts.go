package site

import (
	"path/filepath"
	"slices"
	"strings"

	"ssg/engine/starter"
	"ssg/internal/client"
	"ssg/internal/config"
	"ssg/internal/locate"
	"ssg/native"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources/internal/kind"
	"ssg/resources/internal/stat"
	"ssg/resources/jsonedit"
)

// BinaryAddress is the address of the portable copy, by which the state knows who needs that.
const BinaryAddress = "shared.binary"

// Part is a resource that a site may need.
type Part struct {
	reconcile.Resource
	Role  Role
	Layer native.Layer // Of a LayerFile.
	Argv  []string     // What a Server starts, with the client's own variables expanded.
	// Unwanted marks a part that is to be absent.
	Unwanted bool
	// Shared marks a part that lives in the home and serves every project.
	Shared bool
	// Check, if set, reports what else matters once the part is present. It gets what the part's file held before.
	Check func(view *reconcile.View, before []byte)
}

// File is the one file in which the part lives, or "".
func (p Part) File() string {
	if located, ok := p.Resource.(interface{ File() string }); ok {
		return located.File()
	}
	return ""
}

// Plan plans the resource, and runs the check.
func (p Part) Plan(view *reconcile.View, present bool) (plan.Change, error) {
	if !present || p.Check == nil {
		return p.Resource.Plan(view, present)
	}
	before := view.Peek(p.File())
	change, err := p.Resource.Plan(view, true)
	if err == nil {
		p.Check(view, before)
	}
	return change, err
}

// Role says what a part is for.
type Role int

// The roles.
const (
	Support     Role = iota // What a hook needs beside itself, such as its script.
	Hook                    // It makes a client ask ssg about each call.
	Server                  // It makes a client start ssg's MCP server.
	Guidance                // Text for the model.
	Starter                 // The starter rules.
	Declaration             // The site's config.
	Binary                  // The portable copy.
	LayerFile
	Pack // The copy of a rule pack.
)

// UnwantedIf marks parts as unwanted, and returns them.
func UnwantedIf(condition bool, parts ...Part) []Part {
	for i := range parts {
		parts[i].Unwanted = parts[i].Unwanted || condition
	}
	return parts
}

// Goals hands parts to the reconciler.
func Goals(parts []Part) []reconcile.Goal {
	goals := make([]reconcile.Goal, len(parts))
	for i, p := range parts {
		goals[i] = reconcile.Goal{Resource: p, Present: !p.Unwanted}
	}
	return goals
}

// Parts lists a client's own resources.
func (s Site) Parts(c client.Client) []Part {
	var parts []Part
	switch files := s.files(c); {
	case s.System:
		return s.managedParts(c)
	case c.Name == client.Antigravity:
		return s.antigravityParts(c)
	case files.Script != "":
		parts = s.claudeScriptParts(c)
	case files.Hook != "":
		parts = s.hookParts(c)
	case files.Plugin != "":
		parts = s.pluginParts(c)
	}
	if files := s.files(c); files.MCP != "" {
		path := s.path(c, files.MCP)
		if other := s.path(c, files.OrMCP); files.OrMCP != "" && !stat.Exists(path) && stat.Exists(other) {
			path = other
		}
		parts = append(parts, s.server(c, s.Address(c.Name+".mcp"), path))
	}
	return parts
}

// Installed lists the commands with which a client checks calls here now.
func (s Site) Installed(view *reconcile.View, c client.Client) []kind.Command {
	var commands []kind.Command
	for _, part := range s.Parts(c) {
		if guard, ok := part.Resource.(kind.Guard); ok {
			commands = append(commands, guard.Installed(view)...)
		}
	}
	return commands
}

// fill makes an object of a row's fields. One whose blank has no value is left out.
func fill(fields client.Fields, blanks map[client.Blank]any) jsonedit.Object {
	object := kind.Fields(fields...)
	for i, field := range object {
		if blank, ok := field.Value.(client.Blank); ok {
			object[i].Value = blanks[blank]
		}
	}
	return slices.DeleteFunc(object, func(field jsonedit.Field) bool { return field.Value == nil })
}

// serverProgram is how an MCP entry spells ssg, and what the client makes of that. A committed entry goes through no
// shell, since none exists on every teammate's system.
func (s Site) serverProgram(c client.Client) (spelt, expanded string) {
	switch {
	case !s.IsProject():
	case s.Portable && c.Server.Home != "" && !s.IsWindows():
		return c.Server.Home + "/.sigmashake/bin/ssg", s.binary()
	case s.Portable || c.Server.Committed:
		return "ssg", "ssg"
	}
	return s.binary(), s.binary()
}

func (s Site) server(c client.Client, address, path string) Part {
	args := []string{"mcp-server", "--client=" + c.Name}
	if len(s.Config.MCPTools) > 0 {
		args = append(args, "--tools="+strings.Join(s.Config.MCPTools, ","))
	}
	program, expanded := s.serverProgram(c)
	id, file := s.entryID(address), s.shared(path, !c.Server.Loose)
	fields := fill(c.Server.Entry, map[client.Blank]any{
		client.Program: program, client.Args: args, client.Argv: append([]string{program}, args...), client.Env: kind.Fields("SSG_CLIENT", c.Name),
	})
	part := Part{Role: Server, Argv: append([]string{expanded}, args...), Unwanted: !s.WantsMCP()}
	if kind.IsTOML(path) {
		part.Resource = kind.TableEntry{ID: id, Shared: file, Table: []string{c.Server.Under, client.EntryName}, Fields: fields}
	} else {
		part.Resource = kind.ObjectEntry{ID: id, Shared: file, At: jsonedit.Path{c.Server.Under, client.EntryName}, Fields: fields}
	}
	return part
}

// StarterName is the starter's file. ssg upgrades it only while it is unedited.
const StarterName = "security.rules"

// StarterText is what that file holds, before it is stamped.
func StarterText() string {
	return "# " + kind.Marker + " Once you edit this file it is yours: ssg neither upgrades nor removes it.\n" + starter.Rules
}

// StarterPath is where the site's copy of the starter rules lies.
func (s Site) StarterPath() string { return filepath.Join(locate.RulesDir(s.Root), StarterName) }

// StarterPart is the site's copy of the starter rules.
func (s Site) StarterPart() Part {
	file := s.textFile(kind.Named(s.ownAddress("starter")), s.StarterPath(), StarterText())
	file.Editable = true
	return Part{Resource: file, Role: Starter, Check: s.warnTeammates(file.Path, hasLaterRules, "then denies every call")}
}

// DeclarationPart places a declaration in the site's config.
func (s Site) DeclarationPart(keys kind.Declaration) Part {
	keys.ID, keys.Shared = kind.Named(s.ownAddress("config"), s.packAddresses()...), s.shared(s.ConfigFile(), false)
	check := s.warnTeammates(keys.Path, hasLaterKeys, "then ignores its settings and denies each call that it would ask about")
	return Part{Resource: keys, Role: Declaration, Check: check}
}

// PackCopy places a pack in the site.
func (s Site) PackCopy(declared config.Pack) kind.Pack {
	copied := kind.Pack{
		ID: kind.Named(s.Address("pack." + declared.Name)), Dir: filepath.Join(s.PacksDir(), declared.Name),
		Declared: declared, Config: s.ConfigFile(), DataDir: s.Dirs.Data(),
	}
	if s.System {
		copied.DataDir = s.Root
	}
	return copied
}

func (s Site) packAddresses() (addresses []string) {
	for _, declared := range s.Config.Packs {
		addresses = append(addresses, s.PackCopy(declared).Address())
	}
	return addresses
}

// BinaryPart is the portable copy.
func (s Site) BinaryPart() Part {
	return Part{
		Resource: kind.Binary{ID: kind.Named(BinaryAddress), Path: s.PortableCopy(), Source: s.Binary, Asked: s.Config.Portable},
		Role:     Binary, Shared: true, Unwanted: !s.Portable && !stat.IsSame(s.Binary, s.PortableCopy()),
	}
}
