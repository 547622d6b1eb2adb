package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ssg/engine/rules"
	"ssg/fixtures/seeded"
	"ssg/internal/locate"
	"ssg/internal/owner"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func newLog(t testing.TB, config string) Log {
	t.Helper()
	log := Of(locate.Dirs{Home: t.TempDir()})
	must(t, os.MkdirAll(filepath.Dir(log.Dir), 0o700))
	must(t, os.WriteFile(locate.ConfigFile(log.Home), []byte(config), 0o600))
	return log
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func allowed(id string) Record { return Record{ID: id, Decision: rules.Allow, Command: "ls"} }

func bulky(id string) Record {
	return Record{ID: id, Decision: rules.Allow, Command: strings.Repeat("word ", 390)}
}

func all(t testing.TB, log Log, filter Filter) []Record {
	t.Helper()
	records, err := log.Latest(filter, 1<<30)
	must(t, err)
	return records
}

func ids(records []Record) string {
	var list []string
	for _, record := range records {
		list = append(list, record.ID)
	}
	return strings.Join(list, " ")
}

func appendRaw(t *testing.T, log Log, text string) {
	t.Helper()
	file, err := owner.Create(log.path(currentName), os.O_RDWR|os.O_APPEND)
	must(t, err)
	_, err = file.WriteString(text)
	must(t, err)
	must(t, file.Close())
}

func TestAppendWritesOnePrivateRedactedLine(t *testing.T) {
	log := newLog(t, "")
	secret := "TOKEN=hunter2 a && b \x1b\x7f\u009b\u202e\U000e0041"
	must(t, log.Append(Record{Decision: rules.Block, Command: secret, Path: secret, Reason: secret, Matched: secret}))
	data, err := os.ReadFile(log.path(currentName))
	must(t, err)
	if !bytes.HasPrefix(data, []byte(`{"v":1,"time":"`)) || bytes.Contains(data, []byte("hunter2")) ||
		!bytes.Contains(data, []byte(`a && b \u001b\u007f\u009b\u202e\udb40\udc41`)) {
		t.Errorf("wrote %s", data)
	}
	info, err := os.Stat(log.path(currentName))
	must(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestLineHoldsEveryField(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		record := Record{Version: Version, Time: time.Unix(1e9, 1234000).UTC(), DurationMS: rapid.Float64Range(0, 1e6).Draw(t, "ms")}
		for _, field := range reflect.ValueOf(&record).Elem().Fields() {
			if field.Kind() == reflect.String {
				field.SetString(rapid.String().Draw(t, "text"))
			}
		}
		if got, ok := decode(record.Line()); !ok || got != record {
			t.Fatalf("%s came back as %+v", record.Line(), got)
		}
	})
}

func TestDamageHidesNoOtherRecord(t *testing.T) {
	log := newLog(t, "")
	must(t, log.Append(allowed("a")))
	appendRaw(t, log, `{"v":1,"id":"torn","comm`)
	if got := ids(all(t, log, Filter{})); got != "a" {
		t.Errorf("with a torn last line: %s", got)
	}
	must(t, log.Append(allowed("b")))
	data, err := os.ReadFile(log.path(currentName))
	must(t, err)
	if lines := bytes.Split(data, []byte("\n")); !json.Valid(lines[2]) {
		t.Errorf("the record after a torn one has no line of its own: %s", data)
	}
	appendRaw(t, log, `{"v":1,"id":"torn{"v":1,"id":"c","decision":"allow"}`+"\n"+strings.Repeat("\x00", 3*chunkSize))
	must(t, log.Append(allowed("d")))
	if got := ids(all(t, log, Filter{})); got != "d c b a" {
		t.Errorf("got %s", got)
	}
}

func TestParallelAppendsSurviveRotationAndAreFollowed(t *testing.T) {
	const writers, each = 100, 20
	log := newLog(t, `{"audit_max_mib": 6}`)
	must(t, log.Append(allowed("before")))
	view, err := log.Open()
	must(t, err)
	defer view.Close()
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			for i := range each {
				if err := log.Append(bulky(fmt.Sprint(writer, "-", i))); err != nil {
					t.Error(err)
				}
			}
		})
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	followed := map[string]bool{}
	for record, err := range view.Follow(ctx) {
		if err != nil || followed[record.ID] || record.ID == "before" {
			t.Errorf("followed %s: %v", record.ID, err)
		}
		if followed[record.ID] = true; len(followed) == writers*each {
			break
		}
	}
	group.Wait()
	rotated, _ := log.rotated()
	if scanned := len(all(t, log, Filter{})); len(followed) != writers*each || scanned != writers*each+1 || len(rotated) == 0 {
		t.Errorf("followed %d, scanned %d, rotated %d times", len(followed), scanned, len(rotated))
	}
	if before, _ := First(view.Scan(Filter{}), 5); ids(before) != "before" {
		t.Errorf("the view moved: %s", ids(before))
	}
}

func TestRetentionBoundsTheSize(t *testing.T) {
	log := newLog(t, `{"audit_max_mib": 1}`)
	const count = 1500
	for i := range count {
		must(t, log.Append(bulky(strconv.Itoa(i))))
	}
	records := all(t, log, Filter{})
	if size := len(records) * 2000; size > 1<<20+tidyEvery || size < 1<<19 {
		t.Errorf("kept about %d bytes", size)
	}
	for i, record := range records {
		if record.ID != strconv.Itoa(count-1-i) {
			t.Fatalf("record %d is %s", i, record.ID)
		}
	}
}

func TestRetentionBoundsTheAge(t *testing.T) {
	for config, want := range map[string]string{`{"audit_max_days": 3}`: "new", ``: "new old", `{broken`: "new old"} {
		log := newLog(t, config)
		must(t, log.Append(allowed("old")))
		then := time.Now().Add(-4 * day)
		must(t, os.Chtimes(log.path(currentName), then, then))
		must(t, log.Append(allowed("new")))
		if got := ids(all(t, log, Filter{})); got != want {
			t.Errorf("with %q: %s", config, got)
		}
	}
}

func TestCheckReportsAFullDisk(t *testing.T) {
	log := newLog(t, "")
	must(t, log.Check())
	if entries, _ := os.ReadDir(filepath.Dir(log.Dir)); len(entries) != 1 {
		t.Errorf("Check left %v", entries)
	}
	if runtime.GOOS != "linux" {
		t.Skip("needs /dev/full")
	}
	must(t, os.Mkdir(log.Dir, 0o700))
	must(t, os.Symlink("/dev/full", log.path(currentName)))
	if err := log.Append(allowed("a")); err == nil || !strings.Contains(err.Error(), "no space") {
		t.Errorf("Append: %v", err)
	}
	if err := log.Check(); err == nil || !strings.Contains(err.Error(), "was lost") {
		t.Errorf("Check: %v", err)
	}
	must(t, os.Remove(log.path(currentName)))
	must(t, os.Remove(log.path(lostName)))
	must(t, log.Check())
	must(t, os.Mkdir(log.path(currentName), 0o700))
	if err := log.Check(); err == nil || !strings.Contains(err.Error(), "not being recorded") {
		t.Errorf("Check: %v", err)
	}
}

func TestEventsJoinTheNewestEarlierDecision(t *testing.T) {
	log := newLog(t, "")
	must(t, log.Append(Record{ID: "x", Decision: rules.Block}))
	must(t, log.Append(Record{ID: "x", Decision: rules.Allow}))
	must(t, log.Append(Record{ID: "x", Outcome: Failed}))
	must(t, log.Append(Record{ID: "far", Decision: rules.Ask}))
	for range 200 {
		must(t, log.Append(bulky("")))
	}
	must(t, log.Append(Record{ID: "far", LateAnswer: rules.Allow}))
	must(t, log.Append(Record{ID: "far", Outcome: Completed}))
	for range 200 {
		must(t, log.Append(bulky("")))
	}
	for verdict, want := range map[rules.Verdict]string{rules.Block: "", rules.Allow: "failed", rules.Ask: "completed, late allow"} {
		records := all(t, log, Filter{Decisions: []rules.Verdict{verdict}})
		if got := records[len(records)-1].Ending(); got != want {
			t.Errorf("%s ended %q, want %q", verdict, got, want)
		}
	}
}

func TestScanPicksWhatMatchPicks(t *testing.T) {
	texts := rapid.SampledFrom([]string{"", "", "a", "Ab", "aB@[`{", `q"\`, "É<\n", "\u202e", "id", "outcome", `"time":"id`, `a\`, `":`, "é", " ab  É ", "ΟΔΟΣ", "οδος", "aЖуk"})
	log, start := newLog(t, ""), time.Now().Add(-time.Hour)
	moments := rapid.Map(rapid.IntRange(0, 60), func(i int) time.Time { return start.Add(time.Duration(i) * time.Minute) })
	records := rapid.Custom(func(t *rapid.T) Record {
		return Record{
			Time: moments.Draw(t, ""), Decision: rapid.SampledFrom(Verdicts()).Draw(t, ""), Client: texts.Draw(t, ""),
			Tool: texts.Draw(t, ""), RuleID: texts.Draw(t, ""), Project: texts.Draw(t, ""), Command: texts.Draw(t, ""),
			Approval: rapid.SampledFrom([]string{"", "", Denied}).Draw(t, ""),
		}
	})
	for seed := range 100 {
		must(t, log.Append(records.Example(seed)))
	}
	stored := all(t, log, Filter{})
	rapid.Check(t, func(t *rapid.T) {
		filter := Filter{Decisions: rapid.SliceOfN(rapid.SampledFrom(Verdicts()), 0, 3).Draw(t, "decisions")}
		fields := []*string{&filter.Client, &filter.Tool, &filter.Rule, &filter.Project, &filter.Text}
		*fields[rapid.IntRange(0, 4).Draw(t, "field")] = texts.Draw(t, "value")
		*fields[rapid.IntRange(0, 4).Draw(t, "field")] = texts.Draw(t, "value")
		*rapid.SampledFrom([]*time.Time{&filter.Since, &filter.Until}).Draw(t, "bound") = moments.Draw(t, "moment")
		got, err := log.Latest(filter, len(stored))
		want := slices.DeleteFunc(slices.Clone(stored), func(r Record) bool { return !filter.Match(r) })
		if err != nil || ids(got) != ids(want) {
			t.Fatalf("%+v: got %d, want %d: %v", filter, len(got), len(want), err)
		}
	})
}

func TestSieveSparesDecodingWhereOnlyAKeyOrATimeHasTheText(t *testing.T) {
	line := Record{
		Time: time.Date(2026, 3, 10, 0, 0, 0, 0, time.UTC), Tool: "Bash", Command: `say "hello"`, Decision: rules.Log,
		Source: "security.rules", DurationMS: 0.412,
	}.Line()
	for text, want := range map[string]int{"time": 0, "tool": 0, "2026-03": 0, "412": 0, "security": 0, "bash": 1, "hello": 1} {
		if got := len(newSieve(Filter{Text: text}).sift(line)); got != want {
			t.Errorf("%q passes %d lines, want %d", text, got, want)
		}
	}
}

func TestParseTime(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"90m": "03-10 09:30", "7d": "03-03 11:00", "2026-01-31": "01-30 23:00", "2026-01-31 14:05": "01-31 13:05", "2026-01-31T14:00:00Z": "01-31 14:00",
	} {
		if got, err := ParseTime(text, now); err != nil || got.UTC().Format("01-02 15:04") != want {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"-1h", "d", "7", "yesterday", "999999999d", "2026-13-01"} {
		if _, err := ParseTime(text, now); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestSearchTakesWordsInAnyCase(t *testing.T) {
	log := Log{Dir: t.TempDir()}
	for id, command := range map[string]string{"1": "cat Überblick.md ΟΔΟΣ", "2": "git push origin", "3": "git status"} {
		must(t, log.Append(Record{ID: id, Command: command, Decision: rules.Allow, Conversation: "talk" + id}))
	}
	for filter, want := range map[*Filter]string{
		{Text: " üBERblick "}: "1", {Text: "οδος"}: "1", {Text: "origin  git"}: "2", {Text: "push status"}: "",
		{Conversation: "talk3"}: "3", {Conversation: "talk"}: "",
	} {
		if got := ids(all(t, log, *filter)); got != want {
			t.Errorf("%+v found %q, want %q", *filter, got, want)
		}
	}
}
