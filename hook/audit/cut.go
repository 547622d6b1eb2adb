package audit

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// maxText is how many bytes of one field are kept. A longer command is mostly a file's content.
const maxText = 2000

// minSecretLength is the least that a secret has to have to be known again elsewhere.
const minSecretLength = 4

// redacted is the record as it may be stored.
func (r Record) redacted() Record {
	command := redact(r.Command)
	r.Command, r.Matched = command.text, command.part(r.Matched)
	for _, text := range []*string{&r.Path, &r.Reason, &r.Tool, &r.Subagent} {
		*text = Redact(*text)
	}
	for _, name := range []*string{&r.ID, &r.Client, &r.Door, &r.Project, &r.Conversation, &r.RuleID, &r.Source} {
		*name = (*name)[:min(len(*name), maxText)]
	}
	return r
}

// Redact returns text as the log keeps it: without heredoc bodies and secrets, and of bounded length.
func Redact(text string) string { return redact(text).text }

// redaction is what became of a text.
type redaction struct {
	text    string
	cut     bool     // Some of it is left out for its length, or as a file's content.
	secrets []string // What stands hidden in it.

	sent     string
	bodiless string // As sent, but for the bodies of heredocs and their like.
	setting  setting
}

func redact(text string) redaction {
	r := redaction{sent: text, bodiless: cutBodies(text)}
	r.setting = settingOf(r.bodiless)
	r.hide()
	return r
}

// part is Redact for a piece of the text, such as one command of a line. Alone, a piece may lack what gives a secret
// away, as "echo hunter2" lacks the "| sudo -S" after it, and a heredoc's line does not show that it is one.
func (r redaction) part(text string) string {
	piece := redaction{sent: text, bodiless: cutBodies(text), setting: settingOf(text)}
	if r.isFromBody(piece.bodiless) {
		return cutMark(len(text))
	}
	for _, secret := range r.secrets {
		if secret = strings.Trim(secret, `"'`); len(secret) >= minSecretLength {
			piece.bodiless = strings.ReplaceAll(piece.bodiless, secret, hidden)
		}
	}
	piece.setting.inProgram = piece.setting.inProgram || r.setting.inProgram
	if r.setting.pipesSecret && len(r.bodiless) > maxText { // The piece may lie where no secrets were looked for.
		piece.setting.pipesSecret, piece.setting.goesOn = true, true
	}
	piece.hide()
	return piece.text
}

// isFromBody goes by words, since the analysis may have taken a command's wrappers and quotes off.
func (r redaction) isFromBody(piece string) bool {
	outside := r.bodiless
	if len(outside) > maxText && strings.Contains(outside[maxText:], "<<") { // Heredocs were not looked for that far.
		outside = outside[:maxText]
	}
	if outside == r.sent {
		return false
	}
	for line := range strings.Lines(piece[:min(len(piece), maxText)]) {
		if strings.HasSuffix(line, " bytes cut]\n") {
			continue
		}
		for word := range strings.FieldsSeq(line) {
			if word = strings.Trim(word, `"'`); !strings.Contains(outside, word) && strings.Contains(r.sent, word) {
				return true
			}
		}
	}
	return false
}

// hide makes text of bodiless. It looks past the end of what is kept, since half a secret might not be recognised.
func (r *redaction) hide() {
	whole, around := r.bodiless, r.setting
	seen, end := whole[:min(len(whole), 2*maxText)], keptLength(whole)
	around.goesOn = around.goesOn || len(seen) < len(whole)
	var out strings.Builder
	copied := 0
	for _, secret := range findSecrets(seen, around) {
		r.secrets = append(r.secrets, whole[secret.start:secret.end])
		if secret.start < end {
			out.WriteString(whole[copied:secret.start] + hidden)
			copied = min(secret.end, end)
		}
	}
	r.text, r.cut = out.String()+whole[copied:end], whole != r.sent || end < len(whole)
	if end < len(whole) {
		r.text += " " + cutMark(len(whole)-end)
	}
}

// keptLength ends a long text between words if that costs little, and else between characters.
func keptLength(text string) int {
	const longestWord = 100
	if len(text) <= maxText {
		return len(text)
	}
	if space := strings.LastIndexAny(text[:maxText], " \t\n"); space >= maxText-longestWord {
		return space
	}
	end := maxText
	for end > maxText-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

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
		out.WriteString(text[:len(text)-len(rest)] + cutMark(size) + "\n")
		text, at = rest[size:], 0
	}
}

func cutMark(size int) string { return fmt.Sprintf("[%d bytes cut]", size) }

// cutHeredocs goes by the text and not by shell syntax, so that it also finds the heredocs in a quoted script.
func cutHeredocs(text string) string {
	if !strings.Contains(text, "<<") {
		return text
	}
	var out strings.Builder
	for text != "" && out.Len() <= maxText {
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
				out.WriteString(cutMark(size) + "\n")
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
