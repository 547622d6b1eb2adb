package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"ssg/hook"
	"ssg/hook/clients"
	"ssg/hook/mcp"
	"ssg/internal/config"
)

func newMCPServerCommand() *cobra.Command {
	var options mcp.Options
	cmd := &cobra.Command{
		Use:   "mcp-server",
		Short: "Let a model consult the rules over MCP, on standard input and output",
		Long: `Serve the ssg_* tools over the Model Context Protocol. Agent clients start this command;
ssg init registers it with them. No tool changes a rule or approves a call.`,
		Example: `  echo '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' | ssg mcp-server --tools=all`,
		Args:    cobra.NoArgs,
		RunE: runHere(func(cmd *cobra.Command, _ []string, where here) error {
			options.Client = cmp.Or(options.Client, os.Getenv("SSG_CLIENT"))
			if _, known := clients.Named(options.Client); !known && options.Client != "" {
				return hook.UnknownClient(options.Client)
			}
			options.Dirs, options.Dir = where.dirs, where.dir
			options.Workspace = cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), os.Getenv("SSG_WORKSPACE"))
			options.Version = cmd.Root().Version
			options.Status = func(project string) (any, error) { return statusReport(where.dirs, project) }
			return mcp.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), options)
		}),
	}
	cmd.Flags().StringVar(&options.Client, "client", "", "the `CLIENT` whose tool names come first (default: $SSG_CLIENT)")
	cmd.Flags().StringSliceVar(&options.Groups, "tools", nil,
		"the `GROUPS` of tools to offer: "+strings.Join(config.MCPGroups(), ", ")+" (default: core)")
	return cmd
}
