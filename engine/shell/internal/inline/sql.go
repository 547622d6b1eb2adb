package inline

import (
	"slices"
	"strings"

	"ssg/engine/paths"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// DestroysData reports whether SQL drops or empties something that holds data.
func DestroysData(sql string) bool {
	for statement := range strings.SplitSeq(sqlCode(sql), ";") {
		words := strings.Fields(strings.ToUpper(statement))
		for len(words) > 0 && val.Among(words[0], "BEGIN DO $$ GO") {
			words = words[1:]
		}
		if val.First(words) == "IF" { // T-SQL, and PL/pgSQL.
			words = words[max(0, slices.IndexFunc(words, func(word string) bool { return val.Among(word, "DROP TRUNCATE") })):]
		}
		if val.First(words) == "WITH" {
			words = words[max(0, slices.Index(words, "DELETE")):]
		}
		if len(words) < 2 || !val.IsNameChar(rune(words[1][0])) && !strings.ContainsAny(words[1][:1], "\"`[") { // As in pandas' "drop > 1".
			continue
		}
		switch words[0] {
		case "DROP":
			if !val.Among(words[1], "TEMPORARY TEMP") {
				return true
			}
		case "TRUNCATE":
			return true
		case "DELETE":
			at := slices.Index(words, "WHERE")
			if at < 0 || val.Among(strings.Join(words[at+1:], ""), "1=1 TRUE 1") {
				return true
			}
		case "ALTER":
			if at := slices.Index(words, "DROP"); at > 0 && !val.Among(val.First(words[at+1:]), "CONSTRAINT DEFAULT NOT INDEX KEY FOREIGN PRIMARY") {
				return true
			}
		}
	}
	return false
}

// sqlCode blanks out strings and comments, and ends a statement at a client's own commands such as \c.
func sqlCode(sql string) string {
	var code strings.Builder
	for sql != "" {
		opener, closer, blank := 1, "", " "
		switch {
		case sql[0] == '\'':
			closer, blank = "'", " '' "
		case strings.HasPrefix(sql, "--"):
			closer = "\n"
		case strings.HasPrefix(sql, "/*"):
			opener, closer = 2, "*/"
		case sql[0] == '\\' || strings.HasPrefix(sql, "\n."):
			closer, blank = "\n", ";"
		default:
			code.WriteByte(sql[0])
			sql = sql[1:]
			continue
		}
		_, sql, _ = strings.Cut(sql[opener:], closer)
		code.WriteString(blank)
	}
	return code.String()
}

func IsScratchDatabase(a *state.State, name string) bool {
	return name == "" || name == ":memory:" || a.PlaceOf(name) == paths.Temp
}
