//go:build unix && !linux

package undo

import (
	"context"
	"os/exec"
	"strings"

	"ssg/internal/checkpoint"
)

// openForWriting names, for each of the files, a program that holds it open for writing. It sees the user's own programs.
func openForWriting(ctx context.Context, files map[string]checkpoint.State) map[string]string {
	writers := map[string]string{}
	out, _ := exec.CommandContext(ctx, "/usr/sbin/lsof", "-n", "-P", "-w", "-F", "pcan").Output() // It fails if it cannot see some process.
	fields := map[byte]string{}
	for line := range strings.Lines(string(out)) {
		fields[line[0]] = strings.TrimSuffix(line[1:], "\n")
		if line[0] == 'n' && (fields['a'] == "w" || fields['a'] == "u") && files[fields['n']].Kind == checkpoint.File {
			writers[fields['n']] = fields['c'] + " (process " + fields['p'] + ")"
		}
	}
	return writers
}
