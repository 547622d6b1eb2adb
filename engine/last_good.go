package engine

import (
	"cmp"
	"sync"

	"ssg/engine/internal/policy"
)

// LastGood stands in for rules that have become unusable. The zero value is ready.
type LastGood struct {
	// Notify is told of the fault when it appears, and is told nil when it is fixed.
	Notify func(error)

	mutex  sync.Mutex
	broken map[policy.Sources]bool
	latest map[lastOf]*policy.Policy
}

// lastOf names the latest good policy that had rules from a file, or with no file the latest of all. Git removes a
// file before it writes conflict markers there, so the latest of all lacks the very rules that should be kept.
type lastOf struct {
	sources policy.Sources
	file    string
}

func (k *LastGood) insteadOf(fresh *policy.Policy, sources policy.Sources) *policy.Policy {
	if k == nil {
		return fresh
	}
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.latest == nil {
		k.broken, k.latest = map[policy.Sources]bool{}, map[lastOf]*policy.Policy{}
	}
	last, err := k.latest[lastOf{sources: sources}], fresh.Err()
	if last != nil && k.broken[sources] != (err != nil) {
		k.broken[sources] = err != nil
		k.Notify(err)
	}
	for _, level := range fresh.Levels {
		if len(level.Faults) > 0 {
			return cmp.Or(k.latest[lastOf{sources, level.Faults[0].Path}], last, fresh)
		}
	}
	if fresh != last {
		k.latest[lastOf{sources: sources}] = fresh
		for _, level := range fresh.Levels {
			for _, rule := range level.Written() {
				k.latest[lastOf{sources, rule.Position.File}] = fresh
			}
		}
	}
	return fresh
}
