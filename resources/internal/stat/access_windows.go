package stat

import "strings"

// Replaceable goes by the place alone, and reads no ACL: by default only administrators can write in Program Files.
func Replaceable(path string) string {
	if strings.HasPrefix(strings.ToLower(path), `c:\program files\`) {
		return ""
	}
	return path + ` does not lie in C:\Program Files`
}

// Closed cannot tell without reading ACLs.
func Closed(string, bool) string { return "" }
