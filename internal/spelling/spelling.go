// Package spelling finds the name that a mistyped one was meant to be.
package spelling

import "strings"

// Nearest returns the first of the known names that is fewest edits from word, ignoring case. Slip reports
// whether it is near enough to pass for a slip of the hand.
func Nearest(word string, known []string) (name string, slip bool) {
	const longest = 200 // The work grows with the product of the two lengths.
	typed := []rune(strings.ToLower(word))
	typed = typed[:min(len(typed), longest)]
	best := -1
	for _, candidate := range known {
		if edits := distance(typed, []rune(strings.ToLower(candidate))); best < 0 || edits < best {
			name, best = candidate, edits
		}
	}
	return name, best >= 0 && best <= max(2, len(typed)/3)
}

// distance counts the insertions, deletions and replacements that turn a into b.
func distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
