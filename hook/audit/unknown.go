package audit

import (
	"slices"

	"ssg/hook/clients"
)

// UnknownTools lists the tools that clients' hooks sent and that no table knows, each as "tool (client)".
func UnknownTools(records []Record) (names []string) {
	for i := range records {
		r := &records[i]
		if r.Door == "hook" && r.Tool != "" && r.Target == "" && clients.IsUnknown(r.Client, r.Tool) {
			names = append(names, r.Tool+" ("+r.Client+")")
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
