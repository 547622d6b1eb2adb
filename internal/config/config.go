// Package config reads config.json: the declaration of governed clients, and the gate's options.
package config

import (
	"cmp"
	"slices"
	"time"
)

// Version is the format version that this build reads and writes.
const Version = 1

// Scope says whose files an install edits.
type Scope string

// The scopes.
const (
	ScopeProject Scope = "project"
	ScopeUser    Scope = "user"
	ScopePlugin  Scope = "plugin"
	ScopeSystem  Scope = "system"
)

// Values of circuit_breaker.
const (
	BreakerOff   = "off"
	BreakerAsk   = "ask"
	BreakerAllow = "allow"
)

// Values of unanswered_ask.
const (
	UnansweredPrompt = "prompt"
	UnansweredDeny   = "deny"
)

// Values of mcp_tools.
const (
	MCPCore  = "core"
	MCPRules = "rules"
	MCPAudit = "audit"
	MCPAll   = "all"
)

// What the rules setting can make of a rule.
const (
	RuleOff  = "off"
	RuleLog  = "log"
	RuleAsk  = "ask"
	RuleDeny = "deny"
)

// MCPGroups lists the values of mcp_tools.
func MCPGroups() []string { return []string{MCPCore, MCPRules, MCPAudit, MCPAll} }

// Config is one config.json as written. A zero field was not set.
type Config struct {
	Version    int    `json:"version"`
	MinVersion string `json:"min_version,omitempty"`

	Clients  []string `json:"clients,omitempty"`
	Scope    Scope    `json:"scope,omitempty"`
	Portable bool     `json:"portable,omitempty"`
	MCP      *bool    `json:"mcp,omitempty"`
	MCPTools []string `json:"mcp_tools,omitempty"`
	TurnGate bool     `json:"turn_gate,omitempty"`
	Layers   bool     `json:"layers,omitempty"`

	Starter *bool             `json:"starter,omitempty"`
	Rules   map[string]string `json:"rules,omitempty"`
	Observe bool              `json:"observe,omitempty"`
	Packs   []Pack            `json:"packs,omitempty"`

	CircuitBreaker string `json:"circuit_breaker,omitempty"`
	UnansweredAsk  string `json:"unanswered_ask,omitempty"`
	AskWaitSeconds *int   `json:"ask_wait_seconds,omitempty"`
	AuditMaxMiB    int    `json:"audit_max_mib,omitempty"`
	AuditMaxDays   int    `json:"audit_max_days,omitempty"`

	Undo           *bool    `json:"undo,omitempty"`
	UndoMaxMiB     int      `json:"undo_max_mib,omitempty"`
	UndoMaxDays    int      `json:"undo_max_days,omitempty"`
	UndoMaxFileMiB int      `json:"undo_max_file_mib,omitempty"`
	UndoExclude    []string `json:"undo_exclude,omitempty"`
}

// WantsStarter reports whether the built-in starter may apply. Only the user's config has a say.
func (c Config) WantsStarter() bool { return c.Starter == nil || *c.Starter }

// Pack declares a pinned set of rules. Its name has passed CheckPackName.
type Pack struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	Ref    string `json:"ref,omitempty"`
	Path   string `json:"path,omitempty"`
	Commit string `json:"commit,omitempty"`
	Digest string `json:"digest,omitempty"`
	Files  int    `json:"files,omitempty"` // How many its copy has.
}

// Gate holds the options in force for a call, with the defaults filled in.
type Gate struct {
	CircuitBreaker string
	UnansweredAsk  string
	AskWait        time.Duration
	AuditMaxBytes  int64
	AuditMaxAge    time.Duration
}

// Effective combines the two configs. The project's can tighten the user's and never loosen it, so it has no
// say in how long the audit log is kept.
func Effective(user, project Config) Gate {
	gate := Gate{
		CircuitBreaker: cmp.Or(user.CircuitBreaker, BreakerAsk),
		UnansweredAsk:  cmp.Or(user.UnansweredAsk, UnansweredPrompt),
		AskWait:        15 * time.Second,
		AuditMaxBytes:  int64(cmp.Or(user.AuditMaxMiB, 512)) << 20,
		AuditMaxAge:    time.Duration(cmp.Or(user.AuditMaxDays, 90)) * 24 * time.Hour,
	}
	if seconds := cmp.Or(user.AskWaitSeconds, project.AskWaitSeconds); seconds != nil {
		gate.AskWait = time.Duration(*seconds) * time.Second
	}
	if project.CircuitBreaker == BreakerOff || project.CircuitBreaker == BreakerAsk && gate.CircuitBreaker == BreakerAllow {
		gate.CircuitBreaker = project.CircuitBreaker
	}
	if project.UnansweredAsk == UnansweredDeny {
		gate.UnansweredAsk = UnansweredDeny
	}
	return gate
}

// Undo holds the options in force for checkpoints, with the defaults filled in.
type Undo struct {
	Enabled      bool
	MaxBytes     int64
	MaxAge       time.Duration
	MaxFileBytes int64
	Exclude      []string
}

// EffectiveUndo combines the two configs. All projects share one store, so a project may only exclude.
func EffectiveUndo(user, project Config) Undo {
	return Undo{
		Enabled:      user.Undo == nil || *user.Undo,
		MaxBytes:     int64(cmp.Or(user.UndoMaxMiB, 2048)) << 20,
		MaxAge:       time.Duration(cmp.Or(user.UndoMaxDays, 7)) * 24 * time.Hour,
		MaxFileBytes: int64(cmp.Or(user.UndoMaxFileMiB, 100)) << 20,
		Exclude:      slices.Concat(user.UndoExclude, project.UndoExclude),
	}
}
