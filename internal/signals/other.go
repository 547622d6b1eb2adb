//go:build !unix || !(amd64 || arm64)

package signals

// KeepIgnored does nothing here.
func KeepIgnored() {}
