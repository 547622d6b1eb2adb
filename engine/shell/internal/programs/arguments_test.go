package programs_test

import (
	"testing"

	"ssg/engine/paths"
	"ssg/engine/shell"
	"ssg/engine/shell/internal/programs"
	"ssg/internal/locate"
)

func inShop() shell.Env {
	return shell.Env{Layout: paths.NewLayout("linux", "/home/dev/shop", locate.Dirs{Home: "/home/dev"}), Dir: "/home/dev/shop"}
}

// TestEveryProgramSurvivesOddArguments covers the rows' own functions, which a fuzzer is slow to find by name.
func TestEveryProgramSurvivesOddArguments(t *testing.T) {
	env := inShop()
	words := []string{"", "''", "-", "--", "$X", "/", "-c", "-e", "-f", "-exec", "run", "exec", "cp", "show", "a:"}
	for _, name := range programs.Names() {
		for _, first := range words {
			for _, second := range words {
				for _, env.Dialect = range []shell.Dialect{shell.POSIX, shell.Windows} {
					if _, err := shell.Analyze(name+" "+first+" "+second, env); err != nil {
						t.Errorf("%s %s %s: %v", name, first, second, err)
					}
				}
			}
		}
	}
}
