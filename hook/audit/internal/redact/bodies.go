package redact

import (
	"fmt"
	"strings"
)

func cutBodies(text string) string {
	text = cutHeredocs(text)
	// PowerShell's here-strings, and a patch given as an argument.
	for _, ends := range [][2]string{{"@'", "\n'@"}, {`@"`, "\n\"@"}, {"*** Begin Patch", "\n*** End Patch"}} {
		text = cutBetween(text, ends[0], ends[1])
	}
	return text
}

// cutBetween cuts the lines between one that ends in opening and the next closing.
func cutBetween(text, opening, closing string) string {
	var out strings.Builder
	for at := 0; ; {
		found := strings.Index(text[at:], opening)
		if found < 0 {
			return out.String() + text
		}
		at += found + len(opening)
		rest, endsLine := strings.CutPrefix(strings.TrimPrefix(text[at:], "\r"), "\n")
		if !endsLine {
			continue
		}
		size := strings.Index(rest, closing) + 1
		if size == 0 {
			return out.String() + text
		}
		out.WriteString(text[:len(text)-len(rest)] + CutMark(size) + "\n")
		text, at = rest[size:], 0
	}
}

// CutMark stands for so many bytes that were left out.
func CutMark(size int) string { return fmt.Sprintf("[%d bytes cut]", size) }

// cutHeredocs goes by the text and not by shell syntax, so that it also finds the heredocs in a quoted script.
func cutHeredocs(text string) string {
	if !strings.Contains(text, "<<") {
		return text
	}
	var out strings.Builder
	for text != "" && out.Len() <= MaxText {
		line, rest, more := strings.Cut(text, "\n")
		if !more {
			break
		}
		out.WriteString(line + "\n")
		text = rest
		for _, delimiter := range delimiters(line) {
			size, closed := heredocSize(text, delimiter)
			if !closed && delimiter != strings.ToUpper(delimiter) {
				break // More likely a shift, as in 1 << bits.
			}
			if size > 0 {
				out.WriteString(CutMark(size) + "\n")
			}
			end, rest, more := strings.Cut(text[size:], "\n")
			if text = text[size:]; more {
				out.WriteString(end + "\n")
				text = rest
			}
		}
	}
	return out.String() + text
}

// delimiters lists the words that end the heredocs which a line opens.
func delimiters(line string) []string {
	var words []string
	for {
		_, rest, found := strings.Cut(line, "<<")
		if !found {
			return words
		}
		if line = strings.TrimLeft(rest, "<"); line != rest {
			continue
		}
		line = strings.TrimLeft(strings.TrimPrefix(line, "-"), " \t")
		if quoted, found := strings.CutPrefix(line, "'"); found {
			if word, _, closed := strings.Cut(quoted, "'"); closed && word != "" && !strings.ContainsAny(word, `"\`) {
				words = append(words, word)
				continue
			}
		}
		line = strings.TrimLeft(line, "'\"\\")
		if word := line[:wordEnd(line, 0)]; word != "" && !isDigit(word[0]) {
			words = append(words, word)
		}
	}
}

// heredocSize measures the lines before the delimiter's, which may also close the quotes of a script around it.
func heredocSize(text, delimiter string) (size int, closed bool) {
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(line, "\t"), delimiter); ok && strings.Trim(rest, "'\")\r\n") == "" {
			return size, true
		}
		size += len(line)
	}
	return size, false
}
