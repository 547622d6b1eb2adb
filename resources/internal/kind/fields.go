package kind

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"ssg/resources/jsonedit"
)

// Fields pairs names with values, in order.
func Fields(pairs ...any) jsonedit.Object {
	fields := make(jsonedit.Object, 0, len(pairs)/2)
	for pair := range slices.Chunk(pairs, 2) {
		fields = append(fields, jsonedit.Field{Name: pair[0].(string), Value: pair[1]})
	}
	return fields
}

// hasFields reports whether a decoded entry has those values.
func hasFields(entry any, fields jsonedit.Object) bool {
	return reflect.DeepEqual(ownPart(entry, fields), fields)
}

// ownPart copies, from a decoded entry, the fields that model names. Any other may hold a secret.
func ownPart(entry any, model jsonedit.Object) jsonedit.Object {
	members, _ := entry.(map[string]any)
	part := jsonedit.Object{}
	for _, field := range model {
		value, found := members[field.Name]
		if inner, nested := field.Value.(jsonedit.Object); nested {
			value = ownPart(value, inner)
		}
		if found {
			part = append(part, jsonedit.Field{Name: field.Name, Value: writable(value)})
		}
	}
	return part
}

// writable turns a decoded value into one that the editors can write.
func writable(value any) any {
	switch value := value.(type) {
	case string, bool, jsonedit.Object:
		return value
	case int64:
		return int(value)
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return int(whole)
		}
		return value.String()
	case []any:
		var texts []string
		for _, item := range value {
			texts = append(texts, fmt.Sprint(writable(item)))
		}
		return texts
	}
	return "..."
}
