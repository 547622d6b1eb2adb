package allow

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"ssg/engine"
	"ssg/engine/rules"
	"ssg/internal/atomicfile"
	"ssg/internal/locate"
)

// Digest names a call by all that is judged of it, whichever client spelt it. It is keyed, so that nobody who reads
// the log can try passwords against it. Without a key it is empty.
func Digest(call engine.Call) string {
	key, err := loadKey(call.Dirs)
	if err != nil {
		return ""
	}
	tool, input := "", map[string]any{"command": call.Input["command"], "path": call.Input["path"], "content": call.Input["content"]}
	switch call.Target {
	case "": // Any argument of an unknown tool may matter.
		if input = call.Input; call.MCPTool == "" {
			tool = call.Tool
		}
	case rules.Search, rules.Edit, rules.Agent: // What is picked or replaced is no mapped field.
		input = maps.Clone(call.Input)
		maps.DeleteFunc(input, func(key string, _ any) bool { return IsRemark(key) })
	}
	mac := hmac.New(sha256.New, key)
	// Bytes, because JSON spells all names alike that are not UTF-8.
	err = json.NewEncoder(mac).Encode([]any{
		[]byte(call.Project), []byte(call.Dir), call.Target, tool, call.MCPServer, call.MCPTool, input,
		call.Files, call.Globs, call.Lists, call.Appends, call.Opener, call.Operation, call.Origin,
	})
	if err != nil {
		return ""
	}
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// IsRemark reports whether an argument of a client's own tool only tells a person what the model is up to.
func IsRemark(key string) bool {
	switch key {
	case "description", "Description", "explanation", "justification", "instruction", "Instruction", "toolAction", "toolSummary":
		return true
	}
	return false
}

func keyFile(dirs locate.Dirs) string { return filepath.Join(dirs.RunDir(), "digest.key") }

// loadKey makes the key on first use. It lies apart from the log, which people pass on.
func loadKey(dirs locate.Dirs) ([]byte, error) {
	if dirs.Home == "" {
		return nil, fs.ErrNotExist
	}
	key, err := os.ReadFile(keyFile(dirs))
	if len(key) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	err = locked(dirs, func() error {
		if key, _ = os.ReadFile(keyFile(dirs)); len(key) > 0 {
			return nil
		}
		key = []byte(rand.Text() + "\n")
		return atomicfile.Write(keyFile(dirs), key, 0o600)
	})
	return key, err
}
