package audit

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"ssg/engine/rules"
	"ssg/internal/owner"
)

// BenchmarkMillionRecords times searches of a million decisions, half of them with an outcome, against grep on the
// same file in the same run.
func BenchmarkMillionRecords(b *testing.B) {
	const limit = 5
	log := newLog(b, "")
	writeMillion(b, log)
	for _, search := range []struct {
		name, pattern string
		filter        Filter
		matches       int
	}{
		{"absent-text", "kubectl drain", Filter{Text: "kubectl drain"}, 0},
		{"rare-text", "terraform destroy", Filter{Text: "terraform destroy"}, 1000},
		{"text-of-a-key", "tool", Filter{Text: "tool"}, 0},
		{"rule", `"rule_id":"destroy-infra"`, Filter{Rule: "destroy-infra"}, 1000},
		{"blocked", `"decision":"block"`, Filter{Decisions: Stopped()}, 1000},
	} {
		b.Run(search.name, func(b *testing.B) {
			ours, theirs := time.Hour, time.Hour
			for b.Loop() {
				start := time.Now()
				if found := len(all(b, log, search.filter)); found != search.matches {
					b.Fatalf("found %d", found)
				}
				ours, start = min(ours, time.Since(start)), time.Now()
				output, _ := exec.Command("grep", "-cF", search.pattern, log.path(currentName)).Output()
				theirs = min(theirs, time.Since(start))
				if lines, err := strconv.Atoi(strings.TrimSpace(string(output))); err != nil || lines < search.matches {
					b.Fatalf("grep found %q", output)
				}
			}
			ratio := float64(ours) / float64(theirs)
			b.ReportMetric(ratio, "x-grep")
			b.ReportMetric(float64(ours), "ns/op")
			if ratio > limit {
				b.Errorf("%v against grep's %v; the limit is %d times", ours, theirs, limit)
			}
		})
	}
	b.Run("memory-of-a-full-scan", func(b *testing.B) {
		var most uint64
		for b.Loop() {
			seen := 0
			for _, err := range log.Scan(Filter{}) {
				must(b, err)
				if seen++; seen%100_000 == 0 {
					var memory runtime.MemStats
					runtime.GC()
					runtime.ReadMemStats(&memory)
					most = max(most, memory.HeapAlloc)
				}
			}
		}
		if b.ReportMetric(float64(most)/(1<<20), "MiB-live"); most > 16<<20 {
			b.Errorf("the scan holds %d bytes", most)
		}
	})
	b.Run("latest-page", func(b *testing.B) {
		for b.Loop() {
			if page, err := log.Latest(Filter{}, 50); len(page) != 50 {
				b.Fatal(len(page), err)
			}
		}
	})
}

func writeMillion(b *testing.B, log Log) {
	b.Helper()
	file, err := owner.Create(log.path(currentName), os.O_RDWR|os.O_APPEND)
	must(b, err)
	out := bufio.NewWriter(file)
	commands := []string{"go test ./pkg/%d/...", "git diff --stat HEAD~%d", "npm run build -- --shard %d", "rg -n 'handler%d' src"}
	for i := range 1_000_000 {
		record := Record{
			Version: Version, Time: time.Now().UTC(), ID: NewID(), Client: "claude-code", Door: "hook", Project: "/home/dev/shop",
			Conversation: "5b1f0c52-7d0e-4c1b-9a43-0d6f3a9c8e21", Tool: "Bash", Command: fmt.Sprintf(commands[i%4], i),
			Decision: rules.Allow, DurationMS: 0.412,
		}
		if i%1000 == 1 {
			record.Command, record.Decision, record.RuleID = "terraform destroy", rules.Block, "destroy-infra"
		}
		for _, r := range []Record{record, {Version: Version, Time: record.Time, ID: record.ID, Outcome: Completed}}[:2-i%2] {
			_, _ = out.Write(r.Line())
		}
	}
	must(b, out.Flush())
	must(b, file.Close())
}

func BenchmarkAppend(b *testing.B) {
	log := newLog(b, "")
	record := Record{Client: "claude-code", Tool: "Bash", Command: "git commit -m 'Fix the parser' && go test ./...", Decision: rules.Allow}
	for b.Loop() {
		must(b, log.Append(record))
	}
}
