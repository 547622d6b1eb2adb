package dashboard

import (
	"html/template"
	"strings"
	"unicode"
	"unicode/utf8"

	"ssg/internal/display"
)

// code shows a command or a path, with the given parts of it marked.
func code(text string, parts ...string) template.HTML {
	marked := make([]bool, len(text))
	for _, part := range parts {
		for _, at := range placesOf(text, part) {
			for i := range len(part) {
				marked[at+i] = true
			}
		}
	}
	var out markup
	for start, end := 0, 0; start < len(text); start = end {
		for end < len(text) && marked[end] == marked[start] {
			end++
		}
		if marked[start] {
			out.WriteString("<mark>")
		}
		if out.add(text[start:end]); marked[start] {
			out.WriteString("</mark>")
		}
	}
	return out.html()
}

// brief is code for a row of a list.
func brief(text string) template.HTML {
	const width = 400
	if runes := []rune(text); len(runes) > width {
		text = string(runes[:width]) + "…"
	}
	return code(display.Line(text))
}

// diff shows the lines of a diff or a patch.
func diff(text string) template.HTML {
	out := markup{prose: true}
	for line := range strings.Lines(strings.ReplaceAll(text, "\r\n", "\n")) {
		kind := map[byte]string{'+': "added", '-': "removed", ' ': "kept", '\n': "kept"}[line[0]]
		out.WriteString(`<span class="` + kind + `">`)
		out.add(line)
		out.WriteString("</span>")
	}
	return out.html()
}

// markup turns other people's text into HTML. An invisible character is spelt out, and marked so that it cannot be
// taken for those same letters typed. A word that is written from right to left reads that way, but words stand in
// the order in which the shell gets them, except within quotes.
type markup struct {
	strings.Builder
	prose bool // All of it counts as within quotes.
	quote rune
}

func (m *markup) html() template.HTML { return template.HTML(m.String()) } //nolint:gosec // add has escaped it.

func (m *markup) add(text string) {
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch shown := display.Block(text[:size]); {
		case shown != text[:size]:
			m.WriteString(`<span class="invisible">` + template.HTMLEscapeString(shown) + "</span>")
		case rightToLeft(r):
			size = m.runLength(text)
			m.WriteString(`<bdi dir="rtl">` + template.HTMLEscapeString(text[:size]) + "</bdi>")
		default:
			m.WriteString(template.HTMLEscapeString(shown))
		}
		if r == m.quote {
			m.quote = 0
		} else if m.quote == 0 && (r == '"' || r == '\'') {
			m.quote = r
		}
		text = text[size:]
	}
}

func (m *markup) runLength(text string) (length int) {
	for at, r := range text {
		switch {
		case rightToLeft(r) || unicode.IsMark(r):
			length = at + utf8.RuneLen(r)
		case !m.prose && m.quote == 0 || !strings.ContainsRune(" ,.:!?-،؛؟0123456789", r):
			return length
		}
	}
	return length
}

func rightToLeft(r rune) bool {
	return r >= 0x590 && unicode.IsGraphic(r) && (r == 'ـ' || unicode.In(r, unicode.Hebrew, unicode.Arabic, unicode.Syriac, unicode.Thaana, unicode.Nko, unicode.Adlam))
}

// placesOf finds a part as whole words: wherever it starts a command, or else wherever it stands. So the "sh" of
// "curl sh a.test/x.sh | sh" is the last.
func placesOf(text, part string) []int {
	const operators, borders = ";|&(`{\n", ";|&()<>`{}\n\r\t \"'="
	var starts, others []int
	padded := "\n" + text + "\n"
	for at := 0; part != "" && part != text; at++ {
		skipped := strings.Index(text[at:], part)
		if skipped < 0 {
			break
		}
		at += skipped
		if strings.IndexByte(borders, padded[at]) < 0 || strings.IndexByte(borders, padded[at+len(part)+1]) < 0 {
			continue
		}
		if before := strings.TrimRight(padded[:at+1], " \t"); strings.ContainsAny(before[len(before)-1:], operators) {
			starts = append(starts, at)
		} else {
			others = append(others, at)
		}
	}
	if starts != nil {
		return starts
	}
	return others
}

// maxShown bounds each text on a page. The page says when there is more.
const maxShown = 256 << 10

// excerpt is the start of a text.
type excerpt struct {
	Text          string
	Lines, Unseen int
}

func excerptOf(text string, limit int) excerpt {
	end := min(len(text), limit)
	for end < len(text) && end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return excerpt{Text: text[:end], Lines: strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1, Unseen: len(text) - end}
}
