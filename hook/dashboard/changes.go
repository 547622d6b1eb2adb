package dashboard

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// topic is a part of what the pages show.
type topic string

const (
	approvalsTopic topic = "approvals"
	auditTopic     topic = "audit"
)

// changes tells browsers what to fetch again. Events carry no data, so a slow browser only gets fewer of them.
type changes struct {
	mutex    sync.Mutex
	versions map[topic]int
	next     chan struct{} // Closed by the next change.
	watchers atomic.Int32
}

func (c *changes) announce(t topic) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.next != nil {
		c.versions[t]++
		close(c.next)
		c.next = make(chan struct{})
	}
}

// since lists the topics that differ from seen, and brings seen up to date. A topic that was never seen differs.
func (c *changes) since(seen map[topic]int) (changed []topic, next <-chan struct{}) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.next == nil {
		c.versions, c.next = map[topic]int{}, make(chan struct{})
	}
	for _, t := range []topic{approvalsTopic, auditTopic} {
		if version, known := seen[t]; !known || version != c.versions[t] {
			changed, seen[t] = append(changed, t), c.versions[t]
		}
	}
	return changed, c.next
}

func (c *changes) stream(w http.ResponseWriter, r *http.Request) {
	const pause = 20 * time.Millisecond // Lets a burst of records become one event.
	c.watchers.Add(1)
	defer c.watchers.Add(-1)
	w.Header().Set("Content-Type", "text/event-stream")
	for seen := map[topic]int{}; ; time.Sleep(pause) {
		changed, next := c.since(seen)
		for _, t := range changed {
			fmt.Fprintf(w, "data: %s\n\n", t)
		}
		if http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-next:
		case <-r.Context().Done():
			return
		}
	}
}
