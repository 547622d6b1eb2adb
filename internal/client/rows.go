package client

// The names of the clients that have code of their own in the installer.
const (
	Antigravity = "antigravity"
	ClaudeCode  = "claude-code"
	Codex       = "codex"
	Copilot     = "copilot"
	Cursor      = "cursor"
)

// Forms that several clients share. The gate answers within 20 s, so a timeout of 30 s never cuts it off.
// With the blank Timeout, the hook is told of a longer one, and can wait for a person.
var (
	usualHandler = Fields{"type", "command", "command", Command, "timeout", 30}
	guardHandler = Fields{"type", "command", "command", Command, "timeout", Timeout}
	usualServer  = Fields{"command", Program, "args", Args, "env", Env}
	usualEvents  = []Event{
		{Name: "PreToolUse", Handler: guardHandler},
		{Name: "PostToolUse", Phase: After, Handler: usualHandler},
		{Name: "PostToolUseFailure", Phase: After, Handler: usualHandler},
	}
	disableAllHooks = []Switch{{[]any{"disableAllHooks"}, true, `"disableAllHooks": true`}}
	geminiSwitches  = []Switch{
		{[]any{"hooksConfig", "enabled"}, false, "hooksConfig.enabled is false, which"},
		{[]any{"hooksConfig", "disabled"}, EntryName, "hooksConfig.disabled"},
	}
)

// All lists the rows, in the order in which they are shown.
var All = []Client{
	{
		Name: Antigravity, Title: "Antigravity", Asks: true, Rewrites: true, Layers: AllLayers,
		Programs: []string{"agy", "antigravity"},
		Signs:    []string{".agents/hooks.json", ".agents/rules", ".gemini/config", ".gemini/antigravity", ".gemini/antigravity-cli", ".gemini/antigravity-ide"},
		Project: Files{
			Hook: ".agents/hooks.json", Rules: ".agents/rules/ssg-governance.md",
			Others: []string{".agents/mcp_config.json", ".agents/plugins/ssg-governance/"},
		},
		User: Files{
			Hook: "~/.gemini/config/hooks.json", Rules: "~/.gemini/config/rules/ssg-governance.md", MCP: "~/.gemini/config/mcp_config.json",
			Others: []string{"~/.gemini/config/plugins/ssg-governance/"},
		},
		Hook: Hook{Named: true, Events: []Event{
			{Name: "PreToolUse", Handler: guardHandler},
			{Name: "PostToolUse", Phase: After, Handler: usualHandler},
			{Name: "Stop", Phase: Stop, Handler: usualHandler, Bare: true},
		}},
		Server: Server{Under: "mcpServers", Entry: usualServer, Loose: true},
	},
	{
		Name: ClaudeCode, Title: "Claude Code", Asks: true, Rewrites: true, Breaker: true, RootOnly: true,
		Programs: []string{"claude"}, Signs: []string{".claude", "CLAUDE.md"},
		WorkspaceVariable: "CLAUDE_PROJECT_DIR",
		Dir:               Dir{Variable: "CLAUDE_CONFIG_DIR", Default: "~/.claude", Beside: ".claude.json"},
		Project: Files{
			Hook: ".claude/settings.json", Script: ".claude/hooks/ssg-check.sh", MCP: ".mcp.json",
			Switches: []string{".claude/settings.local.json", ".claude/settings.json"},
		},
		User: Files{
			Hook: "~/.claude/settings.json", MCP: "~/.claude.json", Switches: []string{"~/.claude/settings.json"},
			Others: []string{"~/.claude/.claude.json"},
		},
		// Its binary may be named after its version.
		Rewritten: []string{"~/.claude.json", "~/.claude/.claude.json"}, Writers: []string{"claude*", "node", "?.*.*"},
		Hook: Hook{FailsOpen: true, Braced: true, Refused: []string{"async", "asyncRewake", "if"}, Switches: disableAllHooks, LocalWins: true, Events: []Event{
			// Without onFailure, a hook that times out lets the tool run.
			{Name: "PreToolUse", Handler: Fields{"type", "command", "command", Command, "timeout", Timeout, "onFailure", "block"}},
			{Name: "PostToolUse", Phase: After, Handler: usualHandler},
			{Name: "PostToolUseFailure", Phase: After, Handler: usualHandler},
			{Name: "Stop", Phase: Stop, Handler: usualHandler},
		}},
		Managed: Managed{
			Linux: "/etc/claude-code", MacOS: "/Library/Application Support/ClaudeCode", Windows: `C:\Program Files\ClaudeCode`,
			Hook: "managed-settings.json", DropIns: "managed-settings.d", Off: disableAllHooks,
			Only: []Switch{
				{[]any{"allowManagedHooksOnly"}, true, `"allowManagedHooksOnly": true`},
				{[]any{"strictPluginOnlyCustomization"}, true, `"strictPluginOnlyCustomization": true`},
				{[]any{"strictPluginOnlyCustomization"}, "hooks", `"hooks" in "strictPluginOnlyCustomization"`},
			},
		},
		Server: Server{Under: "mcpServers", Entry: usualServer, Committed: true, Home: "${HOME}"},
	},
	{
		// It knows "ask", but a headless run then hangs, and the payload does not tell which kind of run it is.
		Name: "gemini", Title: "Gemini CLI", RootOnly: true,
		Programs: []string{"gemini"}, Signs: []string{".gemini/settings.json"},
		WorkspaceVariable: "GEMINI_PROJECT_DIR",
		Dir:               Dir{Variable: "GEMINI_CLI_HOME", Default: "~/.gemini", Parent: true},
		Project:           Files{Hook: ".gemini/settings.json", MCP: ".gemini/settings.json", Switches: []string{".gemini/settings.json"}},
		User:              Files{Hook: "~/.gemini/settings.json", MCP: "~/.gemini/settings.json", Switches: []string{"~/.gemini/settings.json"}},
		Hook: Hook{
			Loose: true, FailsOpen: true, WindowsShell: PowerShell,
			Events: []Event{ // The timeout is in milliseconds.
				{Name: "BeforeTool", Handler: Fields{"name", EntryName, "type", "command", "command", Command, "timeout", TimeoutMS}},
				{Name: "AfterTool", Phase: After, Handler: Fields{"name", EntryName + "-post", "type", "command", "command", Command, "timeout", 30000}},
			},
			Switches: geminiSwitches,
		},
		Managed: Managed{
			Linux: "/etc/gemini-cli", MacOS: "/Library/Application Support/GeminiCli", Windows: `C:\ProgramData\gemini-cli`,
			Hook: "settings.json", Pin: []string{"hooksConfig", "enabled"},
			Off: geminiSwitches,
		},
		Server: Server{Under: "mcpServers", Entry: usualServer, Loose: true, Home: "${HOME}"},
		Step:   "Restart Gemini CLI and trust the folder: untrusted, it runs no hook of either scope, nor when an editor starts it with --acp. It finds a project's hook only if started in the project's root.",
	},
	{
		Name: Codex, Title: "Codex", StartsInWorkspace: true,
		Programs: []string{"codex"}, Signs: []string{".codex"},
		Dir:       Dir{Variable: "CODEX_HOME", Default: "~/.codex"},
		Project:   Files{Hook: ".codex/hooks.json", MCP: ".codex/config.toml", Switches: []string{".codex/config.toml"}},
		User:      Files{Hook: "~/.codex/hooks.json", MCP: "~/.codex/config.toml", Switches: []string{"~/.codex/config.toml"}},
		Rewritten: []string{"~/.codex/config.toml"}, Writers: []string{"codex*", "node"},
		Hook: Hook{FailsOpen: true, WindowsShell: PowerShell, Refused: []string{"async"}, Events: []Event{
			{Name: "PreToolUse", Handler: guardHandler},
			{Name: "PostToolUse", Phase: After, Handler: usualHandler},
		}},
		Managed: Managed{
			Linux: "/etc/codex", MacOS: "/etc/codex", Windows: `C:\ProgramData\OpenAI\Codex`,
			Hook: "requirements.toml", Pin: []string{"features", "hooks"},
			Off:  []Switch{{[]any{"features", "hooks"}, false, "hooks = false under [features]"}},
			Only: []Switch{{[]any{"allow_managed_hooks_only"}, true, "allow_managed_hooks_only = true"}},
		},
		Server: Server{Under: "mcp_servers", Entry: Fields{"command", Program, "args", Args}},
		Step:   "Restart Codex, trust the folder, and trust ssg's hooks in /hooks. Until then Codex is not guarded.",
	},
	{
		// It accepts "ask" before a tool, but does not enforce it.
		Name: Cursor, Title: "Cursor",
		Programs: []string{"cursor", "cursor-agent"}, Signs: []string{".cursor"},
		WorkspaceVariable: "CURSOR_PROJECT_DIR",
		Project:           Files{Hook: ".cursor/hooks.json", MCP: ".cursor/mcp.json"},
		User:              Files{Hook: "~/.cursor/hooks.json", MCP: "~/.cursor/mcp.json"},
		Hook: Hook{Versioned: true, Loose: true, UserRunsBeside: true, Events: []Event{
			// Without failClosed, a hook that crashes or cannot start lets the tool run.
			{Name: "preToolUse", Bare: true, Handler: Fields{"command", Command, "timeout", Timeout, "failClosed", true}},
			{Name: "postToolUse", Phase: After, Bare: true, Handler: Fields{"command", Command, "timeout", 30}},
			{Name: "postToolUseFailure", Phase: After, Bare: true, Handler: Fields{"command", Command, "timeout", 30}},
		}},
		Managed: Managed{Linux: "/etc/cursor", MacOS: "/Library/Application Support/Cursor", Windows: `C:\ProgramData\Cursor`, Hook: "hooks.json"},
		Server:  Server{Under: "mcpServers", Entry: Fields{"type", "stdio", "command", Program, "args", Args, "env", Env}, Home: "${userHome}"},
	},
	{
		Name: Copilot, Title: "Copilot CLI", Asks: true,
		Programs: []string{"copilot"}, Signs: []string{".copilot", ".github/hooks", ".github/copilot-instructions.md"},
		WorkspaceVariable: "COPILOT_PROJECT_DIR",
		Dir:               Dir{Variable: "COPILOT_HOME", Default: "~/.copilot"},
		Project: Files{
			Hook: ".github/hooks/ssg-governance.json", MCP: ".github/mcp.json",
			Switches: []string{".github/copilot/settings.json", ".github/copilot/settings.local.json", ".claude/settings.json", ".claude/settings.local.json"},
		},
		User: Files{
			Hook: "~/.copilot/hooks/ssg-governance.json", MCP: "~/.copilot/mcp-config.json",
			Switches: []string{"~/.copilot/settings.json", "~/.copilot/config.json"}, Others: []string{"~/.copilot/hooks/"},
		},
		Rewritten: []string{"~/.copilot/config.json"}, Writers: []string{"copilot*", "node"},
		// VS Code runs the same entries, and unlike the CLI goes on after one that fails.
		Hook: Hook{Versioned: true, FailsOpen: true, WindowsShell: PowerShell, Switches: disableAllHooks, Events: []Event{
			{Name: "preToolUse", Bare: true, Handler: Fields{"type", "command", "bash", Command, "timeoutSec", Timeout, "powershell", WindowsCommand}},
			{Name: "postToolUse", Phase: After, Bare: true, Handler: Fields{"type", "command", "bash", Command, "timeoutSec", 30, "powershell", WindowsCommand}},
			{Name: "postToolUseFailure", Phase: After, Bare: true, Handler: Fields{"type", "command", "bash", Command, "timeoutSec", 30, "powershell", WindowsCommand}},
		}},
		Managed: Managed{
			Linux: "/etc/github-copilot", MacOS: "/etc/github-copilot", Windows: `C:\ProgramData\GitHub\Copilot`, Hook: "policy.d/ssg-governance.json",
		},
		Server: Server{Under: "mcpServers", Entry: Fields{"type", "local", "command", Program, "args", Args, "env", Env, "tools", []string{"*"}}},
	},
	{
		Name: "opencode", Title: "OpenCode",
		Programs: []string{"opencode"}, Signs: []string{".opencode", "opencode.json", "opencode.jsonc", ".config/opencode"},
		Dir:     Dir{Variable: "OPENCODE_CONFIG_DIR", Default: "~/.config/opencode"},
		Project: Files{Plugin: ".opencode/plugins/ssg-governance.js", MCP: "opencode.json", OrMCP: "opencode.jsonc"},
		User: Files{
			Plugin: "~/.config/opencode/plugins/ssg-governance.js", MCP: "~/.config/opencode/opencode.json", OrMCP: "~/.config/opencode/opencode.jsonc",
		},
		Hook:   Hook{OffVariables: []string{"OPENCODE_PURE"}},
		Server: Server{Under: "mcp", Entry: Fields{"type", "local", "command", Argv}, Loose: true, Committed: true, Home: "{env:HOME}"},
		Step:   "Restart OpenCode, so that it loads the plugin.",
	},
	{
		Name: "pi", Title: "Pi", Asks: true, RootOnly: true, Layers: RuntimeLayers,
		Programs: []string{"pi"}, Signs: []string{".pi"},
		Dir:     Dir{Variable: "PI_CODING_AGENT_DIR", Default: "~/.pi/agent"},
		Project: Files{Plugin: ".pi/extensions/ssg-governance.ts", MCP: ".pi/mcp.json"},
		User:    Files{Plugin: "~/.pi/agent/extensions/ssg-governance.ts", MCP: "~/.pi/agent/mcp.json"},
		Server:  Server{Under: "mcpServers", Entry: usualServer, Committed: true, Home: "~"},
	},
	{
		Name: "qwen", Title: "Qwen Code", Asks: true, RootOnly: true,
		Programs: []string{"qwen"}, Signs: []string{".qwen", "QWEN.md"},
		WorkspaceVariable: "QWEN_PROJECT_DIR",
		Dir:               Dir{Variable: "QWEN_HOME", Default: "~/.qwen"},
		Project:           Files{Hook: ".qwen/settings.json", MCP: ".qwen/settings.json", Switches: []string{".qwen/settings.json"}},
		User:              Files{Hook: "~/.qwen/settings.json", MCP: "~/.qwen/settings.json", Switches: []string{"~/.qwen/settings.json"}},
		Hook: Hook{
			Loose: true, FailsOpen: true, WindowsShell: Cmd, Refused: []string{"async"}, Events: usualEvents,
			Switches: disableAllHooks, LocalWins: true, OffVariables: []string{"QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE"},
		},
		Server: Server{Under: "mcpServers", Entry: usualServer, Loose: true, Home: "${HOME}"},
	},
	{
		Name: "kilo", Title: "Kilo CLI",
		Programs: []string{"kilo", "kilocode"}, Signs: []string{".kilo", "kilo.json", "kilo.jsonc", ".config/kilo"},
		Dir:     Dir{Variable: "KILO_CONFIG_DIR", Default: "~/.config/kilo"},
		Project: Files{Plugin: ".kilo/plugins/ssg-governance.js", MCP: "kilo.json", OrMCP: "kilo.jsonc"},
		User:    Files{Plugin: "~/.config/kilo/plugins/ssg-governance.js", MCP: "~/.config/kilo/kilo.json", OrMCP: "~/.config/kilo/kilo.jsonc"},
		Hook:    Hook{OffVariables: []string{"KILO_PURE"}},
		Server:  Server{Under: "mcp", Entry: Fields{"type", "local", "command", Argv}, Loose: true, Committed: true},
		Step:    "Restart Kilo CLI, so that it loads the plugin.",
	},
	{
		Name: "kimi", Title: "Kimi Code",
		Programs: []string{"kimi"}, Signs: []string{".kimi-code"},
		Dir:       Dir{Variable: "KIMI_CODE_HOME", Default: "~/.kimi-code"},
		Project:   Files{Hook: "~/.kimi-code/config.toml"},
		User:      Files{Hook: "~/.kimi-code/config.toml"},
		Rewritten: []string{"~/.kimi-code/config.toml"}, Writers: []string{"kimi*", "node"},
		Hook: Hook{Flat: true, FailsOpen: true, WindowsShell: Cmd, Events: []Event{
			{Name: "PreToolUse", Handler: Fields{"command", Command, "timeout", Timeout}},
			{Name: "PostToolUse", Phase: After, Handler: Fields{"command", Command, "timeout", 30}},
			{Name: "PostToolUseFailure", Phase: After, Handler: Fields{"command", Command, "timeout", 30}},
		}},
		Step: "Restart Kimi Code. It takes hooks only from the user's config, so this one guards it in every directory, and each teammate has to run ssg init.",
	},
	{
		// It only logs "ask".
		Name: "droid", Title: "Factory Droid",
		Programs: []string{"droid"}, Signs: []string{".factory"},
		WorkspaceVariable: "FACTORY_PROJECT_DIR",
		Dir:               Dir{Variable: "FACTORY_HOME_OVERRIDE", Default: "~/.factory", Parent: true},
		Project: Files{
			Hook: ".factory/hooks.json", OrHook: []string{".factory/hooks/hooks.json", ".factory/settings.json"}, MCP: ".factory/mcp.json",
			Switches: []string{".factory/settings.local.json", ".factory/hooks.json", ".factory/settings.json"},
		},
		User: Files{
			Hook: "~/.factory/hooks.json", OrHook: []string{"~/.factory/hooks/hooks.json", "~/.factory/settings.json"}, MCP: "~/.factory/mcp.json",
			Switches: []string{"~/.factory/settings.local.json", "~/.factory/hooks.json", "~/.factory/settings.json"},
		},
		Rewritten: []string{"~/.factory/settings.json"}, Writers: []string{"droid*"},
		Hook: Hook{
			Top: true, Loose: true, FailsOpen: true, WindowsShell: Cmd, Events: usualEvents[:2], LocalWins: true,
			Switches: []Switch{
				{[]any{"hooksDisabled"}, true, `"hooksDisabled": true`},
				{[]any{"hooks", "hooksDisabled"}, true, `"hooksDisabled": true`},
			},
		},
		Server: Server{Under: "mcpServers", Entry: Fields{"type", "stdio", "command", Program, "args", Args, "env", Env}, Loose: true, Committed: true},
		Step:   "Restart Droid and trust the folder: untrusted, it runs no hook of either scope.",
	},
	{
		// Any other script beside ssg's could change a call after it was judged.
		Name: "cline", Title: "Cline CLI",
		Programs: []string{"cline"}, Signs: []string{".cline"},
		Dir:     Dir{Variable: "CLINE_DIR", Default: "~/.cline"},
		Project: Files{Plugin: ".cline/hooks/PreToolUse.sh", After: ".cline/hooks/PostToolUse.sh", Others: []string{".cline/hooks/", ".clinerules/hooks/"}},
		User:    Files{Plugin: "~/.cline/hooks/PreToolUse.sh", After: "~/.cline/hooks/PostToolUse.sh", Others: []string{"~/.cline/hooks/", "~/Documents/Cline/Hooks/"}},
		Step:    "Restart Cline, so that it loads the hook.",
	},
	{
		// It has neither hooks nor MCP. The layers are all that can guard it.
		Name: "aider", Title: "Aider", Layers: AllLayers,
		Programs: []string{"aider"}, Signs: []string{".aider", ".aider.conf.yml"},
		Step:   "Start Aider with ssg run -- aider. It has no hooks, so started in any other way it is not guarded.",
		Caveat: "guarded only under ssg run",
	},
}
