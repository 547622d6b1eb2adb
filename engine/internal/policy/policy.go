// Package policy loads all that is in force in a project as one value, and judges actions by it.
package policy

import (
	"crypto/sha256"
	_ "embed" // For the self-protection rules.
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ssg/engine/catalog"
	"ssg/engine/rules"
	"ssg/internal/config"
	"ssg/internal/locate"
)

// The names of files that have a meaning of their own.
const (
	BuiltIn       = "built-in"
	StarterFile   = "security.rules"
	ApprovalsFile = "approvals.rules"
	AllowedFile   = "allowed.rules"

	RulesSuffix   = ".rules"
	CatalogSuffix = ".json"
)

// indexFrom is the number of rules from which an index is quicker than trying each.
const indexFrom = 100

// SelfRules is the text of the self-protection level.
//
//go:embed self.rules
var SelfRules string

// LevelName says whose rules a level holds.
type LevelName string

// The levels, in the order in which they are shown.
const (
	System         LevelName = "system"
	User           LevelName = "user"
	Project        LevelName = "project"
	SelfProtection LevelName = "self-protection"
)

// Policy is the levels in force. Calls share it, so nothing in it may be changed.
type Policy struct {
	Levels []*Level
	Digest string // The same for the same rules, catalogs and settings, wherever they lie.
}

// Level is the rules of one owner. It is decided apart from the others.
type Level struct {
	Name   LevelName
	Dir    string        // The directory of its config.json. Empty for built-in and draft rules.
	Config config.Config // As far as it could be read.
	Files  []File
	Faults []Fault // What keeps rules from loading.
	// ConfigFaults say what was left out of Config. They stop no call.
	ConfigFaults []config.Fault

	// Rules are the enabled ones, in the order in which they are tried, as the rules setting has made them.
	Rules     []*rules.Rule
	Approvals []*rules.Rule // Saved answers to this level's asks.
	Off       []*rules.Rule // Switched off by the rules setting.

	catalogs     []*file[lazyCatalog]
	catalogFault []Fault
	index        *rules.Index // Of Rules; nil for a level that is short or has served only one call.
}

// File is one rule file.
type File struct {
	Name  string
	Rules []rules.Rule
	sum   [sha256.Size]byte
}

// Fault is a file or directory that cannot be used.
type Fault struct {
	Path string
	Err  error
}

// lazyCatalog is parsed only for a call of a tool that no client knows.
type lazyCatalog struct {
	path  string
	parse func() (catalog.Catalog, error)
}

// Err is the first fault. With one, no call can be judged.
func (p *Policy) Err() error {
	for _, level := range p.Levels {
		if len(level.Faults) > 0 {
			return level.Faults[0].Err
		}
	}
	return nil
}

// Level finds a level by its name. One that is not there has no rules.
func (p *Policy) Level(name LevelName) *Level {
	if i := slices.IndexFunc(p.Levels, func(l *Level) bool { return l.Name == name }); i >= 0 {
		return p.Levels[i]
	}
	return &Level{Name: name}
}

// Has reports whether a rule in force fits.
func (p *Policy) Has(fits func(*rules.Rule) bool) bool {
	return slices.ContainsFunc(p.Levels, func(l *Level) bool { return slices.ContainsFunc(l.Rules, fits) })
}

// Only returns the policy with just the rules that keep picks.
func (p *Policy) Only(keep func(*rules.Rule) bool) *Policy {
	return p.with(func(l *Level) {
		l.Rules, l.index = slices.DeleteFunc(slices.Clone(l.Rules), func(rule *rules.Rule) bool { return !keep(rule) }), nil
	})
}

// Enforced returns the policy as it would be if no level only observed.
func (p *Policy) Enforced() *Policy { return p.with(func(l *Level) { l.Config.Observe = false }) }

// Indexed returns the policy prepared for many calls.
func (p *Policy) Indexed() *Policy {
	return p.with(func(l *Level) {
		if len(l.Rules) >= indexFrom {
			l.index = rules.NewIndex(l.Rules)
		}
	})
}

func (p *Policy) with(change func(*Level)) *Policy {
	changed := &Policy{Digest: p.Digest}
	for _, level := range p.Levels {
		own := *level
		change(&own)
		changed.Levels = append(changed.Levels, &own)
	}
	return changed
}

// Written yields the level's rules as its files have them.
func (l *Level) Written() iter.Seq2[File, *rules.Rule] {
	return func(yield func(File, *rules.Rule) bool) {
		for _, f := range l.Files {
			for i := range f.Rules {
				if !yield(f, &f.Rules[i]) {
					return
				}
			}
		}
	}
}

// PackOf names the pack that a file of this level belongs to, if any.
func (l *Level) PackOf(file string) string {
	inside, ok := strings.CutPrefix(file, filepath.Join(l.Dir, locate.PacksDirName)+string(filepath.Separator))
	if pack, _, _ := strings.Cut(inside, string(filepath.Separator)); ok && l.Dir != "" {
		return pack
	}
	return ""
}

// Catalogs parses the level's tool catalogs.
func (l *Level) Catalogs() (catalogs []catalog.Catalog, faults []Fault) {
	faults = slices.Clone(l.catalogFault)
	for _, f := range l.catalogs {
		if parsed, err := f.parsed.parse(); err != nil {
			faults = append(faults, Fault{f.parsed.path, err})
		} else {
			catalogs = append(catalogs, parsed)
		}
	}
	return catalogs, faults
}

// order sorts the written rules by priority, then by file and position, and applies the rules setting.
func (l *Level) order() {
	byPriority := map[int][]*rules.Rule{}
	for f, rule := range l.Written() {
		setting := l.Config.Rules[rule.ID]
		switch {
		case !rule.Enabled:
		case setting == config.RuleOff:
			l.Off = append(l.Off, rule)
		case f.Name == ApprovalsFile && rule.Verdict == rules.Allow:
			l.Approvals = append(l.Approvals, rule)
		default:
			byPriority[rule.Priority] = append(byPriority[rule.Priority], asSet(rule, setting))
		}
	}
	for _, priority := range slices.Backward(slices.Sorted(maps.Keys(byPriority))) {
		l.Rules = append(l.Rules, byPriority[priority]...)
	}
}

func asSet(rule *rules.Rule, setting string) *rules.Rule {
	if setting == "" {
		return rule
	}
	changed := *rule
	changed.Written = rule.Verdict
	changed.Verdict = map[string]rules.Verdict{config.RuleLog: rules.Log, config.RuleAsk: rules.Ask, config.RuleDeny: rules.Block}[setting]
	return &changed
}

func digestOf(levels []*Level) string {
	var text []byte
	for _, l := range levels {
		text = fmt.Appendln(text, l.Name, l.Config.Observe, l.Config.WantsStarter(), l.Config.Rules, len(l.Files))
		for _, f := range l.Files {
			text = append(append(append(text, f.Name...), 0), f.sum[:]...)
		}
		for _, f := range l.catalogs {
			text = append(text, f.sum[:]...)
		}
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

func builtIn(text string) func() File {
	return sync.OnceValue(func() File {
		parsed, err := rules.Parse(BuiltIn, []byte(text))
		if err != nil {
			panic(errors.Join(errors.New("the built-in rules are broken"), err)) // A test parses them.
		}
		return File{Name: BuiltIn, Rules: parsed, sum: sha256.Sum256([]byte(text))}
	})
}
