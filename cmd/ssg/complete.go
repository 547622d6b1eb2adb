package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ssg/engine/rules"
	"ssg/hook/audit"
	"ssg/hook/clients"
	"ssg/internal/config"
	"ssg/internal/display"
	"ssg/internal/locate"
	"ssg/internal/undo"
)

// addCompletions tells the shells which values the flags and operands take. Where it says nothing, they offer files.
func addCompletions(root *cobra.Command) {
	client := oneOf(clients.Names()...)
	groups := listOf(config.MCPGroups()...)
	scope := oneOf("project", "user", "system")
	decisions := listOf("allow", "shadow", "log", "ask", "force", "block")
	directory := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	type flags = map[string]cobra.CompletionFunc
	records := flags{"client": client, "decision": decisions, "project": directory}
	values := map[string]flags{
		"init":           {"client": listOf(append(clients.Names(), "all")...), "scope": oneOf("project", "user", "plugin", "system"), "mcp-tools": groups},
		"uninstall":      {"client": listOf(clients.Names()...), "scope": oneOf("system")},
		"audit":          records,
		"blocked":        records,
		"replay":         {"from": oneOf("claude-code", "codex", "gemini"), "rules": directory, "project": directory},
		"undo":           {"since": found(changeIDs)},
		"allow":          {"revoke": found(exceptionIDs)},
		"eval":           {"rules": directory},
		"mcp-server":     {"client": client, "tools": groups},
		"hook post-eval": {"client": client},
		"hook stop":      {"client": client},
		"pack add":       {"scope": scope},
		"pack update":    {"scope": scope},
		"pack remove":    {"scope": scope},
		"pack list":      {"scope": scope},
	}
	operands := map[string]cobra.CompletionFunc{
		"hook": client, "allow": found(stopIDs), "undo": undoOperands,
		"pack add": directory, "pack update": found(packNames), "pack remove": found(packNames),
	}
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		name := strings.TrimPrefix(cmd.CommandPath(), "ssg ")
		cmd.ValidArgsFunction = operands[name]
		for flag, complete := range values[name] {
			_ = cmd.RegisterFlagCompletionFunc(flag, complete) // It fails for a flag that is gone, which the tests notice.
		}
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(root)
}

func oneOf(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}

// listOf completes the last of several values that commas separate.
func listOf(values ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		for _, value := range values {
			if !slices.Contains(strings.Split(earlier, ","), value) {
				offers = append(offers, earlier+value)
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}

// found offers what find comes up with where the user stands, in that order. What cannot be read offers nothing.
func found(find func(*cobra.Command, here) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (offers []string, _ cobra.ShellCompDirective) {
		if where, err := locateHere(); err == nil && len(args) == 0 {
			offers = find(cmd, where)
		}
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// offeredCalls is how many of the latest calls are offered.
const offeredCalls = 30

func described(id, text string) string {
	return fmt.Sprintf("%s\t%.60s", display.Line(id), display.Line(text))
}

func undoOperands(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if slices.Contains(os.Args, "--") { // Paths follow. While it completes, cobra always reports a dash.
		return nil, cobra.ShellCompDirectiveDefault
	}
	return found(changeIDs)(cmd, args, typed)
}

func changeIDs(cmd *cobra.Command, where here) (ids []string) {
	if history, err := undo.Load(cmd.Context(), checkpointsOf(where)); err == nil {
		calls, _ := history.List(cmd.Context(), undo.Request{})
		for _, call := range calls[:min(len(calls), offeredCalls)] {
			ids = append(ids, described(call.ID, call.Call))
		}
	}
	return ids
}

func stopIDs(_ *cobra.Command, where here) (ids []string) {
	stops, _ := audit.Of(where.dirs).Latest(audit.Filter{Project: where.project, Decisions: append(audit.Stopped(), rules.Ask)}, offeredCalls)
	for _, stop := range stops {
		if exceptionsOf(where).Check(stop) == nil {
			ids = append(ids, described(stop.ID, stop.Subject()))
		}
	}
	return ids
}

func exceptionIDs(_ *cobra.Command, where here) (ids []string) {
	grants, _ := exceptionsOf(where).Grants()
	for _, grant := range grants {
		ids = append(ids, described(grant.ID, grant.Subject))
	}
	saved, _ := exceptionsOf(where).Saved(where.project)
	for _, rule := range saved {
		ids = append(ids, described(rule.ID, rule.Condition))
	}
	return ids
}

// packNames offers the packs of the scope that has been typed.
func packNames(cmd *cobra.Command, where here) (names []string) {
	var declared config.Config // A faulty file still gives its other settings.
	switch config.Scope(cmd.Flag("scope").Value.String()) {
	case config.ScopeSystem:
		declared, _ = config.LoadFile(filepath.Join(locate.SystemDir(), locate.ConfigFileName))
	case config.ScopeUser:
		declared, _ = config.Load(where.dirs.Home)
	default:
		declared, _ = config.Load(where.dirs.InstallRoot(where.dir))
	}
	for _, pack := range declared.Packs {
		names = append(names, pack.Name)
	}
	return names
}
