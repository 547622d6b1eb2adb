package tomledit

import (
	"errors"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"ssg/resources/jsonedit"
)

// Items decodes each [[path]] table of a file, with its sub-tables, as a map[string]any.
func Items(data []byte, path ...string) ([]any, error) {
	s, err := parse(data, path[:1])
	if err != nil {
		return nil, err
	}
	if len(path) > 1 && s.values == nil && len(s.items(path[:1])) > 0 {
		return nil, errors.New(dotted(path[:1]) + " must be a table")
	}
	var items []any
	for _, item := range s.items(path) {
		text := ""
		for _, st := range item {
			text += s.text(st.lines) + "\n"
		}
		var value any
		if err := toml.Unmarshal([]byte(text), &value); err != nil {
			return nil, err
		}
		for _, name := range path {
			table, _ := value.(map[string]any)
			value = table[name]
		}
		list, _ := value.([]any)
		if len(list) != 1 {
			return nil, errors.New(dotted(path) + " must be a list of tables, each under [[" + dotted(path) + "]]")
		}
		items = append(items, list[0])
	}
	return items, nil
}

func (s *source) items(path []string) (items [][]statement) {
	for _, st := range s.statements {
		if st.header && slices.Equal(st.path, path) {
			items = append(items, nil)
		}
		if len(items) > 0 && st.under(path) && (st.header || st.section >= len(path)) {
			items[len(items)-1] = append(items[len(items)-1], st)
		}
	}
	return items
}

// AppendItem adds a [[path]] table at the end of the file. A field whose value is a list of objects becomes such
// tables in turn, and has to come last.
func AppendItem(data []byte, path []string, fields jsonedit.Object) ([]byte, error) {
	s, err := parse(data, path[:1])
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(s.statements, func(st statement) bool { return st.isInline(path) }); i >= 0 {
		return nil, s.errorAt(i, "%s is written inline, which cannot be edited safely; give each item a [[%[1]s]] header", dotted(path))
	}
	eol := jsonedit.LineEnding(data)
	text, err := renderItem(path, fields, eol)
	if err != nil {
		return nil, err
	}
	if data = slices.Concat(data, []byte(text+eol)); len(s.data) > s.start {
		data = s.withLine(len(s.data), eol+text)
	}
	return dataOf(s.edited(path[:1], data))
}

func renderItem(path []string, fields jsonedit.Object, eol string) (string, error) {
	text := "[[" + dotted(path) + "]]"
	for _, field := range fields {
		inner, nested := field.Value.([]jsonedit.Object)
		if !nested {
			line, err := render(field)
			if text += eol + line; err != nil {
				return "", err
			}
		}
		for _, item := range inner {
			lines, err := renderItem(append(slices.Clip(path), field.Name), item, eol)
			if text += eol + eol + lines; err != nil {
				return "", err
			}
		}
	}
	return text, nil
}

// RemoveItems takes out the [[path]] tables that goes picks.
func RemoveItems(data []byte, path []string, goes func(item map[string]any) bool) ([]byte, error) {
	items, err := Items(data, path...)
	for i, item := range slices.Backward(items) {
		if err == nil && goes(item.(map[string]any)) {
			data, err = remove(data, path[:1], func(s *source) []statement { return s.items(path)[i] })
		}
	}
	return data, err
}

// HasHeader reports whether a table has a line [table] of its own.
func HasHeader(data []byte, table []string) bool {
	s, err := parse(data, table)
	return err == nil && s.hasHeader(table)
}

// RemoveKey takes a key out of a table, and if asked the header too where no other key stands under that.
func RemoveKey(data []byte, table []string, key string, header bool) ([]byte, error) {
	return remove(data, table, func(s *source) []statement {
		own := slices.DeleteFunc(slices.Clone(s.statements), func(st statement) bool {
			return !st.under(table) || st.section != len(table) && !slices.Equal(st.path, table)
		})
		others := func(st statement) bool { return !slices.Equal(st.path, append(slices.Clip(table), key)) }
		if header && len(own) == 2 && !others(own[1]) {
			return own
		}
		return slices.DeleteFunc(own, others)
	})
}

func remove(data []byte, table []string, pick func(*source) []statement) ([]byte, error) {
	s, err := parse(data, table)
	if err != nil {
		return nil, err
	}
	return dataOf(s.edited(table, s.dropping(pick(s))))
}

// Value decodes the value that those keys lead to. A broken file has none.
func Value(data []byte, keys []any) any {
	var table []string
	for _, key := range keys[:len(keys)-1] {
		table = append(table, key.(string))
	}
	values, _, _ := Get(data, table)
	return values[keys[len(keys)-1].(string)]
}
