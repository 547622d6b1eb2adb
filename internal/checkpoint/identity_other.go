//go:build unix && !linux && !darwin

package checkpoint

// identity is not known here, so a renamed project starts afresh.
func identity(string) uint64 { return 0 }
