//go:build unix

package resources

func shortPath(path string) string { return path }
