// Package locate says where files live: the user's directories, ssg's own files and the project.
package locate

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
)

// Names that a project and the home directory share.
const (
	DataDirName    = ".sigmashake"
	RulesDirName   = "rules"
	CatalogDirName = "catalogs"
	PacksDirName   = "packs"
	ConfigFileName = "config.json"
)

// Dirs is all that ssg takes from an environment. It is plain data, so a call can carry it to the daemon.
type Dirs struct {
	Home      string `json:"home"`
	Temp      string `json:"temp"`
	Hooks     string `json:"hooks"`
	Claude    string `json:"claude"`
	Codex     string `json:"codex"`
	XDGConfig string `json:"xdg_config"`
	Gemini    string `json:"gemini"`
	Copilot   string `json:"copilot"`
	Pi        string `json:"pi"`
	OpenCode  string `json:"opencode"`
	// Others holds the moved directories that have no field above, each as a NUL and VARIABLE=DIR. It is a text
	// so that Dirs can be compared.
	Others string `json:"others,omitempty"`
}

// FromEnv reads the directories from an environment, such as os.Getenv.
func FromEnv(getenv func(string) string) (Dirs, error) {
	homeVariable, temp := "HOME", cmp.Or(getenv("TMPDIR"), "/tmp")
	if runtime.GOOS == "windows" {
		homeVariable, temp = "USERPROFILE", cmp.Or(getenv("TEMP"), `C:\Windows\Temp`)
	}
	home := getenv(homeVariable)
	if home == "" {
		return Dirs{}, errors.New(homeVariable + " is not set; set it to your home directory")
	}
	if !filepath.IsAbs(home) {
		return Dirs{}, fmt.Errorf("%s is %q; set it to an absolute path", homeVariable, home)
	}
	dirs := Dirs{Home: filepath.Clean(home), Temp: filepath.Clean(temp)}
	for _, dir := range movable {
		dirs.move(dir, getenv(dir.Variable))
	}
	return dirs, nil
}

// Data is the user's data directory.
func (d Dirs) Data() string { return filepath.Join(d.Home, DataDirName) }

// RunDir holds what only matters while agents run: sockets, the dashboard token, counters.
func (d Dirs) RunDir() string { return filepath.Join(d.Data(), "run") }

// AuditDir holds the audit log.
func (d Dirs) AuditDir() string { return filepath.Join(d.Data(), "audit") }

// DaemonSocket is where the daemon listens. It may be longer than a socket address can be.
func (d Dirs) DaemonSocket() string { return filepath.Join(d.RunDir(), "daemon.sock") }

// DashboardSocket is where a running dashboard takes calls that wait for approval.
func (d Dirs) DashboardSocket() string { return filepath.Join(d.RunDir(), "dashboard.sock") }

// DashboardToken is the file that holds the dashboard's token.
func (d Dirs) DashboardToken() string { return filepath.Join(d.RunDir(), "dashboard.token") }

// RulesDir is the rules directory of root, which is a project or the home directory.
func RulesDir(root string) string { return filepath.Join(root, DataDirName, RulesDirName) }

// CatalogDir is the tool catalog directory of root.
func CatalogDir(root string) string { return filepath.Join(root, DataDirName, CatalogDirName) }

// ConfigFile is the config file of root.
func ConfigFile(root string) string { return filepath.Join(root, DataDirName, ConfigFileName) }
