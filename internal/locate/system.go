//go:build !windows

package locate

import "runtime"

// SystemDir holds the rules and settings that an administrator makes for everyone. No variable moves it.
func SystemDir() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/SigmaShake"
	}
	return "/etc/sigmashake"
}
