package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"ssg/engine"
	"ssg/hook"
	"ssg/hook/daemon"
	"ssg/internal/display"
	"ssg/internal/locate"
	"ssg/native/supervisor"
)

func newSuperviseCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "supervise PID CHANNEL REPORTS HOME",
		Short:  "Answer the filter of ssg-seccomp, which starts this",
		Hidden: true,
		Args:   cobra.ExactArgs(4),
		RunE: func(_ *cobra.Command, args []string) (err error) {
			config := supervisor.Config{Home: args[3], Workspace: os.Getenv("SSG_WORKSPACE"), Dir: supervisor.RunDir(os.Getenv(supervisor.RunDirVariable))}
			for i, number := range []*int{&config.Command, &config.Channel, &config.Reports} {
				if *number, err = strconv.Atoi(args[i]); err != nil {
					return fmt.Errorf("only ssg-seccomp starts ssg supervise: %w", err)
				}
			}
			dirs, err := locate.FromEnv(func(name string) string {
				if name == "HOME" {
					return config.Home
				}
				return os.Getenv(name)
			})
			if err != nil {
				return err
			}
			if !filepath.IsAbs(config.Workspace) {
				return fmt.Errorf("SSG_WORKSPACE is %q; set it to an absolute path, or start in a directory that exists", config.Workspace)
			}
			gate, project := &hook.Gate{Dirs: dirs}, dirs.Project(config.Workspace)
			notices := make(chan string, 8)
			gate.Evaluator.LastGood = &engine.LastGood{Notify: func(fault error) {
				select {
				case notices <- rulesNotice(fault):
				default: // The command has ended, or nobody reads.
				}
			}}
			opens := gate.Opens("seccomp", config.Workspace)
			config.Ended = func() { noteRun(dirs, project, os.Getenv(checkpointVariable)) }
			config.Notices, config.Starts = notices, opens.Start
			config.Permits = func(open supervisor.Open) bool { return opens.Permit(hook.Open(open)) }
			config.Serve = func(ctx context.Context, listener net.Listener) error {
				return daemon.Serve(ctx, listener, gate.Answer)
			}
			return supervisor.Run(config)
		},
	}
}

func rulesNotice(fault error) string {
	if fault == nil {
		return "ssg: the rules can be used again."
	}
	first, _, _ := strings.Cut(fault.Error(), "\n")
	return "ssg: keeping the last good rules until this is fixed: " + display.Line(first)
}
