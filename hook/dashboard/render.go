package dashboard

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"ssg/internal/display"
)

//go:embed assets templates
var files embed.FS

// templates are parsed on first use, because every hook is this same binary.
var (
	parseTemplates sync.Once
	templates      *template.Template
)

func execute(name string, data any) ([]byte, error) {
	parseTemplates.Do(func() {
		templates = template.Must(template.New("").Funcs(template.FuncMap{
			"line": display.Line, "code": code, "brief": brief, "marked": marked, "diff": diff, "number": number, "count": count, "clock": clock,
		}).ParseFS(files, "templates/*.html"))
	})
	var out bytes.Buffer
	err := templates.ExecuteTemplate(&out, name, data)
	return out.Bytes(), err
}

func render(w http.ResponseWriter, status int, name string, data any) {
	text, err := execute(name, data)
	if err != nil {
		say(w, http.StatusInternalServerError, err.Error())
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(text) // The browser has gone.
}

// layout is what all pages share.
type layout struct {
	Title   string
	Locked  bool
	Visit   visit
	Tray    tray
	Content template.HTML
	Failure error
}

// visit is the address that a page was asked for.
type visit struct {
	Path     string
	Query    url.Values
	Project  string // The one that is picked. Empty for all.
	id       string
	home     string
	projects []string // All that are known.
	ctx      context.Context
}

// To links to another page, for the same project. Pairs are keys and values.
func (v visit) To(path string, pairs ...string) string {
	return visit{Path: path, Query: url.Values{"project": {v.Project}}}.With(pairs...)
}

// With links to this page with some of its query changed.
func (v visit) With(pairs ...string) string {
	query := url.Values{}
	for key := range v.Query {
		query.Set(key, v.Query.Get(key))
	}
	for i := 0; i+1 < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	for key := range query {
		if key == "token" || query.Get(key) == "" {
			query.Del(key)
		}
	}
	return (&url.URL{Path: v.Path, RawQuery: query.Encode()}).String()
}

// Short is a path as pages show it.
func (v visit) Short(path string) string { return short(v.home, path) }

// Projects lists those that can be picked.
func (v visit) Projects() []string { return v.projects }

// Name is a project's name, with as much of its parent as tells it from the others of that name.
func (v visit) Name(project string) string {
	const separator = string(filepath.Separator)
	parts := strings.Split(project, separator)
	from := len(parts) - 1
	for from > 0 && slices.ContainsFunc(v.projects, func(other string) bool {
		return other != project && strings.HasSuffix(other, separator+filepath.Join(parts[from:]...))
	}) {
		from--
	}
	if name := parts[len(parts)-1]; from < len(parts)-1 {
		return display.Line(name + " (" + strings.Join(parts[from:len(parts)-1], separator) + ")")
	}
	return display.Line(parts[from])
}

// short spells a path below the home directory with a tilde.
func short(home, path string) string {
	if rest, found := strings.CutPrefix(path, home+string(filepath.Separator)); found {
		path = filepath.Join("~", rest)
	}
	return display.Line(path)
}

// refusal is an error of the address, not of the dashboard.
type refusal struct {
	error
	status int
}

func (s *server) page(title, name string, load func(visit) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := s.visit(r)
		content, err := fill(name, v, load)
		render(w, statusOf(err), "layout", layout{Title: title, Visit: v, Tray: s.queue.tray(), Content: content, Failure: err})
	})
}

// action takes a form. It answers with a part of a page or, if it names none, with a message.
func (s *server) action(name string, do func(visit) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := r.ParseForm(); err != nil {
			say(w, http.StatusBadRequest, err.Error())
			return
		}
		v := s.visit(r)
		switch result, err := v.load(do); {
		case err != nil:
			say(w, statusOf(err), err.Error())
		case name == "":
			say(w, http.StatusOK, result.(string))
		default:
			render(w, http.StatusOK, name, result)
		}
	})
}

func (s *server) visit(r *http.Request) visit {
	v := visit{Path: r.URL.Path, Query: r.URL.Query(), id: r.PathValue("id"), home: s.Gate.Dirs.Home, ctx: r.Context()}
	if r.Form != nil {
		v.Query = r.Form
	}
	v.Project = v.Query.Get("project")
	v.projects = s.projects(v.Project)
	return v
}

func statusOf(err error) int {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.status
	} else if err != nil {
		return http.StatusInternalServerError
	}
	return http.StatusOK
}

func (v visit) load(load func(visit) (any, error)) (any, error) {
	if v.Project != "" && !filepath.IsAbs(v.Project) {
		return nil, refusal{errors.New("the project must be an absolute path"), http.StatusBadRequest}
	}
	return load(v)
}

func fill(name string, v visit, load func(visit) (any, error)) (template.HTML, error) {
	data, err := v.load(load)
	if err != nil {
		return "", err
	}
	content, err := execute(name, data)
	return template.HTML(content), err //nolint:gosec // A template has just escaped it.
}

func number(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func clock(moment time.Time) string {
	if moment = moment.Local(); moment.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return moment.Format(time.TimeOnly)
	}
	return moment.Format("2 Jan 15:04")
}
