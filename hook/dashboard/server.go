// Package dashboard is the web interface: it puts waiting calls before a person, shows conversations, the audit
// log and the rules, and takes calls back.
package dashboard

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"

	"ssg/engine/rules"
	"ssg/hook"
	"ssg/hook/approval"
	"ssg/hook/audit"
	"ssg/hook/daemon"
	"ssg/internal/atomicfile"
	"ssg/internal/checkpoint"
	"ssg/internal/socket"
	"ssg/internal/undo"
)

// DefaultPort is where the dashboard listens unless told otherwise.
const DefaultPort = 5599

var errRunning = errors.New("a dashboard is already running; use the address that it printed, or stop it first")

// Options says what to serve, and whom to tell.
type Options struct {
	Gate    *hook.Gate
	Project string // Where it was started. Empty outside a project.
	Port    int    // Zero picks a free one.

	Health  func(project string) (Health, error)
	Ready   func(address string) // The address holds the token.
	Waiting func(audit.Record)   // A call has begun to wait. The record is not redacted.

	// Installed lists the projects that ssg is installed in, if set.
	Installed func() []string
	// Undo carries out the plan that its argument makes, as ssg undo does. It also returns the undo's own id.
	Undo func(context.Context, checkpoint.Project, func(*undo.History) (*undo.Plan, error)) (*undo.Plan, string, error)
}

// Health is the state of the guard in one project.
type Health struct {
	Clients, Layers []Component
	Problems        []string
	Warnings        []string
}

// Component is one client or layer.
type Component struct {
	Name, State, Detail string
	Installed, Broken   bool
}

type server struct {
	Options
	port    string
	token   string
	log     audit.Log
	changes changes
	queue   queue
	tally   tally
	health  recent[projectHealth]
	faults  recent[[]rules.Problem]
}

// Run serves until ctx ends.
func Run(ctx context.Context, options Options) error {
	dirs := options.Gate.Dirs
	web, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(options.Port)))
	if err != nil {
		if approval.Running(dirs.DashboardSocket()) {
			return errRunning
		}
		return fmt.Errorf("cannot use port %d; choose another with --port: %w", options.Port, err)
	}
	defer web.Close()
	hooks, err := socket.Listen(dirs.DashboardSocket())
	if errors.Is(err, socket.ErrInUse) {
		return errRunning
	}
	if err != nil {
		return err
	}
	defer hooks.Close()

	s := &server{Options: options, token: rand.Text(), log: audit.Of(dirs)}
	_, s.port, _ = net.SplitHostPort(web.Addr().String())
	// The token is new on every start, so one that a browser sends to the port's next owner is worth nothing.
	if err := atomicfile.Write(dirs.DashboardToken(), []byte(s.token+"\n"), 0o600); err != nil {
		return fmt.Errorf("saving the token: %w", err)
	}
	defer func() {
		if s.holdsToken() {
			_ = os.Remove(dirs.DashboardToken())
		}
	}()
	return s.serve(ctx, web, hooks)
}

func (s *server) serve(parent context.Context, web, hooks net.Listener) error {
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	site := &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second}
	var work sync.WaitGroup
	work.Go(func() { stop(site.Serve(web)) })
	work.Go(func() { stop(daemon.Accept(ctx, hooks, s.attend)) })
	work.Go(func() { stop(s.watchToken(ctx)) })
	work.Go(func() { s.followLog(ctx) })
	s.Ready("http://" + web.Addr().String() + "/?token=" + s.token)

	<-ctx.Done()
	err := errors.Join(site.Close(), hooks.Close())
	work.Wait()
	if parent.Err() != nil {
		return err
	}
	return context.Cause(ctx)
}

// watchToken ends the dashboard when its directory is removed, because no hook could reach it any more.
func (s *server) watchToken(ctx context.Context) error {
	for ticks := time.Tick(time.Second); s.holdsToken(); {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
	}
	return fmt.Errorf("%s was removed or changed, so the dashboard has stopped", s.Gate.Dirs.DashboardToken())
}

func (s *server) holdsToken() bool {
	saved, err := os.ReadFile(s.Gate.Dirs.DashboardToken())
	return err == nil && string(saved) == s.token+"\n"
}

func (s *server) routes() http.Handler {
	private := http.NewServeMux()
	private.Handle("GET /{$}", s.page("Overview", "overview", s.overview))
	private.Handle("GET /audit", s.page("Audit", "audit", s.auditPage))
	private.Handle("GET /audit/{id}", s.page("Audit", "detail", s.detail))
	private.Handle("GET /rules", s.page("Rules", "rules", s.rulesPage))
	private.Handle("POST /rules/try", s.action("tried", s.try))
	private.Handle("GET /conversations", s.page("Conversations", "conversations", s.conversations))
	private.Handle("GET /conversation", s.page("Conversations", "timeline", s.timeline))
	private.Handle("GET /undo", s.page("Conversations", "plan", s.planPage))
	private.Handle("POST /undo", s.action("undone", s.takeBack))
	private.Handle("GET /saved", s.page("Approvals", "saved", s.savedPage))
	private.Handle("POST /allow/{id}", s.action("", s.allow))
	private.Handle("POST /revoke", s.action("", s.revoke))
	private.Handle("POST /hold", s.changeQueue(s.queue.hold))
	private.Handle("POST /dismiss", s.changeQueue(s.queue.dismiss))
	private.HandleFunc("GET /approvals", s.showCards)
	private.HandleFunc("POST /approvals/{id}", s.takeAnswer)
	private.HandleFunc("GET /events", s.changes.stream)

	public := http.NewServeMux()
	public.Handle("GET /assets/{file}", http.FileServerFS(files))
	public.Handle("/", s.needToken(private))
	return s.onlyLocal(public)
}
