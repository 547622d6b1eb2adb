package programs

import (
	"slices"

	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// maxExpansions bounds how deep variables stand in one another, and files include one another.
const maxExpansions = 16

// taskFile is a makefile or a justfile, with the files that it includes.
type taskFile struct {
	variables map[string]string // As written.
	tasks     map[string]*task
	first     string // The default task.
	rewritten bool
	used      []string // The variables that the current task has expanded.
}

type task struct {
	needs, lines []string
	params       []string // Of just, as written.
	attributes   string
}

func newTaskFile() taskFile {
	return taskFile{variables: map[string]string{}, tasks: map[string]*task{}}
}

// loader reads an included file.
type loader func(name string) string

// load returns the loader of the files as the line leaves them.
func (f *taskFile) load(a *state.State) loader {
	return func(name string) string {
		source, _ := a.Load(name)
		f.rewritten = f.rewritten || source.Rewritten
		return source.Text
	}
}

// follow follows one task. It counts as committed where its lines, and the variables that they use, are.
func (f *taskFile) follow(a *state.State, source state.Source, link, name string, parse func(loader) taskFile, run func()) {
	var used []string
	source.Rewritten = f.rewritten
	script := source.Part(link, func(read func(string) string) bool {
		old := parse(func(name string) string { return val.Plain(read(name)) })
		was, is := old.tasks[name], f.tasks[name]
		return was != nil && slices.Equal(was.lines, is.lines) && slices.Equal(was.params, is.params) &&
			!slices.ContainsFunc(used, func(name string) bool { return old.variables[name] != f.variables[name] })
	})
	f.used = nil
	a.Start(script, run)
	used = f.used
}
