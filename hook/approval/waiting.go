package approval

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"time"
)

// maxQuestion is above the size of any payload that a hook accepts.
const maxQuestion = 256 << 20

// Waiting is the dashboard's end of a connection: one hook that waits.
type Waiting struct {
	Request
	Deadline time.Time
	Limit    time.Time // Up to which the call can be held.

	conn    net.Conn
	decoder *json.Decoder
}

// Receive reads a hook's question. The caller closes conn.
func Receive(conn net.Conn) (*Waiting, error) {
	decoder := json.NewDecoder(io.LimitReader(conn, maxQuestion))
	decoder.UseNumber() // The person must see the very numbers that the tool will get.
	var q question
	_ = conn.SetReadDeadline(time.Now().Add(longestWait))
	if err := decoder.Decode(&q); err != nil {
		return nil, err
	}
	if q.Version != wireVersion {
		return nil, fmt.Errorf("the hook speaks version %d, not %d", q.Version, wireVersion)
	}
	// A hook that is merely slow will still record its call, so only its receipt or its end counts.
	return &Waiting{q.Request, q.Deadline, q.Limit, conn, decoder}, conn.SetReadDeadline(time.Time{})
}

// Send passes a person's answer on. Only the receipt tells whether it counted.
func (w *Waiting) Send(answer Answer) { send(w.conn, answer) }

// Hold moves the deadline to a later moment, as far as the hook can wait.
func (w *Waiting) Hold(until time.Time) {
	if until = earlier(until, w.Limit); until.After(w.Deadline) {
		w.Deadline = until
		send(w.conn, reply{Until: until})
	}
}

// Receipt waits for the hook to say how the ask ended. It reports false if the hook went away instead.
func (w *Waiting) Receipt() (Answer, bool) {
	var answer Answer
	if w.decoder.Decode(&answer) != nil {
		return Answer{Ending: Abandoned}, false
	}
	return answer, true
}

// send drops the error: each end learns by reading that the other has gone.
func send(conn net.Conn, message any) {
	_ = conn.SetWriteDeadline(time.Now().Add(time.Second))
	_ = json.NewEncoder(conn).Encode(message)
}
