package dashboard

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"ssg/hook/audit"
)

const listLength = 6

type overview struct {
	visit
	summary
	Range, Since string
	Chart        chart
	Busiest      []ruleHits
	Blocks       []audit.Record
	Health       []projectHealth
}

type ruleHits struct {
	ruleKey
	Hits, Most int
}

func (s *server) overview(v visit) (any, error) {
	name, starts := periods(v.Query.Get("range"), time.Now())
	page := overview{visit: v, summary: s.tally.sum(v.Project, starts...), Range: name, Since: starts[0].Format(time.RFC3339), Health: s.healthOf(v)}
	page.Chart = newChart(page.Periods, starts, name == "24h")
	keys := slices.SortedFunc(maps.Keys(page.Hits), func(a, b ruleKey) int {
		return cmp.Or(page.Hits[b]-page.Hits[a], cmp.Compare(a.ID, b.ID), cmp.Compare(a.Source, b.Source))
	})
	for _, key := range keys[:min(len(keys), listLength)] {
		page.Busiest = append(page.Busiest, ruleHits{key, page.Hits[key], page.Hits[keys[0]]})
	}
	stops := s.log.Scan(audit.Filter{Decisions: audit.Stopped(), Project: v.Project, Since: starts[0]})
	var err error
	page.Blocks, err = audit.First(only(stops, blocked, ""), listLength)
	return page, err
}

// periods divides a range into local hours or days, of which the last is the current one.
func periods(name string, now time.Time) (known string, starts []time.Time) {
	year, month, date := now.Date()
	days := map[string]int{"7d": 7, "30d": 30}[name]
	for back := days - 1; back >= 0; back-- {
		starts = append(starts, time.Date(year, month, date-back, 0, 0, 0, 0, now.Location()))
	}
	if days > 0 {
		return name, starts
	}
	hour := now.Truncate(time.Minute).Add(-time.Duration(now.Minute()) * time.Minute)
	for back := 23; back >= 0; back-- {
		starts = append(starts, hour.Add(-time.Duration(back)*time.Hour))
	}
	return "24h", starts
}

// chart is stacked bars. Heights are percentages of Top.
type chart struct {
	Top, Half int
	Bars      []bar
}

type bar struct {
	counts
	Day, Hour    string // A whole day has its weekday in place of the hour.
	Labelled     bool
	Since, Until string
	Blocks       []block
}

type block struct {
	Kind      string
	Y, Height float64
}

func newChart(periods []counts, starts []time.Time, hourly bool) chart {
	const leastHeight = 1.2 // One block among a thousand calls still shows.
	most := 0
	for _, period := range periods {
		most = max(most, period.Total())
	}
	c := chart{Half: roundUp((most + 1) / 2)}
	c.Top = 2 * c.Half
	labelEvery := map[int]int{7: 1, 24: 4, 30: 6}[len(periods)]
	for i, period := range periods {
		b := bar{counts: period, Day: starts[i].Format("2 Jan"), Hour: starts[i].Format("Mon"), Labelled: (len(periods)-1-i)%labelEvery == 0}
		if hourly {
			b.Hour = starts[i].Format("15:04")
		}
		if b.Since = starts[i].Format(time.RFC3339); i+1 < len(starts) {
			b.Until = starts[i+1].Format(time.RFC3339)
		}
		y := 100.0
		stack := func(kind string, count int) {
			if count > 0 {
				height := max(leastHeight, 100*float64(count)/float64(c.Top))
				y -= height
				b.Blocks = append(b.Blocks, block{kind, y, height})
			}
		}
		stack("allow", period.Allowed)
		stack("shadow", period.Observed)
		stack("ask", period.Asked)
		stack("block", period.Blocked)
		c.Bars = append(c.Bars, b)
	}
	return c
}

// roundUp gives a number that is fit to label an axis.
func roundUp(n int) int {
	unit := 1
	for n > 30*unit {
		unit *= 10
	}
	return max(1, (n+unit-1)/unit) * unit
}
