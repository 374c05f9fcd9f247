// Package forgetest stands in for GitHub and GitLab on loopback. Each serves one
// real bare repository, to git and through the calls that reviewing needs, and
// refuses what the real one is documented to refuse. It shares no code with the clients.
package forgetest

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"skillrun/internal/sys/git/gittest"
)

// The tokens that a forge knows.
const (
	Token     = "secret-writer" // may post
	ReadToken = "secret-reader" // may not
	JobToken  = "secret-job"    // a CI job's: on GitHub an app's, which may post; on GitLab it only reads requests
)

// A Forge lasts as long as its test.
type Forge struct {
	URL  string // of the site
	Path string // of the repository on it
	Bare string // the repository's folder

	t    testing.TB
	repo *gittest.Repo
	api  product

	mu        sync.Mutex
	private   bool
	requests  map[int]*pullRequest
	comments  []Comment
	faults    []fault
	calls     []Call
	forbidden []string
}

// A product is what sets the two forges apart.
type product struct {
	ref, route  string // formats of a request's number
	page        int    // items, unless more are asked for
	countsPages bool   // in headers beside Link, even if there is only one
	users       map[string]string
	env         map[string]string
	routes      *http.ServeMux
	admits      func(*http.Request) bool // false is answered with 401 and the next field
	notAdmitted string
	limit       func(w http.ResponseWriter, seconds int)
}

type pullRequest struct {
	number   int
	closed   bool
	versions []version // oldest first
}

func (r *pullRequest) latest() version { return r.versions[len(r.versions)-1] }

type version struct{ start, base, head string } // the target's tip, the merge base, the source's tip

// A Comment is on a request as a whole, with no Path, or on lines.
type Comment struct {
	ID, Request  int
	Author, Body string
	Commit, Path string
	First, Last  int
	ReplyTo      int    // the ID of the comment that starts its thread
	ResolvedBy   string // who has resolved the thread that it starts
	Review       bool   // it is the body of a review on GitHub
}

// A Call is a request that a forge has received, from git or for its API.
type Call struct {
	Authenticated bool
	Writes        bool
}

func start(t testing.TB, path string, newProduct func(*Forge) product) *Forge {
	t.Helper()
	repo := gittest.New(t, "--bare")
	f := &Forge{Path: path, Bare: repo.Dir, t: t, repo: repo, requests: map[int]*pullRequest{}}
	server := httptest.NewUnstartedServer(http.HandlerFunc(f.serve))
	f.URL = "http://" + server.Listener.Addr().String()
	f.api = newProduct(f)
	server.Start()
	t.Cleanup(server.Close)
	return f
}

// Env returns the variables that name the forge, its repository and [Token].
func (f *Forge) Env() map[string]string { return f.api.env }

// RequestURL returns the address of a request's page.
func (f *Forge) RequestURL(number int) string {
	return f.URL + "/" + f.Path + fmt.Sprintf(f.api.route, number)
}

// Push opens or updates a request with a revision of the repository in dir, whose
// main becomes the forge's. As from a fork, no branch holds the request's commits.
func (f *Forge) Push(number int, dir, head string) {
	f.t.Helper()
	ref := fmt.Sprintf(f.api.ref, number)
	f.git("fetch", "--quiet", "--no-tags", dir, "+main:refs/heads/main", "+"+head+":"+ref)
	tips := strings.Fields(f.git("rev-parse", "main", ref))
	v := version{start: tips[0], head: tips[1], base: strings.TrimSpace(f.git("merge-base", "main", ref))}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.requests[number] == nil {
		f.requests[number] = &pullRequest{number: number}
	}
	f.requests[number].versions = append(f.requests[number].versions, v)
}

// Copy opens another request for the same commits.
func (f *Forge) Copy(from, to int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests[to] = &pullRequest{number: to, versions: []version{f.requests[from].latest()}}
}

// Merge moves main to a request's head, and closes the request.
func (f *Forge) Merge(number int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.git("update-ref", "refs/heads/main", f.requests[number].latest().head)
	f.requests[number].closed = true
}

// MakePrivate hides the repository from those without a token.
func (f *Forge) MakePrivate() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.private = true
}

// Add adds a comment, as from another program.
func (f *Forge) Add(c Comment) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.add(c)
}

// Comments returns all comments but the bodies of reviews, oldest first.
func (f *Forge) Comments() []Comment {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.comments), func(c Comment) bool { return c.Review })
}

// Calls returns all calls, oldest first.
func (f *Forge) Calls() []Call {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.calls)
}

// git does not end the test if it fails, as it also runs in the server's goroutines.
func (f *Forge) git(args ...string) string {
	cmd := f.repo.Command(append([]string{"-c", "core.quotepath=false"}, args...)...)
	cmd.Stderr = new(bytes.Buffer)
	out, err := cmd.Output()
	if err != nil {
		f.t.Errorf("the forge's git %s: %v\n%s", args, err, cmd.Stderr)
	}
	return string(out)
}
