// Package state keeps what a line has done so far, and turns the names of files into facts. It knows no syntax and no program.
package state

import (
	"errors"
	"path"
	"strconv"
	"strings"
	"sync"

	"ssg/engine/paths"
	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/val"
)

// The bounds of the analysis. A line past one of them is an error, never a partial answer.
const (
	MaxDepth  = 100 // Commands inside one another.
	maxFacts  = 200_000
	MaxFields = 4096 // Arguments that braces make of one word.

	// Work is counted in bytes handled. The allowance is linear in the length of the line.
	baseWork    = 8 << 20
	WorkPerByte = 64
	workPerStep = 32
	spareWork   = 512 << 20 // Only for copying what a variable holds already.
)

// The errors are built by the compiler: a call to fmt here would run at the start of every hook.
var (
	ErrTooDeep = errors.New("the command nests too deeply to check; write it as simpler commands")
	ErrTooMuch = errors.New("the command expands to too much to check; split it into smaller commands")
)

// Walker is all that a program or an inline script can ask of the shell. Each method returns what is printed.
type Walker interface {
	// Code follows POSIX shell code in this shell.
	Code(source, stdin string) string
	// WindowsCode follows PowerShell or cmd.
	WindowsCode(source, stdin string) string
	// Run follows one command.
	Run(c *Command) string
}

// State is the shell and the files as the line has left them so far, and the facts found on the way.
type State struct {
	Walker
	scope
	secrecy
	scripts
	Layout      *paths.Layout
	environment map[string]string
	Host        *Host // Nil on this machine.

	Walking bool // Inside find -exec, where a change to each file is a change to the tree.

	Missing []string // Files that do not exist wherever the current command runs.

	Written    contents
	Consumers  map[string]func(input string) // The commands behind >(...), by the name that stands for them.
	Links      map[string]string
	GitAliases map[string]string
	Worktrees  map[string]string // Those that the line adds, each with the work tree that it is added from.
	Diffs      []*fact.Git       // What each git diff of the line shows.
	Staged     []fact.Git        // What the line has added to the index.
	Searches   map[string]Search // What a name that a search has printed stands for.

	likely   func() []likely
	literals *strings.Replacer // Of likely. Nil until needed.
	isBlind  func() bool       // The line starts in a directory that the disk does not have.

	Facts []fact.Fact
	Err   error

	depth, work, spare, entries, serial int
}

// New starts on a line of the given length. The variables are those besides what follows from the layout.
func New(walker Walker, layout *paths.Layout, dir string, variables map[string]string, globs func() []string, length int) *State {
	return &State{
		Walker: walker, Layout: layout, environment: variables, work: baseWork + WorkPerByte*length,
		scope:   scope{Dir: dir, variables: map[string][]string{}, Functions: map[string]*Function{}},
		Written: contents{}, Consumers: map[string]func(string){}, Links: map[string]string{}, GitAliases: map[string]string{},
		scripts:  scripts{onDisk: map[string]string{}, factLimit: maxFacts, lineSize: length},
		secrecy:  secrecy{IsLoadable: func(string) bool { return false }, named: map[string]string{}},
		Searches: map[string]Search{}, Worktrees: map[string]string{}, spare: spareWork,
		likely: sync.OnceValue(func() []likely {
			if globs == nil {
				return nil
			}
			return likelyShapes(globs())
		}),
		isBlind: sync.OnceValue(func() bool { _, err := layout.Stat(dir); return err != nil }),
	}
}

// Spend accounts for work and reports whether the analysis may go on.
func (a *State) Spend(bytes int) bool {
	if a.work -= bytes + workPerStep; a.Err == nil && (a.work < 0 || len(a.Facts) > a.factLimit) {
		a.Err = ErrTooMuch
	}
	return a.Err == nil
}

// Regrow runs an assignment to a variable that holds old. Appending copies the old values, which is quick but
// adds up to more than a linear allowance, so that work is lent from a fixed one.
func (a *State) Regrow(old []string, assign func()) {
	const copies = 4
	before, loan := a.work, 0
	for _, value := range old {
		loan += copies * len(value)
	}
	if loan > min(a.spare, baseWork) {
		loan = 0
	}
	a.work += loan
	assign()
	a.spare -= min(loan, before+loan-a.work)
	a.work = min(a.work, before)
}

// Nested runs one level deeper.
func (a *State) Nested(run func()) {
	if a.depth >= MaxDepth {
		a.Err = ErrTooDeep
	}
	if a.Spend(0) {
		a.depth++
		run()
		a.depth--
	}
}

// Fresh returns a name in dir that the line has not used.
func (a *State) Fresh(dir, prefix string) string {
	a.serial++
	return path.Join(dir, prefix+strconv.Itoa(a.serial))
}

// Product joins one value of each list, in every way.
func (a *State) Product(choices [][]string) []string {
	if len(choices) == 1 && len(choices[0]) == 1 && a.Spend(len(choices[0][0])) {
		return choices[0]
	}
	count := 1
	for _, values := range choices {
		count *= len(values)
	}
	var joined []string
	for n := range count {
		var value strings.Builder
		stride := count
		for _, values := range choices {
			stride /= len(values)
			piece := values[n/stride%len(values)]
			if !a.Spend(len(piece)) {
				return []string{val.Unknown}
			}
			value.WriteString(piece)
		}
		joined = append(joined, value.String())
	}
	return joined
}

// Swap gives a field another value until the function that it returns is called.
func Swap[T any](field *T, value T) (restore func()) {
	old := *field
	*field = value
	return func() { *field = old }
}
