package health

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"ssg/engine"
	"ssg/hook/clients"
	"ssg/internal/client"
	"ssg/plan"
	"ssg/resources/internal/site"
)

// Report is what doctor found.
type Report struct {
	Version int           `json:"version"`
	Project string        `json:"project"`
	Healthy bool          `json:"healthy"`
	Checks  []plan.Notice `json:"checks"`

	Observing []engine.Level `json:"observing"`
	System    *SystemLevel   `json:"system,omitempty"`
}

// Count tells how many checks ended at a level.
func (r Report) Count(level plan.Level) int {
	return len(slices.DeleteFunc(slices.Clone(r.Checks), func(check plan.Notice) bool { return check.Level != level }))
}

// AuditLog is what doctor needs of the gate, which the installer does not import.
type AuditLog struct {
	Check func() error // Whether a record can be written.
	// IsSilent reports whether no call of a client was recorded in the project since then.
	IsSilent func(client string, since time.Time) bool
}

// Doctor probes, and adds all else that can turn a guard off.
func Doctor(ctx context.Context, m site.Machine, status Status, log AuditLog) Report {
	writable := check("audit", "the log can be written", log.Check(), "Free some space, or make "+m.Dirs.AuditDir()+" writable.")
	report := Report{Version: 1, Project: m.Project, Observing: status.Observing, System: status.System}
	report.Checks = slices.Concat(Probe(ctx, m, status), []plan.Notice{writable, probeUndo(ctx, m)}, status.Findings, lintWarnings(m, status), silentClients(status, log),
		variableNotices(status))
	if level := status.System; level != nil {
		report.Checks = append(report.Checks, plan.Notice{Level: plan.Note, Address: "system", Text: "the system level has " + level.String()})
	}
	if i := slices.Index(report.Checks, status.void); i >= 0 {
		report.Checks[i].Level = plan.Failure
	}
	report.Healthy = report.Count(plan.Failure) == 0
	return report
}

// variableNotices reports the variables of this environment with which an installed client loads no hook.
func variableNotices(s Status) (notices []plan.Notice) {
	for i := range client.All {
		c := &client.All[i]
		if !slices.ContainsFunc(s.Clients, func(installed Component) bool { return installed.Name == c.Name }) {
			continue
		}
		// PowerShell 5 cannot parse "|| exit 2", and 7 takes that exit for a program.
		shell := strings.ToLower(os.Getenv("ComSpec"))
		if c.Hook.WindowsShell == client.Cmd && (strings.HasSuffix(shell, "powershell.exe") || strings.HasSuffix(shell, "pwsh.exe")) {
			notices = append(notices, plan.Notice{
				Level: plan.Failure, Address: c.Name + ".hook", Fix: "Set ComSpec to cmd.exe.",
				Text: "ComSpec names PowerShell, in which the hook of " + c.Title + " cannot be relied on to block a call",
			})
		}
		for _, name := range c.Hook.OffVariables {
			if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv(name))) {
				notices = append(notices, plan.Notice{
					Level: plan.Failure, Address: c.Name + ".hook", Fix: "Unset " + name + ".",
					Text: name + " is set, so " + c.Title + " does not load the hook and the guard is off",
				})
			}
		}
	}
	return notices
}

// lintWarnings are rules and settings that do not do what they seem to, and rule files that do not load at all.
func lintWarnings(m site.Machine, status Status) []plan.Notice {
	var notices []plan.Notice
	for _, problem := range engine.Lint(m.Dirs.Home, m.Project).Problems {
		told := slices.ContainsFunc(status.Findings, func(n plan.Notice) bool {
			return !problem.Warning && n.Level == plan.Failure && n.Address == rulesAddress || strings.Contains(n.Text, problem.Message)
		})
		if !told && len(notices) < 3 {
			notices = append(notices, plan.Notice{Level: plan.Warning, Address: rulesAddress, Text: problem.Error(), Fix: "ssg lint lists all such findings."})
		}
	}
	return notices
}

// silentClients names those that have not called lately. Only a call shows that the client itself loads the hook.
func silentClients(status Status, log AuditLog) []plan.Notice {
	var silent []string
	for _, c := range status.Clients {
		if protocol, _ := clients.Named(c.Name); protocol.HasHook() && !slices.Contains(silent, c.Name) && log.IsSilent(c.Name, time.Now().AddDate(0, 0, -7)) {
			silent = append(silent, c.Name)
		}
	}
	if len(silent) == 0 {
		return nil
	}
	return []plan.Notice{{
		Level: plan.Note, Text: "no call from " + strings.Join(silent, ", ") + " was recorded here in the last week",
		Fix: "Let the agent use a tool. If ssg audit then does not list the call, the client has not loaded the hook.",
	}}
}
