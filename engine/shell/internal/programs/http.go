package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ssg/engine/shell/internal/fact"
	"ssg/engine/shell/internal/opt"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

const (
	bodyOptions = "d F data data-binary data-raw data-ascii data-urlencode json form post-data body-data raw"

	// deletingPaths are the last parts of addresses that delete on a POST.
	deletingPaths = "delete|destroy|purge|purge_all|dodelete|dowipeoutworkspace|_delete_by_query|deletebyquery|delete-*|delete_*|*[.:_]delete|*-delete|*batchdelete|*:destroy|clean_tombstones"

	// endpointOptions name the server that a service's client talks to.
	endpointOptions = "endpoint-url endpoint endpoints host hostname H s url server address addr api-base api-url base-uri kong-addr " +
		"registry repository-url publish-url source bootstrap-server brokers broker"
)

// request is curl, wget and HTTPie.
func request(a *state.State, c *state.Command) {
	download(a, c)
	method, operands := c.Value("X request method"), c.Operands
	body := strings.Join(c.All(bodyOptions), "&")
	if !val.Among(c.Name, "curl wget") { // HTTPie: [METHOD] URL [ITEM...]
		if len(operands) > 1 && val.Among(strings.ToUpper(operands[0]), "GET HEAD POST PUT PATCH DELETE OPTIONS") {
			method, operands = operands[0], operands[1:]
		}
		body += strings.Join(val.After(operands, 1), "&")
		operands = operands[:min(1, len(operands))]
	}
	if strings.HasSuffix(body, "@-") {
		body = c.Stdin
	}
	if method == "" && body != "" && !c.Has("G get") {
		method = "POST"
	}
	if slices.ContainsFunc(c.All("H header"), func(header string) bool {
		return strings.EqualFold(strings.ReplaceAll(header, " ", ""), "X-HTTP-Method-Override:DELETE")
	}) {
		method = "DELETE"
	}
	if !c.Has("help offline") && (!c.Has("unix-socket abstract-unix-socket") || !isThisMachine(a)) {
		reportRequest(a, c, method, body, addressesAmong(append(c.All("url"), operands...)))
	}
}

// download is curl, wget and HTTPie, which also send files.
func download(a *state.State, c *state.Command) {
	c.Out = val.Downloaded
	for _, flag := range c.Flags {
		switch {
		case c.Name == "curl" && val.Among(flag.Name, "T upload-file"):
			a.File(c, fact.Read, flag.Value)
		case val.Among(flag.Name, "d H data data-binary data-ascii json header") && strings.HasPrefix(flag.Value, "@"):
			a.File(c, fact.Read, flag.Value[1:])
		case val.Among(flag.Name, "F form data-urlencode"):
			a.File(c, fact.Read, attachment(flag.Value))
		}
	}
	var saved []string
	for _, operand := range append(c.All("url"), c.Operands...) {
		address, _, _ := strings.Cut(operand, "?")
		switch name, isLocal := strings.CutPrefix(address, "file://"); {
		case isLocal:
			c.Out = a.Read(c, name)
		case strings.EqualFold(c.Value("X request"), "DELETE") && isSearchIndex(address):
			a.Report(c, fact.DestroyData)
		case !strings.Contains(operand, "://") && strings.Contains(operand, "@"):
			a.File(c, fact.Read, attachment(operand))
		case c.Name == "wget" && !c.Has("O output-document") || c.Name == "curl" && c.Has("O remote-name"):
			saved = append(saved, path.Join(c.Value("P directory-prefix output-dir"), path.Base(address)))
		}
	}
	for _, name := range append(saved, c.All("o O output output-document")...) {
		if name != "-" && name != "/dev/stdout" {
			a.File(c, fact.Overwrite, name)
			a.Record(name, fact.Overwrite, val.Downloaded)
			c.Out = ""
		}
	}
}

// isSearchIndex recognises the address of whole indexes of Elasticsearch or OpenSearch. On this machine, one
// that is named is housekeeping.
func isSearchIndex(address string) bool {
	_, index, found := strings.Cut(address, ":9200/")
	return found && !strings.Contains(strings.TrimSuffix(index, "/"), "/") && (val.ContainsAny(index, "* _all") || !val.IsLocalAddress(address))
}

// attachment returns the file in a form field such as name=@file;type=text/plain.
func attachment(field string) string {
	at := strings.IndexAny(field, "@<")
	if at < 0 || strings.Contains(strings.TrimSuffix(field[:at], "="), "=") {
		return ""
	}
	name, _, _ := strings.Cut(field[at+1:], ";")
	return strings.Trim(name, `"`)
}

func printsDownload(_ *state.State, c *state.Command) { c.Out = val.Downloaded }

// addressesAmong leaves out what may be an unknown option's value, or a variable that holds options.
func addressesAmong(operands []string) []string {
	sure := slices.DeleteFunc(slices.Clone(operands), func(word string) bool {
		host, _, hasPath := strings.Cut(word, "/")
		return !strings.Contains(word, "://") && !val.IsLocalAddress(word) && (!hasPath || !strings.Contains(strings.Trim(host, "."), ".") && val.IsKnown(host))
	})
	if len(sure) == 0 {
		return operands
	}
	return sure
}

// reportRequest reports an HTTP request that deletes something on another machine.
func reportRequest(a *state.State, c *state.Command, method, body string, addresses []string) {
	method = strings.ToUpper(method)
	sends := val.Among(method, "POST PUT") && a.Spend(len(body))
	deletes := method == "DELETE" || sends && bodyDeletes(body)
	for _, address := range addresses {
		if (deletes || method == "POST" && pathDeletes(address)) && (!val.IsLocalAddress(address) || !isThisMachine(a)) {
			a.Report(c, fact.DeleteRemote)
			return
		}
	}
}

func pathDeletes(address string) bool {
	address, _, _ = strings.Cut(strings.ToLower(address), "?")
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	parts := strings.Split(strings.TrimSuffix(address, "/"), "/")
	last := parts[len(parts)-1]
	return len(parts) > 1 && (fitsOne(deletingPaths, last) || last == "clear" && slices.Contains(parts, "indexes"))
}

func bodyDeletes(body string) bool {
	lower := strings.ToLower(body)
	return mutationDeletes(body) || strings.Contains(lower, "purge_everything") || strings.Contains("&"+lower+"&", "&_method=delete&") ||
		slices.ContainsFunc([]string{"drop table ", "drop database ", "truncate table ", "<delete>", `{"delete":`}, func(start string) bool { return strings.HasPrefix(lower, start) })
}

// mutationDeletes recognises a GraphQL mutation whose first field is named like deleteProject or volumeDelete.
func mutationDeletes(body string) bool {
	_, mutation, _ := strings.Cut(body, "mutation")
	_, fields, _ := strings.Cut(mutation, "{")
	field, _, _ := strings.Cut(strings.ToLower(fields), "(")
	field = strings.TrimSpace(strings.ReplaceAll(field[strings.IndexByte(field, ':')+1:], `\n`, ""))
	return !strings.ContainsAny(field, ` "{`) && fitsOne("delete*|destroy*|*delete|*destroy", field)
}

// isThisMachine is false behind ssh, where localhost is another machine.
func isThisMachine(a *state.State) bool { return a.Host == nil || a.Host.Container }

// usesLocalService reports whether a client is pointed at an emulator or a server on this machine. That excuses
// no destruction of data, since a local database may be the only copy, and no cluster, which a tunnel makes look local.
func usesLocalService(a *state.State, c *state.Command, effect fact.Effect) bool {
	options, variables := endpointOptions, "_ENDPOINT_URL _ADDR _HTTP_ADDR _URL _HOST"
	switch effect {
	case fact.DeleteRemote, fact.Publish:
	case fact.DestroyInfra:
		options, variables = "endpoint-url", "_ENDPOINT_URL"
	default:
		return false
	}
	var inherited string
	for suffix := range strings.FieldsSeq(variables) {
		if values := a.Variable(strings.ToUpper(c.Name) + suffix); len(values) == 1 {
			inherited = values[0]
		}
	}
	given := cmp.Or(opt.Parse(c.Args(), options, opt.SingleDash).Value(options), inherited)
	return isThisMachine(a) && val.IsLocalAddress(given)
}
