package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ssg/hook"
	"ssg/hook/clients"
	row "ssg/internal/client"
)

// blocked is the one exit status on which every client stops the call. Most run it after a 1.
const blocked exitCode = 2

func newHookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook CLIENT",
		Short: "Answer an agent client's hook (ssg init installs this)",
		Long: `Answer an agent client's hook before a tool runs: the payload on standard input, the verdict in the
client's own format on standard output. Any failure is a deny. "eval" is another name for claude-code.`,
		Args:               cobra.ArbitraryArgs,
		DisableFlagParsing: true, // An unknown flag has to block like any other failure.
		RunE:               runHook,
	}
	cmd.AddCommand(
		newAfterHookCommand("post-eval", "Record that a tool call completed or failed", hook.Process.Finish),
		newAfterHookCommand("stop", "Keep the agent working while a changed file breaks a rule on content", hook.Process.EndTurn),
		newWrapCommand(),
	)
	return cmd
}

func runHook(cmd *cobra.Command, args []string) error {
	if slices.Equal(args, []string{"--help"}) || slices.Equal(args, []string{"-h"}) {
		return cmd.Help()
	}
	process := processOf(cmd)
	if len(args) == 2 && strings.HasPrefix(args[1], row.TimeoutFlag) {
		_ = os.Setenv(row.TimeoutVariable, strings.TrimPrefix(args[1], row.TimeoutFlag)) // Without it, a hold is only shorter.
		args = args[:1]
	}
	client, err := hookClient(cmp.Or(args...))
	switch {
	case err != nil:
		process.Drain()
	case len(args) > 1:
		err = fmt.Errorf("ssg hook %s takes no flag or argument, but got %q; run ssg init to repair the hook", args[0], strings.Join(args[1:], " "))
		_, err = cmd.OutOrStdout().Write(process.Refuse(client, err))
	default:
		_, err = cmd.OutOrStdout().Write(process.Check(cmd.Context(), client))
	}
	if err != nil {
		cmd.PrintErrln("ssg:", err)
		return blocked
	}
	return nil
}

// newAfterHookCommand makes a hook that always exits 0: clients take its failure for the tool's, or never stop.
func newAfterHookCommand(name, short string, run func(hook.Process, context.Context, clients.Client) ([]byte, error)) *cobra.Command {
	var clientName string
	cmd := &cobra.Command{Use: name, Short: short, FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}}
	report := func(cmd *cobra.Command, err error) error {
		if err != nil {
			cmd.PrintErrf("ssg hook %s: %v\n", name, err)
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		client, err := hookClient(cmp.Or(clientName, os.Getenv("SSG_CLIENT"), "claude-code"))
		if err != nil {
			return report(cmd, err)
		}
		output, err := run(processOf(cmd), cmd.Context(), client)
		_, writeErr := cmd.OutOrStdout().Write(output)
		return report(cmd, errors.Join(err, writeErr))
	}
	cmd.SetFlagErrorFunc(report)
	cmd.Flags().StringVar(&clientName, "client", "", "the `CLIENT` that calls (default: $SSG_CLIENT, else claude-code)")
	return cmd
}

func hookClient(name string) (clients.Client, error) {
	if name == "eval" {
		name = "claude-code"
	}
	client, known := clients.Named(name)
	switch {
	case !known:
		return client, hook.UnknownClient(name)
	case !client.HasHook():
		return client, fmt.Errorf("%s has no hooks; start it with: ssg run -- %s", client.Title, client.Name)
	}
	return client, nil
}
