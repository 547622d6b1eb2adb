package engine

import (
	"strings"

	"ssg/engine/rules"
)

// asReleased fills in Globs, Lists and Appends for a caller that has no tool table, and gives only the tool's input.
func (call Call) asReleased() Call {
	call.Appends = call.Appends || call.Input["Append"] == true
	if call.Target != rules.Search || call.Client != "" || call.Lists || call.Globs != nil {
		return call
	}
	tool, mode := strings.ToLower(call.Tool), inputText(call, "output_mode")
	call.Lists = mode == "files_with_matches" || mode == "count" || tool != "rg" && !strings.Contains(tool, "grep") && !strings.Contains(tool, "content")
	for _, key := range []string{"glob", "include", "include_pattern", "Includes"} {
		values, isList := call.Input[key].([]any)
		if !isList {
			values = []any{call.Input[key]}
		}
		for _, value := range values {
			list, _ := value.(string)
			if !strings.Contains(list, "{") {
				list = strings.ReplaceAll(list, ",", " ")
			}
			call.Globs = append(call.Globs, strings.Fields(list)...)
		}
	}
	return call
}
