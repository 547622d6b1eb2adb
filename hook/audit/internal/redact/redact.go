// Package redact makes a command fit to be stored: without secrets and files' content, and of bounded length.
package redact

import (
	"strings"
	"unicode/utf8"
)

// MaxText is how many bytes of one field are kept. A longer command is mostly a file's content.
const MaxText = 2000

// minSecretLength is the least that a secret has to have to be known again elsewhere.
const minSecretLength = 4

// Text is what became of a text.
type Text struct {
	Kept string

	sent     string
	bodiless string   // As sent, but for the bodies of heredocs and their like.
	secrets  []string // What stands hidden in it.
	setting  setting
}

// Of redacts a text.
func Of(text string) Text {
	r := Text{sent: text, bodiless: cutBodies(text)}
	r.setting = settingOf(r.bodiless)
	r.hide()
	return r
}

// Part redacts a piece of the text, such as one command of a line. Alone, a piece may lack what gives a secret
// away, as "echo hunter2" lacks the "| sudo -S" after it, and a heredoc's line does not show that it is one.
func (r Text) Part(text string) string {
	piece := Text{sent: text, bodiless: cutBodies(text), setting: settingOf(text)}
	if r.isFromBody(piece.bodiless) {
		return CutMark(len(text))
	}
	for _, secret := range r.secrets {
		if secret = strings.Trim(secret, `"'`); len(secret) >= minSecretLength {
			piece.bodiless = strings.ReplaceAll(piece.bodiless, secret, Hidden)
		}
	}
	piece.setting.inProgram = piece.setting.inProgram || r.setting.inProgram
	if r.setting.pipesSecret && len(r.bodiless) > MaxText { // The piece may lie where no secrets were looked for.
		piece.setting.pipesSecret, piece.setting.goesOn = true, true
	}
	piece.hide()
	return piece.Kept
}

// isFromBody goes by words, since the analysis may have taken a command's wrappers and quotes off.
func (r Text) isFromBody(piece string) bool {
	outside := r.bodiless
	if len(outside) > MaxText && strings.Contains(outside[MaxText:], "<<") { // Heredocs were not looked for that far.
		outside = outside[:MaxText]
	}
	if outside == r.sent {
		return false
	}
	for line := range strings.Lines(piece[:min(len(piece), MaxText)]) {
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

// hide makes Kept of bodiless. It looks past the end of what is kept, since half a secret might not be recognised.
func (r *Text) hide() {
	whole, around := r.bodiless, r.setting
	seen, end := whole[:min(len(whole), 2*MaxText)], keptLength(whole)
	around.goesOn = around.goesOn || len(seen) < len(whole)
	var out strings.Builder
	copied := 0
	for _, secret := range findSecrets(seen, around) {
		r.secrets = append(r.secrets, whole[secret.start:secret.end])
		if secret.start < end {
			out.WriteString(whole[copied:secret.start] + Hidden)
			copied = min(secret.end, end)
		}
	}
	r.Kept = out.String() + whole[copied:end]
	if end < len(whole) {
		r.Kept += " " + CutMark(len(whole)-end)
	}
}

// keptLength ends a long text between words if that costs little, and else between characters.
func keptLength(text string) int {
	const longestWord = 100
	if len(text) <= MaxText {
		return len(text)
	}
	if space := strings.LastIndexAny(text[:MaxText], " \t\n"); space >= MaxText-longestWord {
		return space
	}
	end := MaxText
	for end > MaxText-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}
