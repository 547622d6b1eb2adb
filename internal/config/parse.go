package config

import (
	"bytes"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tailscale/hujson"

	"ssg/internal/version"
)

const (
	maxSize = 64 << 10 // Small enough that no nesting can overflow the parser's stack.
	// The hook gives up at 20 s, and needs a moment to answer after the wait.
	maxAskWaitSeconds = 19
	maxMiB            = 1 << 20
	maxDays           = 36500
)

// Parse reads JSON with comments. Its error is an *Error. A faulty setting is left out, and the others are returned.
func Parse(data []byte) (Config, error) {
	if len(data) > maxSize {
		return Config{}, unreadable("larger than the limit of 64 KiB")
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return Config{}, unreadable("looks like UTF-16; save it as UTF-8")
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if len(bytes.TrimSpace(data)) == 0 {
		return Config{}, nil
	}
	root, err := hujson.Parse(append(slices.Clip(data), '\n')) // A last comment needs a line end.
	if err != nil {
		return Config{}, unreadable(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	file := &document{text: data}
	top := value{file: file, json: root}
	if kind := root.Value.Kind(); kind != '{' && kind != 'n' {
		return Config{}, unreadable(fmt.Sprintf("line %d: the top level must be an object, not %s", top.line(), top.kind()))
	}
	config := readConfig(top)

	result := &Error{Faults: file.faults}
	if config.Version > Version {
		result = unreadable(fmt.Sprintf("format version %d is newer than this ssg reads; upgrade ssg", config.Version))
		config, result.Newer = Config{MinVersion: config.MinVersion}, true
	}
	if !version.AtLeast(version.Release, config.MinVersion) {
		message := fmt.Sprintf("needs ssg %s or later, and this is %s; upgrade ssg", config.MinVersion, version.Release)
		result.Faults = slices.Insert(result.Faults, 0, Fault{Key: "min_version", Message: message})
		result.TooOld = true
	}
	if len(result.Faults) == 0 {
		return config, nil
	}
	return config, result
}

func readConfig(top value) (c Config) {
	top.fields([]field{
		{"version", func(v value) { c.Version = orZero(v.number(0, math.MaxInt32)) }},
		{"min_version", func(v value) { c.MinVersion = v.checked(checkVersion) }},
		{"clients", func(v value) { c.Clients = v.texts(nil) }},
		{"scope", func(v value) {
			c.Scope = Scope(v.option(string(ScopeProject), string(ScopeUser), string(ScopePlugin), string(ScopeSystem)))
		}},
		{"portable", func(v value) { c.Portable = orZero(v.flag()) }},
		{"mcp", func(v value) { c.MCP = v.flag() }},
		{"mcp_tools", func(v value) { c.MCPTools = v.texts(oneOf(MCPGroups()...)) }},
		{"turn_gate", func(v value) { c.TurnGate = orZero(v.flag()) }},
		{"layers", func(v value) { c.Layers = orZero(v.flag()) }},
		{"starter", func(v value) { c.Starter = v.flag() }},
		{"rules", func(v value) { c.Rules = readRules(v) }},
		{"observe", func(v value) { c.Observe = orZero(v.flag()) }},
		{"packs", func(v value) { c.Packs = readPacks(v) }},
		{"circuit_breaker", func(v value) { c.CircuitBreaker = v.option(BreakerAsk, BreakerOff, BreakerAllow) }},
		{"unanswered_ask", func(v value) { c.UnansweredAsk = v.option(UnansweredPrompt, UnansweredDeny) }},
		{"ask_wait_seconds", func(v value) { c.AskWaitSeconds = v.number(0, maxAskWaitSeconds) }},
		{"audit_max_mib", func(v value) { c.AuditMaxMiB = orZero(v.number(1, maxMiB)) }},
		{"audit_max_days", func(v value) { c.AuditMaxDays = orZero(v.number(1, maxDays)) }},
		{"undo", func(v value) { c.Undo = v.flag() }},
		{"undo_max_mib", func(v value) { c.UndoMaxMiB = orZero(v.number(1, maxMiB)) }},
		{"undo_max_days", func(v value) { c.UndoMaxDays = orZero(v.number(1, maxDays)) }},
		{"undo_max_file_mib", func(v value) { c.UndoMaxFileMiB = orZero(v.number(1, maxMiB)) }},
		{"undo_exclude", func(v value) { c.UndoExclude = v.texts(checkGlob) }},
	})
	return c
}

func readRules(object value) map[string]string {
	settings := map[string]string{}
	for _, member := range object.members() {
		if setting := member.checked(oneOf(RuleOff, RuleLog, RuleAsk, RuleDeny)); setting != "" {
			settings[member.name] = setting
		}
	}
	return settings
}

// readPacks keeps a faulty pack that has a usable name, so that its rules do not drop out over a slip.
func readPacks(list value) (packs []Pack) {
	for _, element := range list.elements("a list of packs") {
		var pack Pack
		before := len(list.file.faults)
		element.fields([]field{
			{"name", func(v value) { pack.Name = v.checked(checkPackName) }},
			{"source", func(v value) { pack.Source = v.checked(nil) }},
			{"ref", func(v value) { pack.Ref = v.checked(nil) }},
			{"path", func(v value) { pack.Path = v.checked(checkPackPath) }},
			{"commit", func(v value) { pack.Commit = v.checked(nil) }},
			{"digest", func(v value) { pack.Digest = v.checked(nil) }},
			{"files", func(v value) { pack.Files = orZero(v.number(0, math.MaxInt32)) }},
		})
		if (pack.Name == "" || pack.Source == "") && len(list.file.faults) == before {
			element.fault(`a pack needs a "name" and a "source"`)
		}
		if slices.ContainsFunc(packs, func(other Pack) bool { return strings.EqualFold(other.Name, pack.Name) }) {
			element.fault("the pack %q is declared twice", pack.Name)
		} else if pack.Name != "" {
			packs = append(packs, pack)
		}
	}
	return packs
}

// CheckPackName fails unless name is one path element that means the same on every system, and no option.
func CheckPackName(name string) error {
	if advice := checkPackName(name); advice != "" {
		return fmt.Errorf("%q: %s", name, advice)
	}
	return nil
}

// A check returns advice on a text that it refuses, and else nothing.
type check func(text string) (advice string)

func checkPackName(name string) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	if name == "" || len(name) > 100 || strings.Trim(name, letters+".-") != "" || strings.Trim(name, ".-") != name || !filepath.IsLocal(name) {
		return "that cannot name a pack; use up to 100 letters, digits and _, with any . or - between them"
	}
	return ""
}

func checkPackPath(path string) string {
	if path != "" && !filepath.IsLocal(path) {
		return "name a folder inside the source"
	}
	return ""
}

func checkVersion(text string) string {
	if !version.Valid(text) {
		return "use a version such as 1.4.2"
	}
	return ""
}

func checkGlob(text string) string {
	if text == "" || !doublestar.ValidatePattern(text) {
		return "that is not a valid glob"
	}
	return ""
}

func oneOf(allowed ...string) check {
	return func(text string) string {
		if slices.Contains(allowed, text) {
			return ""
		}
		return "use one of " + strings.Join(allowed, ", ")
	}
}

func orZero[T any](set *T) (value T) {
	if set != nil {
		value = *set
	}
	return value
}
