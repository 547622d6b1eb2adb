package main

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ssg/hook/clients"
	"ssg/internal/config"
	"ssg/internal/locate"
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
		"hook": client, "allow": cobra.NoFileCompletions, "pack add": directory, "pack update": packNames, "pack remove": packNames,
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

// packNames offers the packs of the scope that has been typed.
func packNames(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	where, err := locateHere()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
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
	return names, cobra.ShellCompDirectiveNoFileComp
}
