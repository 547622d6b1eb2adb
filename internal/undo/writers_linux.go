package undo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ssg/internal/checkpoint"
)

// openForWriting names, for each of the files, a program that holds it open for writing. It sees the user's own programs.
func openForWriting(_ context.Context, files map[string]checkpoint.State) map[string]string {
	writers := map[string]string{}
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*") // The pattern is sound.
	for _, descriptor := range descriptors {
		path, err := os.Readlink(descriptor)
		if err != nil || files[path].Kind != checkpoint.File {
			continue
		}
		// The link's own mode says how the file was opened.
		if info, err := os.Lstat(descriptor); err == nil && info.Mode()&0o200 != 0 {
			process := filepath.Dir(filepath.Dir(descriptor))
			name, _ := os.ReadFile(filepath.Join(process, "comm")) // It may just have ended.
			writers[path] = fmt.Sprintf("%s (process %s)", strings.TrimSpace(string(name)), filepath.Base(process))
		}
	}
	return writers
}
