package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ssg/hook/clients"
	"ssg/hook/mcp"
	"ssg/internal/config"
	"ssg/internal/display"
	"ssg/plan"
	"ssg/reconcile"
	"ssg/resources"
)

const terms = `ssg edits the files in this plan, and ssg uninstall puts them back. From then on it checks your agents'
tool calls, and logs commands and paths in ~/.sigmashake. For ssg undo it also keeps checkpoints there: private copies
of your files, ignored and secret ones too, for 7 days and up to 2 GiB. Nothing leaves this machine.
It is a guard rail, not a sandbox, and comes with no warranty.`

type initOptions struct {
	resources.Install
	applyOptions
	check, acceptTerms bool
}

func newInitCommand() *cobra.Command {
	var o initOptions
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Install the guard, or bring it up to date",
		Long: `Make this machine match the declaration in .sigmashake/config.json. Flags are saved there.
With nothing declared and no --client, init installs for the clients that it detects.`,
		Example: "  ssg init --client=claude-code --dry-run\n  ssg init --client=antigravity,codex --accept-terms",
		Args:    cobra.NoArgs,
		RunE:    o.run,
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&o.Clients, "client", nil, "the `CLIENTS` to add: all, or any of "+strings.Join(clients.Names(), ", "))
	flags.StringVar((*string)(&o.Scope), "scope", "", "move the clients to this `SCOPE`: project, user, or plugin (Antigravity); or set them for every user: system")
	flags.BoolVar(&o.check, "check", false, "like --dry-run, but exit 2 if changes are pending")
	flags.BoolVar(&o.ProjectOnly, "project-only", false, "plan only the project's own files")
	flags.BoolVar(&o.acceptTerms, "accept-terms", false, "accept the terms without being asked")
	flags.StringSliceVar(&o.MCPTools, "mcp-tools", nil, "the `GROUPS` of MCP tools to offer: "+strings.Join(config.MCPGroups(), ", "))
	o.Portable = flags.Bool("portable", false, "name no path of this machine in project files, and keep a copy of ssg in ~/.sigmashake/bin")
	o.MCP = flags.Bool("mcp", true, "register the MCP server")
	o.TurnGate = flags.Bool("turn-gate", false, "check changed files before the agent ends its turn")
	o.Layers = flags.Bool("layers", false, "install the layers of ssg run, whatever the clients are")
	o.Observe = flags.Bool("observe", false, "let this level's rules stop nothing, and record what they would have decided")
	o.attach(cmd)
	return cmd
}

func (o *initOptions) request(cmd *cobra.Command) (resources.Install, error) {
	request := o.Install
	for name, value := range map[string]**bool{"portable": &request.Portable, "mcp": &request.MCP, "turn-gate": &request.TurnGate, "observe": &request.Observe, "layers": &request.Layers} {
		if !cmd.Flags().Changed(name) {
			*value = nil
		}
	}
	if err := checkScope(o.Scope, config.ScopeProject, config.ScopeUser, config.ScopePlugin, config.ScopeSystem); err != nil {
		return request, err
	}
	switch request.DriftOnly = o.check; {
	case o.Scope == config.ScopeSystem && slices.ContainsFunc([]string{"portable", "mcp", "mcp-tools", "layers"}, func(name string) bool {
		return cmd.Flags().Changed(name) && cmd.Flag(name).Value.String() != "false"
	}):
		return request, errors.New("--scope=system installs only hooks; the portable copy, the MCP server and the layers are each user's own")
	case o.ProjectOnly && o.Scope != "" && o.Scope != config.ScopeProject:
		return request, fmt.Errorf("--scope=%s has no project files, so it cannot go with --project-only", o.Scope)
	}
	return request, errors.Join(checkClientFlag(cmd, o.Clients), mcp.CheckGroups(o.MCPTools))
}

func (o *initOptions) run(cmd *cobra.Command, _ []string) error {
	request, err := o.request(cmd)
	if err != nil {
		return err
	}
	o.dryRun = o.dryRun || o.check
	run, err := o.start(cmd, o.Scope)
	if err != nil {
		return err
	}
	result, err := run.reconcile(run.machine.Init(request), func(proposed plan.Plan, before reconcile.State) error {
		if before.TermsAccepted || o.acceptTerms {
			return nil
		}
		if !run.canAsk() {
			return errors.New("nothing was written, because the terms have not been accepted:\n\n" + terms + "\n\nRun it again with --accept-terms")
		}
		return run.confirm(proposed, terms+"\n\nAccept these terms and apply the plan?")
	})
	if err != nil {
		return err
	}
	pending := len(result.Pending()) > 0
	result.Notices = append(result.Notices, run.machine.RulesNotices()...)
	if err := run.show(result, "Everything is as declared."); err != nil {
		return err
	}
	if pending && !o.dryRun && !o.json {
		fmt.Fprintln(run.out, "\nNext:")
		for i, step := range run.machine.NextSteps(result) {
			fmt.Fprintf(run.out, "  %d. %s\n", i+1, display.Block(step))
		}
	}
	if pending && o.check {
		return exitCode(2)
	}
	return nil
}
