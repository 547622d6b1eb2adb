package hook

import (
	"context"
	"strconv"
	"time"

	"ssg/internal/client"
)

// patience is how long a client's hook may take. Its own work gets giveUp, however long a person may be waited for.
type patience struct {
	work  *time.Timer
	began time.Time
}

type patienceKey struct{}

// withPatience is withDeadline for a hook that may wait for a person. The entry that started the hook says what its
// time-out is. A config file cannot: a running client may still obey what that held earlier.
func (p Process) withPatience(ctx context.Context) (context.Context, context.CancelFunc) {
	const spare = 10 * time.Second
	seconds, err := strconv.ParseUint(p.Getenv(client.TimeoutVariable), 10, 16)
	longest := time.Duration(seconds)*time.Second - spare
	if err != nil || longest <= giveUp {
		return withDeadline(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, longest)
	ctx, end := context.WithCancelCause(ctx)
	work := time.AfterFunc(giveUp, func() { end(errNoAnswer) })
	return context.WithValue(ctx, patienceKey{}, patience{work, time.Now()}), func() { work.Stop(); cancel() }
}

// makeTimeToAsk says until when a person can be waited for. That time does not count as the hook's work.
func (c *call) makeTimeToAsk(ctx context.Context) (limit time.Time, resume func()) {
	limit, _ = ctx.Deadline()
	p, isLong := ctx.Value(patienceKey{}).(patience)
	switch {
	case !isLong:
		return limit, func() {}
	case c.hook.borrowed: // Another client may not give Claude Code's entry its time-out.
		return p.began.Add(giveUp), func() {}
	}
	p.work.Stop()
	return limit.Add(-bookkeepingWait), func() { p.work.Reset(giveUp) }
}
