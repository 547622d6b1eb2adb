package programs

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// Programs that print a text with the values of variables filled in.

func variablesIn(template string) (names []string) {
	os.Expand(strings.ReplaceAll(template, "$$", ""), func(name string) string {
		names = append(names, val.First(wordsOf(name))) // Without the default of ${NAME:-x}.
		return ""
	})
	return names
}

// envsubst fills in every variable, or those that its operand names.
func envsubst(a *state.State, c *state.Command) {
	a.FollowInput(c, func(template string) {
		for _, name := range variablesIn(template) {
			if len(c.Operands) == 0 || slices.Contains(variablesIn(c.Operands[0]), name) {
				c.Out += val.SecretsOf(val.First(a.Expand(name)))
			}
		}
	})
}

// composeConfig prints the compose files with what they take from .env, and all that each env_file holds.
func composeConfig(a *state.State, c *state.Command, compose, own opt.Options) {
	files := compose.All("f file")
	if own.Has("q o quiet output services volumes networks profiles images hash variables no-interpolate help") || a.Host != nil {
		return
	}
	if files == nil {
		source, _ := a.Nearest("compose.yaml compose.yml docker-compose.yaml docker-compose.yml")
		files = []string{source.File}
	}
	dir, keys := path.Dir(files[0]), []string(nil)
	for _, file := range files {
		source, _ := a.Load(file)
		used := variablesIn(source.Text)
		keys = append(keys, slices.DeleteFunc(a.SecretKeys(cmp.Or(compose.Value("env-file"), dir+"/.env")), func(key string) bool {
			return !slices.Contains(used, key) && !own.Has("environment")
		})...)
		for word := range strings.FieldsSeq(source.Text) {
			if name := strings.Trim(word, `[]"',`); a.IsLoadable(name) && strings.Contains(source.Text, "env_file") && !own.Has("no-env-resolution") {
				keys = append(keys, a.SecretKeys(path.Join(dir, name))...)
			}
		}
	}
	if len(keys) > 0 {
		c.Out = a.NewSecret(c, state.Secret{Kind: state.InStore, Lines: keys})
	}
}
