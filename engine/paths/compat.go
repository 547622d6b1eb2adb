package paths

// Resolve is Layout.Resolve on this machine's disk.
func (s System) Resolve(name string, last bool) (resolved string, isDir bool) {
	return (&Layout{System: s}).Resolve(name, last)
}
