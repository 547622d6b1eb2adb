package client

import "slices"

const (
	// GuardSeconds is the time-out of the hook before a call. It is long, so that a person can hold a call in the
	// dashboard. Without such a hold, the hook still answers within 20 s.
	GuardSeconds = 600
	// ShortSeconds is that time-out in earlier installs.
	ShortSeconds = 30
	// TimeoutVariable tells a hook the time-out of the entry that started it, in seconds.
	TimeoutVariable = "SSG_HOOK_TIMEOUT"
	// TimeoutFlag does so on Windows. Elsewhere an entry may be committed, and a teammate's earlier ssg would refuse a flag.
	TimeoutFlag = "--timeout="
)

// Seconds is the time-out of the event's hook.
func (e Event) Seconds() int {
	if e.Waits() {
		return GuardSeconds
	}
	return ShortSeconds
}

// Waits reports whether the event's hook gets the long time-out.
func (e Event) Waits() bool {
	return slices.Contains(e.Handler, any(Timeout)) || slices.Contains(e.Handler, any(TimeoutMS))
}
