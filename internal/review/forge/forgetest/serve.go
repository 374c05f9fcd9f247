package forgetest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

type object = map[string]any

// A fault answers the next call that matches, in place of the forge.
type fault struct {
	method, suffix string
	answer         http.HandlerFunc
}

// Intercept has answer take the next call with that method whose path ends in suffix.
func (f *Forge) Intercept(method, suffix string, answer http.HandlerFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults = append(f.faults, fault{method, suffix, answer})
}

// RateLimit is an answer that says, in the forge's own headers, to wait so long.
func (f *Forge) RateLimit(seconds int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { f.api.limit(w, seconds) }
}

// LoseAnswer carries a call out, and drops the connection.
func (f *Forge) LoseAnswer(_ http.ResponseWriter, r *http.Request) {
	f.serveAPI(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

func (f *Forge) serve(w http.ResponseWriter, r *http.Request) {
	answer := f.serveAPI
	if strings.HasPrefix(r.URL.Path, "/"+f.Path+".git/") {
		answer = f.serveGit
	}
	writes := r.Method != http.MethodGet && strings.HasPrefix(r.URL.Path, "/api/")
	if r.URL.Path == "/api/graphql" {
		body, _ := io.ReadAll(r.Body) // what is cut short is refused
		r.Body, writes = io.NopCloser(bytes.NewReader(body)), bytes.Contains(body, []byte(`"mutation`))
	}
	f.mu.Lock()
	f.calls = append(f.calls, Call{Authenticated: token(r) != "", Writes: writes})
	if i := slices.IndexFunc(f.faults, func(x fault) bool { return x.method == r.Method && strings.HasSuffix(r.URL.Path, x.suffix) }); i >= 0 {
		answer, f.faults = f.faults[i].answer, slices.Concat(f.faults[:i], f.faults[i+1:])
	}
	f.mu.Unlock()
	answer(w, r)
}

func token(r *http.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	return cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.Header.Get("Private-Token"), r.Header.Get("Job-Token"))
}

func (f *Forge) user(r *http.Request) string { return f.api.users[token(r)] }

func (f *Forge) serveAPI(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.api.admits(r) {
		refuse(w, http.StatusUnauthorized, f.api.notAdmitted)
		return
	}
	f.api.routes.ServeHTTP(w, r)
}

func (f *Forge) serveGit(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	private := f.private
	f.mu.Unlock()
	program, err := exec.LookPath("git")
	_, _, basic := r.BasicAuth()
	switch {
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	case len(r.Header.Values("Authorization")) > 1:
		http.Error(w, "duplicate header", http.StatusBadRequest)
	case (private || token(r) != "") && (!basic || f.user(r) == ""):
		w.Header().Set("WWW-Authenticate", `Basic realm="forge"`)
		w.WriteHeader(http.StatusUnauthorized)
	default:
		env := slices.Concat(f.repo.Command().Env, []string{"GIT_DIR=" + f.Bare, "GIT_PROJECT_ROOT=" + f.Bare, "GIT_HTTP_EXPORT_ALL=1", "GIT_PROTOCOL=" + r.Header.Get("Git-Protocol")})
		(&cgi.Handler{Path: program, Args: []string{"http-backend"}, Root: "/" + f.Path + ".git", Env: env}).ServeHTTP(w, r)
	}
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, object{"message": message})
}

// replyPage answers with one page of items, which holds 100 at most.
func (f *Forge) replyPage(w http.ResponseWriter, r *http.Request, items []object) {
	query := r.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	page, _ := strconv.Atoi(query.Get("page"))
	size, page = min(cmp.Or(size, f.api.page), 100), max(page, 1)
	last := max((len(items)+size-1)/size, 1)
	var links []string
	link := func(relation string, to int, exists bool) string {
		if !exists {
			return ""
		}
		query.Set("page", strconv.Itoa(to))
		links = append(links, fmt.Sprintf("<%s%s?%s>; rel=%q", f.URL, r.URL.EscapedPath(), query.Encode(), relation))
		return query.Get("page")
	}
	previous, next := link("prev", page-1, page > 1), link("next", page+1, page < last)
	link("first", 1, page > 1 || f.api.countsPages)
	link("last", last, page < last || f.api.countsPages)
	if links != nil {
		w.Header().Set("Link", strings.Join(links, ", "))
	}
	if f.api.countsPages {
		for name, value := range (object{"Page": page, "Per-Page": size, "Prev-Page": previous, "Next-Page": next, "Total": len(items), "Total-Pages": last}) {
			w.Header().Set("X-"+name, fmt.Sprint(value))
		}
	}
	reply(w, http.StatusOK, append([]object{}, items[min((page-1)*size, len(items)):min(page*size, len(items))]...))
}

// onRepository answers a call about the repository, unless it names another or may not see this one.
func (f *Forge) onRepository(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		path := cmp.Or(r.PathValue("project"), r.PathValue("owner")+"/"+r.PathValue("name"))
		if !strings.EqualFold(path, f.Path) || f.private && f.user(r) == "" {
			refuse(w, http.StatusNotFound, "Not Found")
			return
		}
		handle(w, r)
	}
}

// onRequest answers a call about one of the repository's requests.
func (f *Forge) onRequest(handle func(http.ResponseWriter, *http.Request, *pullRequest)) http.HandlerFunc {
	return f.onRepository(func(w http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(r.PathValue("number"))
		if f.requests[number] == nil {
			refuse(w, http.StatusNotFound, "Not Found")
			return
		}
		handle(w, r, f.requests[number])
	})
}

// listed returns the requests, newest first unless told otherwise.
func (f *Forge) listed(onlyOpen, ascending bool, show func(*pullRequest) object) (items []object) {
	for _, number := range slices.Sorted(maps.Keys(f.requests)) {
		if r := f.requests[number]; !onlyOpen || !r.closed {
			items = append(items, show(r))
		}
	}
	if !ascending {
		slices.Reverse(items)
	}
	return items
}
