package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"ssg/engine/rules"
)

// Filter picks decisions. A zero field picks all.
type Filter struct {
	Decisions    []rules.Verdict // Any of these. Block also picks an ask that a person denied.
	NotRun       bool            // Block also picks an ask that the client's prompt got, and that is not known to have run.
	ID           string
	Client       string
	Tool         string
	Rule         string
	Project      string
	Conversation string
	Text         string // Words, each of which is a part of some text in the record. Case does not count.
	Since        time.Time
	Until        time.Time // Not included.
}

// Verdicts lists the decisions that a record can hold, mildest first.
func Verdicts() []rules.Verdict {
	return []rules.Verdict{rules.Allow, rules.Shadow, rules.Log, rules.Ask, rules.Force, rules.Block}
}

// Stopped lists the decisions that keep a call from running as it was sent.
func Stopped() []rules.Verdict { return []rules.Verdict{rules.Block, rules.Force} }

// ParseVerdicts reads decisions as a user lists them. Deny is the rule language's word for block.
func ParseVerdicts(lists ...string) ([]rules.Verdict, error) {
	var verdicts []rules.Verdict
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(lists, " "), ",", " ")) {
		verdict := rules.Verdict(strings.ToLower(name))
		if verdict == "deny" {
			verdict = rules.Block
		}
		if !slices.Contains(Verdicts(), verdict) {
			return nil, fmt.Errorf("unknown decision %q; use allow, shadow, log, ask, force or block", name)
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts, nil
}

// ParseTime reads an age (90s, 15m, 2h, 7d), a local date or time, or an RFC 3339 time. No text is the zero time.
func ParseTime(text string, now time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if age, ok := ParseDuration(text); ok {
		return now.Add(-age), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if moment, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, errors.New(strconv.Quote(text) + " is not a time; use an age such as 30m, 2h or 7d, or a date such as 2026-01-31 or 2026-01-31T14:00")
}

// ParseDuration reads 90s, 15m, 2h or 7d.
func ParseDuration(text string) (time.Duration, bool) {
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		days, err := strconv.ParseUint(number, 10, 16)
		return time.Duration(days) * day, err == nil
	}
	duration, err := time.ParseDuration(text)
	return duration, err == nil && duration >= 0
}

// Match reports whether the filter picks a record. It never picks an event.
func (f Filter) Match(r Record) bool {
	return r.Decision != "" &&
		f.decides(r) &&
		cmp.Or(f.ID, r.ID) == r.ID &&
		cmp.Or(f.Client, r.Client) == r.Client &&
		cmp.Or(f.Tool, r.Tool) == r.Tool &&
		cmp.Or(f.Rule, r.RuleID) == r.RuleID &&
		cmp.Or(f.Project, r.Project) == r.Project &&
		cmp.Or(f.Conversation, r.Conversation) == r.Conversation &&
		f.spans(r.Time) && f.finds(r)
}

func (f Filter) decides(r Record) bool {
	return len(f.Decisions) == 0 || slices.Contains(f.Decisions, r.Decision) ||
		(r.Approval == Denied || f.NotRun && r.NotRun()) && slices.Contains(f.Decisions, rules.Block)
}

func (f Filter) spans(moment time.Time) bool {
	return !moment.Before(f.Since) && (f.Until.IsZero() || moment.Before(f.Until))
}

func (f Filter) finds(r Record) bool {
	if f.Text == "" {
		return true
	}
	texts := []string{
		r.Command, r.Path, r.Reason, r.Matched, r.RuleID, r.Tool, r.Subagent, r.Client, r.Door, r.Project,
		r.Conversation, r.ID, r.Approval, string(r.Decision), r.Cwd, r.Grant,
	}
	for _, file := range r.Details().Files {
		texts = append(texts, file.Path)
	}
	all := strings.Map(fold, strings.Join(texts, " "))
	return !slices.ContainsFunc(strings.Fields(f.Text), func(word string) bool { return !strings.Contains(all, strings.Map(fold, word)) })
}

// fold gives all cases of a letter one spelling.
func fold(r rune) rune {
	if r < utf8.RuneSelf {
		return unicode.ToLower(r)
	}
	return slices.Min(casesOf(r))
}

// casesOf lists a letter in each of its cases that takes as many bytes, so that the sieve can go by those.
func casesOf(r rune) []rune {
	cases := []rune{r}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if utf8.RuneLen(other) == utf8.RuneLen(r) {
			cases = append(cases, other)
		}
	}
	return cases
}
