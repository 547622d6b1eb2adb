package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"ssg/engine/rules"
	"ssg/hook/approval"
	"ssg/hook/audit"
	"ssg/internal/display"
)

const (
	// keptEnded is how many ended asks can still be told from unknown ones, to record a late answer.
	keptEnded  = 1000
	maxNote    = 4 << 10
	keptMissed = 5
	missedFor  = 15 * time.Minute
	// recordDelay is time enough for a hook to record its call. An event joins only a decision that precedes it.
	recordDelay = 500 * time.Millisecond
	receiptWait = 5 * time.Second
)

// ask is one call that waits, or has waited.
type ask struct {
	id       string // The dashboard's own, so that no two asks share one.
	recordID string

	ended   chan struct{} // Closed once ending and endedAt are set.
	ending  approval.Answer
	endedAt time.Time

	// The queue's mutex guards these. The hook is nil once the ask is answered, and both are once it has ended.
	hook *approval.Waiting
	card *card
}

func (a *ask) open() bool { return a.hook != nil && time.Now().Before(a.hook.Deadline) }

func (a *ask) hold(until time.Time) {
	a.hook.Hold(until)
	a.card.deadline = a.hook.Deadline
}

// missed is a call that ended with no answer from a person.
type missed struct {
	ID, Subject, Fate string
	at                time.Time
}

type queue struct {
	mutex  sync.Mutex
	asks   []*ask   // Oldest first.
	missed []missed // Newest first.
}

// add puts a call behind the others. If a person is there to read them, its own time begins when theirs ends.
func (q *queue) add(a *ask, watched bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for len(q.asks) > keptEnded && !q.asks[0].open() {
		q.asks = q.asks[1:]
	}
	own := time.Until(a.hook.Deadline)
	for _, earlier := range q.asks {
		if watched && earlier.open() {
			a.hold(earlier.hook.Deadline.Add(own))
		}
	}
	q.asks = append(q.asks, a)
}

// hold makes all calls wait as long as they can, since the others wait while a person reads one.
func (q *queue) hold() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for _, a := range q.asks {
		if a.open() {
			a.hold(a.hook.Limit)
		}
	}
}

func (q *queue) end(a *ask, ending approval.Answer) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if c := a.card; ending.Verdict == "" {
		fate := "Nobody answered in time. " + c.Fate
		if ending.Ending == approval.Abandoned {
			fate = "The client stopped waiting for it, so it was not approved."
		}
		q.missed = slices.Insert(q.missed[:min(len(q.missed), keptMissed-1)], 0, missed{a.recordID, c.Subject.Text, fate, time.Now()})
	}
	a.hook, a.card, a.ending, a.endedAt = nil, nil, ending, time.Now()
	close(a.ended)
}

func (q *queue) dismiss() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.missed = nil
}

// tray is what stands at the top of every page.
type tray struct {
	Cards  []*card
	Missed []missed
}

func (q *queue) tray() (t tray) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for _, a := range q.asks {
		if a.open() {
			t.Cards = append(t.Cards, new(*a.card)) // A hold changes the original.
		}
	}
	t.Missed = slices.DeleteFunc(slices.Clone(q.missed), func(m missed) bool { return time.Since(m.at) > missedFor })
	return t
}

var errUnknownAsk = errors.New("this dashboard does not know that call")

// answer sends the first answer to an open ask, and no other. If the rule cannot be saved, the ask stays open.
func (q *queue) answer(id string, answer approval.Answer) (a *ask, sent bool, err error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	i := slices.IndexFunc(q.asks, func(a *ask) bool { return a.id == id })
	if i < 0 {
		return nil, false, errUnknownAsk
	}
	if a = q.asks[i]; !a.open() {
		return a, false, nil
	}
	if answer.Ending == approval.ApprovedAlways {
		if err := a.card.Always.save(); err != nil {
			return a, false, fmt.Errorf("no rule was saved, and the call still waits: %w", err)
		}
	}
	a.hook.Send(answer)
	a.hook = nil
	return a, true, nil
}

// attend shows a call for as long as its hook waits.
func (s *server) attend(ctx context.Context, conn net.Conn) {
	hook, err := approval.Receive(conn)
	if err != nil {
		return
	}
	card := s.newCard(hook)
	a := &ask{id: card.ID, recordID: hook.Record.ID, ended: make(chan struct{}), hook: hook, card: card}
	s.queue.add(a, s.changes.watchers.Load() > 0)
	s.changes.announce(approvalsTopic)
	go s.Waiting(hook.Record) // A terminal can stall.

	ending, received := hook.Receipt()
	// When it is the dashboard that stops, the hook lives on and records that.
	if !received && ctx.Err() == nil {
		record := hook.Record
		record.Approval = ending.Ending
		_ = s.log.Append(record) // The log remembers a loss.
	}
	s.queue.end(a, ending)
	s.changes.announce(approvalsTopic)
}

func (s *server) showCards(w http.ResponseWriter, _ *http.Request) {
	render(w, http.StatusOK, "cards", s.queue.tray())
}

// changeQueue is an action that takes no argument, and that all tabs then see.
func (s *server) changeQueue(change func()) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		change()
		s.changes.announce(approvalsTopic)
		w.WriteHeader(http.StatusNoContent)
	}
}

func (s *server) takeAnswer(w http.ResponseWriter, r *http.Request) {
	answer, confirmation, err := answerOf(w, r)
	if err != nil {
		say(w, http.StatusBadRequest, err.Error())
		return
	}
	a, sent, err := s.queue.answer(r.PathValue("id"), answer)
	if errors.Is(err, errUnknownAsk) {
		say(w, http.StatusNotFound, err.Error())
		return
	}
	if err != nil {
		say(w, http.StatusUnprocessableEntity, err.Error())
		return
	}
	s.changes.announce(approvalsTopic)
	select {
	case <-a.ended:
	case <-time.After(receiptWait):
		say(w, http.StatusGatewayTimeout, "the hook does not respond; the audit log will show how the call ends")
		return
	}
	if sent && a.ending.Verdict == answer.Verdict {
		say(w, http.StatusOK, confirmation)
		return
	}
	time.Sleep(time.Until(a.endedAt.Add(recordDelay)))
	_ = s.log.Append(audit.Record{ID: a.recordID, LateAnswer: answer.Verdict})
	message := "too late: this call had already ended (" + a.ending.Ending + ")"
	if sent && answer.Ending == approval.ApprovedAlways {
		message += ", but the rule was saved"
	}
	say(w, http.StatusConflict, message)
}

func answerOf(w http.ResponseWriter, r *http.Request) (answer approval.Answer, confirmation string, err error) {
	r.Body = http.MaxBytesReader(w, r.Body, 4*maxNote)
	if err := r.ParseForm(); err != nil {
		return answer, "", err
	}
	note := strings.TrimSpace(r.PostForm.Get("note"))
	if len(note) > maxNote {
		return answer, "", errors.New("the note is longer than 4 KiB")
	}
	switch r.PostForm.Get("answer") {
	case "allow":
		return approval.Answer{Verdict: rules.Allow, Ending: approval.Approved}, "allowed once", nil
	case "always":
		return approval.Answer{Verdict: rules.Allow, Ending: approval.ApprovedAlways}, "allowed, and the rule is saved", nil
	case "deny":
		return approval.Answer{Verdict: rules.Block, Ending: approval.Denied, Note: note}, "denied", nil
	}
	return answer, "", errors.New("the answer must be allow, always or deny")
}

// say answers with a message for the person.
func say(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprintln(w, display.Line(message))
}
