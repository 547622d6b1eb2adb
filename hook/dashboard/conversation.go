package dashboard

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"ssg/hook/audit"
)

// conversation sums up the calls that a client gave one id.
type conversation struct {
	counts
	ID, Client  string
	Opening     string // The first call.
	Projects    []string
	First, Last time.Time
}

func (c conversation) with(record audit.Record) conversation {
	if c.ID == "" || record.Time.Before(c.First) {
		c.ID, c.Client, c.Opening, c.First = record.Conversation, record.Sender(), record.Subject(), record.Time
	}
	if record.Time.After(c.Last) {
		c.Last = record.Time
	}
	if record.Project != "" && !slices.Contains(c.Projects, record.Project) {
		c.Projects = append(slices.Clip(c.Projects), record.Project)
	}
	c.add(countOf(record))
	return c
}

// conversations lists those of one project or of all, the latest to begin first. So a row does not move with each call.
func (t *tally) conversations(project string) []conversation {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	list := slices.SortedFunc(maps.Values(t.talks), func(a, b conversation) int { return b.First.Compare(a.First) })
	return slices.DeleteFunc(list, func(c conversation) bool { return project != "" && !slices.Contains(c.Projects, project) })
}

// paging is one page of a list. Its links are empty at the ends.
type paging struct {
	Previous, Next, Last string
	From, To, Of         int
}

func pageOf[T any](v visit, list []T) ([]T, paging) {
	last := max(1, (len(list)+pageLength-1)/pageLength)
	page, _ := strconv.Atoi(v.Query.Get("page"))
	page = min(max(page, 1), last)
	p := paging{From: (page-1)*pageLength + 1, To: min(page*pageLength, len(list)), Of: len(list)}
	if page > 1 {
		p.Previous = v.With("page", strconv.Itoa(page-1))
	}
	if page < last {
		p.Next, p.Last = v.With("page", strconv.Itoa(page+1)), v.With("page", strconv.Itoa(last))
	}
	return list[p.From-1 : p.To], p
}

type conversationsPage struct {
	visit
	List   []conversation
	Paging paging
}

func (s *server) conversations(v visit) (any, error) {
	page := conversationsPage{visit: v}
	page.List, page.Paging = pageOf(v, s.tally.conversations(v.Project))
	return page, nil
}

type timeline struct {
	visit
	About   conversation
	Calls   []pastCall
	Paging  paging
	Failure error
	// Changing holds the projects in which it has a checkpoint.
	Changing map[string]bool
}

func (s *server) timeline(v visit) (any, error) {
	page, id := timeline{visit: v, Changing: map[string]bool{}}, v.Query.Get("id")
	var records []audit.Record
	if id != "" {
		for record, err := range s.log.Scan(audit.Filter{Conversation: id}) {
			if err != nil {
				return nil, err
			}
			records, page.About = append(records, record), page.About.with(record)
		}
	}
	if records == nil {
		return nil, refusal{errors.New("the audit log holds no conversation with that id; it may have expired"), http.StatusNotFound}
	}
	slices.Reverse(records)
	records, page.Paging = pageOf(v, records)
	past := s.newPast(v, 10, 16<<10)
	for _, record := range records {
		page.Calls = append(page.Calls, past.call(record))
	}
	for project, history := range past.histories {
		for _, call := range history.Calls {
			page.Changing[project] = page.Changing[project] || call.Conversation == id
		}
	}
	page.Failure = past.Failure
	return page, nil
}
