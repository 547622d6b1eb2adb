package val

import (
	"path"
	"strings"
)

// IsLocalAddress recognises a URL, or a host with or without a port, that names this machine.
func IsLocalAddress(address string) bool {
	scheme, rest, found := strings.Cut(address, "://")
	if found && !strings.ContainsAny(scheme, "/?") {
		if address = rest; Among(scheme, "unix http+unix file") {
			return true
		}
	}
	host := address[:strings.IndexAny(address+"/", "/?#")]
	host = strings.ToLower(host[strings.LastIndexByte(host, '@')+1:])
	if host == "::1" || strings.HasPrefix(host, "[::1]") || strings.HasPrefix(host, "[::]") {
		return true
	}
	host, _, hasPort := strings.Cut(host, ":")
	return Among(host, "localhost 0.0.0.0 host.docker.internal host.containers.internal localhost.localstack.cloud") ||
		Among(strings.TrimPrefix(path.Ext(host), "."), "localhost test") || // Reserved names, which only the machine's own resolver knows.
		strings.HasPrefix(host, "127.") && strings.Trim(host, "0123456789.") == "" || host == "" && hasPort // HTTPie's :3000.
}
