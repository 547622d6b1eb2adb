package kind

import (
	"bytes"

	"ssg/reconcile"
)

// Marker stands near the top of every text file that is wholly ssg's.
const Marker = "Managed by ssg."

const (
	stampOpen  = Marker + " ["
	stampWidth = 16
)

// Stamp puts a file's own hash behind its marker. With that, any machine can tell the user's edit from an
// older version, even without state.
func Stamp(text []byte) []byte {
	return bytes.Replace(text, []byte(Marker), []byte(stampOpen+reconcile.Digest(PlainText(text))[:stampWidth]+"]"), 1)
}

// isPristine reports whether a file is as some version of ssg stamped it.
func isPristine(text []byte) bool {
	head, rest, found := bytes.Cut(text, []byte(stampOpen))
	if !found || len(rest) <= stampWidth {
		return false
	}
	return bytes.Equal(Stamp(bytes.Join([][]byte{head, rest[stampWidth+1:]}, []byte(Marker))), text)
}

// PlainText undoes what git and editors do to a file unasked: a byte order mark and CRLF.
func PlainText(text []byte) []byte {
	if text = bytes.TrimPrefix(text, []byte("\uFEFF")); !bytes.ContainsRune(text, '\r') {
		return text // Without a copy.
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}
