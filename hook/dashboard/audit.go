package dashboard

import (
	"errors"
	"iter"
	"net/http"
	"slices"
	"time"

	"ssg/hook/audit"
)

const pageLength = 50

type auditPage struct {
	visit
	Choices  []choice
	Limits   []option // The filters that only a link sets.
	Records  []audit.Record
	Newer    int    // How many records were left out above the first.
	Older    string // The id of the last record, if more follow it.
	Filtered bool
}

// choice is a filter with a list to pick from.
type choice struct {
	Key, Any, Picked string
	Options          []option
}

type option struct{ Value, Label string }

func (s *server) auditPage(v visit) (any, error) {
	filter, err := filterOf(v)
	if err != nil {
		return nil, refusal{err, http.StatusBadRequest}
	}
	// A page starts after a record and not at a count, so that new records do not move it. The script asks for the
	// page "from" its first row while somebody reads it.
	after, from := v.Query.Get("after"), v.Query.Get("from")
	v.Query.Del("from")
	if after != "" { // Looking for one that has expired would decode the whole log, on every refresh.
		if _, err := s.record(after); err != nil {
			return nil, err
		}
	}
	if from != "" {
		if first, err := s.record(from); err != nil || !filter.Match(first) {
			from = ""
		}
	}
	page := auditPage{visit: v, Choices: s.choices(v), Limits: limitsOf(v), Filtered: v.With() != v.To(v.Path)}
	for record, err := range only(s.log.Scan(filter), v.Query.Get("kind"), v.Query.Get("source")) {
		switch {
		case err != nil:
			return nil, err
		case after == record.ID:
			after = ""
		case after != "":
		case from != "" && from != record.ID:
			page.Newer++
		case len(page.Records) == pageLength:
			page.Older = page.Records[pageLength-1].ID
			return page, nil
		default:
			page.Records, from = append(page.Records, record), ""
		}
	}
	return page, nil
}

// only narrows a scan to what the tally counts as one kind of call, or for one file of rules.
func only(scan iter.Seq2[audit.Record, error], kind, source string) iter.Seq2[audit.Record, error] {
	return func(yield func(audit.Record, error) bool) {
		for record, err := range scan {
			own := kindOf(record)
			picked := (kind == "" || kind == own || kind == anyCall && own != "") && (source == "" || source == ruleOf(record).Source)
			if (err != nil || picked) && !yield(record, err) {
				return
			}
		}
	}
}

func filterOf(v visit) (audit.Filter, error) {
	get := v.Query.Get
	decisions, decisionErr := audit.ParseVerdicts(get("decision"))
	if decisions == nil { // This spares decoding the rest of the log.
		decisions, _ = audit.ParseVerdicts(map[string]string{asked: "ask", blocked: "block,force", observed: "shadow"}[get("kind")])
	}
	since, sinceErr := audit.ParseTime(get("since"), time.Now())
	until, untilErr := audit.ParseTime(get("until"), time.Now())
	return audit.Filter{
		Decisions: decisions, Client: get("client"), Tool: get("tool"), Rule: get("rule"), Project: v.Project,
		Conversation: get("conversation"), Text: get("q"), Since: since, Until: until,
	}, errors.Join(decisionErr, sinceErr, untilErr)
}

func (s *server) choices(v visit) (choices []choice) {
	add := func(key, anyLabel string, values []string) {
		c := choice{Key: key, Any: anyLabel, Picked: v.Query.Get(key)}
		if c.Picked != "" && !slices.Contains(values, c.Picked) {
			values = append(values, c.Picked)
		}
		for _, value := range values {
			label := value
			if key == "since" {
				label = "Since " + readable(value)
			}
			c.Options = append(c.Options, option{value, label})
		}
		choices = append(choices, c)
	}
	seen := s.tally.sum(v.Project, time.Time{})
	var verdicts, ids []string
	for _, verdict := range audit.Verdicts() {
		verdicts = append(verdicts, string(verdict))
	}
	for key := range seen.Hits {
		ids = append(ids, key.ID)
	}
	add("decision", "Any decision", verdicts)
	add("client", "Any client", seen.Clients)
	add("tool", "Any tool", seen.Tools)
	add("rule", "Any rule", sorted(ids))
	add("since", "Any time", []string{"15m", "1h", "24h", "7d", "30d"})
	return choices
}

func limitsOf(v visit) []option {
	get := v.Query.Get
	kind := get("kind") + " calls"
	if get("kind") == anyCall {
		kind = "calls, without your own approvals"
	}
	return slices.DeleteFunc([]option{
		{"kind", "Only " + kind}, {"source", "Only rules from " + v.Short(get("source"))},
		{"conversation", "Only the conversation " + get("conversation")}, {"until", "Only before " + readable(get("until"))},
	}, func(limit option) bool { return get(limit.Value) == "" })
}

// readable spells a time that a link has put in the address. What a person has typed stays as it is.
func readable(text string) string {
	if moment, err := time.Parse(time.RFC3339, text); err == nil {
		return moment.Local().Format("2 Jan 15:04")
	}
	return text
}

func (s *server) record(id string) (audit.Record, error) {
	for record, err := range s.log.Scan(audit.Filter{ID: id}) {
		return record, err
	}
	return audit.Record{}, refusal{errors.New("the audit log holds no call with that id; it may have expired"), http.StatusNotFound}
}
