package inline

import (
	"slices"
	"strings"

	"ssg/engine/paths"
	"ssg/engine/shell/internal/state"
	"ssg/engine/shell/internal/val"
)

// DestroysData reports whether SQL drops, empties or overwrites something that holds data.
func DestroysData(sql string) bool {
	session := sqlSession{created: map[string]bool{}}
	for statement := range strings.SplitSeq(sqlCode(sql), ";") {
		words := strings.Fields(strings.ToUpper(statement))
		session.follow(outsideParentheses(words))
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
		if len(words) == 3 && session.created[words[2]] { // DROP TABLE, or DELETE FROM, a temporary table.
			continue
		}
		switch words[0] {
		case "DROP":
			// A migration drops what holds no rows in this way, to define it anew.
			redefines := val.Among(words[1], "POLICY TRIGGER FUNCTION PROCEDURE VIEW INDEX") && slices.Contains(words, "EXISTS") && !slices.Contains(words, "CASCADE")
			if !redefines && !val.Among(words[1], "TEMPORARY TEMP") {
				return true
			}
		case "TRUNCATE":
			return true
		case "DELETE":
			if takesAllRows(words) {
				session.changeAllRows()
			}
		case "ALTER":
			if at := slices.Index(words, "DROP"); at > 0 && !val.Among(val.First(words[at+1:]), "CONSTRAINT DEFAULT NOT INDEX KEY FOREIGN PRIMARY") {
				return true
			}
		}
	}
	return session.committed || session.pending
}

func takesAllRows(words []string) bool {
	at := slices.Index(words, "WHERE")
	return at < 0 || val.Among(strings.Join(words[at+1:], ""), "1=1 TRUE 1")
}

// sqlSession finds a change to every row that is not rolled back, in a table that was there before.
type sqlSession struct {
	created            map[string]bool // For each new table, whether it is temporary.
	defining           bool            // In the body of a function or trigger, which does not run now.
	pending, committed bool
	inTransaction      bool
}

func (s *sqlSession) changeAllRows() { s.pending, s.committed = true, s.committed || !s.inTransaction }

func (s *sqlSession) follow(words []string) {
	if val.First(words) == "WITH" && !slices.Contains(words, "INSERT") && !slices.Contains(words, "MERGE") {
		words = words[max(0, slices.Index(words, "UPDATE")):]
	}
	if len(words) > 2 && words[0] == "DO" && words[2] == "BEGIN" {
		words = words[3:]
	}
	switch verb := val.First(words); {
	case s.defining:
		s.defining = verb != "END" && !strings.HasPrefix(verb, "$")
	case verb == "CREATE" && (slices.Contains(words, "BEGIN") || slices.Contains(words, "DECLARE")):
		s.defining = true
	case verb == "CREATE":
		if at := slices.Index(words, "TABLE"); at > 0 {
			s.created[val.First(words[at+1:])] = val.Among(words[1], "TEMP TEMPORARY")
		}
	case verb == "BEGIN" || verb == "START":
		s.inTransaction = true
	case verb == "COMMIT" || verb == "END":
		s.committed, s.inTransaction = s.committed || s.pending, false
	case verb == "ROLLBACK" && !slices.Contains(words, "TO"):
		s.pending, s.inTransaction = false, false
	case verb == "UPDATE" && slices.Index(words, "SET") > 1 && takesAllRows(words) && !endsUnknown(words):
		if _, isNew := s.created[words[1]]; !isNew {
			s.changeAllRows()
		}
	}
}

// endsUnknown recognises a clause that comes from a variable, and so may be a WHERE.
func endsUnknown(words []string) bool {
	last := len(words) - 1
	return val.StartsUnknown(words[last]) && !strings.HasSuffix(words[last-1], "=")
}

// outsideParentheses drops subqueries, whose WHERE limits nothing around them.
func outsideParentheses(words []string) []string {
	depth := 0
	return strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth = max(0, depth-1)
		case depth == 0:
			return r
		}
		return ' '
	}, strings.Join(words, " ")))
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
