package audit

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"ssg/engine/rules"
)

// sieve rules lines out by their bytes, because decoding one costs a hundred times as much as searching it.
// It passes every line that the filter would pick, and a few more.
type sieve struct {
	filter Filter
	// wanted holds, for each part of the filter, the texts of which a line must have one. The likely rarest is first.
	wanted [][]needle
	found  []span
}

// span is the place of a line.
type span struct{ start, end int }

type needle struct {
	text    []byte
	anyCase bool // It is the filter's text, and not a whole member.
}

func newSieve(f Filter) *sieve {
	s := &sieve{filter: f}
	add := func(key, value string) {
		if value != "" {
			s.wanted = append(s.wanted, []needle{{text: member(key, value)}})
		}
	}
	add("id", f.ID)
	add("conversation", f.Conversation)
	for word := range strings.FieldsSeq(f.Text) {
		s.wanted = append(s.wanted, []needle{{bytes.Map(fold, escaped(word)), true}})
	}
	add("rule_id", f.Rule)
	var decisions []needle
	for _, verdict := range f.Decisions {
		decisions = append(decisions, needle{text: member("decision", string(verdict))})
		if verdict == rules.Block {
			decisions = append(decisions, needle{text: member("approval", Denied)})
		}
		if verdict == rules.Block && f.NotRun {
			decisions = append(decisions, needle{text: []byte(`"prompted":true`)})
		}
	}
	if decisions != nil {
		s.wanted = append(s.wanted, decisions)
	}
	add("tool", f.Tool)
	add("client", f.Client)
	add("project", f.Project)
	return s
}

// sift returns the places of the lines that pass, in order. The result is good until the next call.
func (s *sieve) sift(data []byte) []span {
	s.found = s.found[:0]
	if len(s.wanted) == 0 {
		start := 0
		for line := range bytes.Lines(data) {
			s.found = append(s.found, span{start, start + len(line)})
			start += len(line)
		}
	} else {
		counts := sample(data)
		s.leadByRarestWord(counts)
		for _, n := range s.wanted[0] {
			s.findLines(data, n, counts)
		}
		slices.SortFunc(s.found, func(a, b span) int { return a.start - b.start })
	}
	return slices.DeleteFunc(slices.Compact(s.found), func(line span) bool { return !s.passes(data[line.start:line.end]) })
}

// byteCounts says how often each byte occurs.
type byteCounts [256]int

func sample(data []byte) *byteCounts {
	var counts byteCounts
	for _, c := range data[:min(len(data), 4<<10)] {
		counts[c]++
	}
	return &counts
}

// leadByRarestWord chooses, where the search goes by the text, which of its words it goes by.
func (s *sieve) leadByRarestWord(counts *byteCounts) {
	least := math.MaxInt
	for i := 0; i < len(s.wanted) && s.wanted[i][0].anyCase; i++ {
		if _, _, count := s.wanted[i][0].rarest(counts); count < least {
			least, s.wanted[0], s.wanted[i] = count, s.wanted[i], s.wanted[0]
		}
	}
}

// findLines skips ahead by the needle's rarest byte. bytes.Index would go by its first, which is often common.
func (s *sieve) findLines(data []byte, n needle, counts *byteCounts) {
	anchor, spellings, _ := n.rarest(counts)
	for _, c := range spellings {
		for start := 0; start+len(n.text) <= len(data); start++ {
			skip := bytes.IndexByte(data[start+anchor:], c)
			if skip < 0 {
				break
			}
			if start += skip; n.starts(data[start:]) && (!n.anyCase || inText(data[:start])) {
				line := lineAround(data, start)
				s.found = append(s.found, line)
				start = line.end - 1
			}
		}
	}
}

var unsearched = []string{`"time":`, `"source":`, `"target":`, `"digest":`, `"policy":`, `"ssg":`, `"user":`, `"host":`}

// inText reports whether what follows these bytes may be part of a text that is searched. Every line has the keys
// and a time, so a search for "tool" or for a date would otherwise decode them all.
func inText(before []byte) bool {
	before = before[:max(0, bytes.LastIndexByte(before, '"'))]
	if !bytes.HasSuffix(before, []byte(`":`)) {
		return bytes.HasSuffix(before, []byte(`\`))
	}
	return !slices.ContainsFunc(unsearched, func(key string) bool { return bytes.HasSuffix(before, []byte(key)) })
}

func (s *sieve) passes(line []byte) bool {
	if !s.filter.Since.IsZero() || !s.filter.Until.IsZero() {
		var moment time.Time
		if moment.UnmarshalText(stringAfter(line, `time":"`)) == nil && !s.filter.spans(moment) {
			return false
		}
	}
	for _, needles := range s.wanted[min(1, len(s.wanted)):] {
		if !slices.ContainsFunc(needles, func(n needle) bool { return n.within(line) }) {
			return false
		}
	}
	return true
}

// rarest finds the needle's character that occurs least often. It returns the place of its last byte, what that byte
// is in each of its cases, and their count.
func (n needle) rarest(counts *byteCounts) (anchor int, spellings []byte, least int) {
	least = math.MaxInt
	for at, r := range string(n.text) {
		cases, last := []rune{r}, utf8.RuneLen(r)-1
		if n.anyCase {
			cases = casesOf(r)
		}
		var ends []byte
		count := 0
		for _, c := range cases {
			ends, count = append(ends, string(c)[last]), count+counts[string(c)[last]]
		}
		if count < least {
			least, anchor, spellings = count, at+last, ends
		}
	}
	return anchor, spellings, least
}

func (n needle) starts(data []byte) bool {
	data = data[:min(len(data), len(n.text))]
	return bytes.Equal(data, n.text) || n.anyCase && bytes.EqualFold(data, n.text)
}

func (n needle) within(line []byte) bool {
	if n.anyCase {
		line = bytes.Map(fold, line)
	}
	return bytes.Contains(line, n.text)
}

func lineAround(data []byte, at int) span {
	line := span{bytes.LastIndexByte(data[:at], '\n') + 1, len(data)}
	if length := bytes.IndexByte(data[at:], '\n'); length >= 0 {
		line.end = at + length + 1
	}
	return line
}

// stringAfter returns what stands between a key and the next quote, undecoded.
func stringAfter(line []byte, key string) []byte {
	_, rest, _ := bytes.Cut(line, []byte(key))
	value, _, _ := bytes.Cut(rest, []byte(`"`))
	return value
}
