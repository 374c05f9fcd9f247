package forgetest

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"
	"unicode/utf8"
)

const (
	gitLabMaxBody  = 1_000_000 // characters
	gitLabMaxReach = 100       // lines of a suggestion on each side of its comment; more are ignored
)

var (
	quickAction = regexp.MustCompile(`(?m)^/\w+`)
	suggestion  = regexp.MustCompile("(?m)^`{3,}suggestion:-(\\d+)\\+(\\d+)$")
	anyMayRead  = regexp.MustCompile(`/merge_requests(/\d+)?$`)
	jobMayRead  = regexp.MustCompile(`/merge_requests(/\d+(/notes)?)?$`)
)

type gitLab struct{ *Forge }

// GitLab starts a GitLab server that holds team/web/shop. A quick action fails the test.
func GitLab(t testing.TB) *Forge {
	return start(t, "team/web/shop", func(f *Forge) product {
		g, mux := gitLab{f}, http.NewServeMux()
		mux.HandleFunc("GET /api/v4/user", func(w http.ResponseWriter, r *http.Request) { reply(w, http.StatusOK, g.showUser(f.user(r))) })
		const all = " /api/v4/projects/{project}/merge_requests"
		mux.HandleFunc("GET"+all, f.onRepository(g.list))
		mux.HandleFunc("GET"+all+"/{number}", f.onRequest(g.get))
		mux.HandleFunc("GET"+all+"/{number}/versions", f.onRequest(g.versions))
		mux.HandleFunc("GET"+all+"/{number}/versions/{id}", f.onRequest(g.version))
		g.routeThreads(mux)
		mux.HandleFunc("POST"+all+"/{number}/{what}", f.onRequest(g.write))
		return product{
			ref: "refs/merge-requests/%d/head", route: "/-/merge_requests/%d", page: 20, countsPages: true,
			users:  map[string]string{Token: "writer", ReadToken: "reader", JobToken: "job"},
			env:    map[string]string{"CI_SERVER_URL": f.URL, "CI_API_V4_URL": f.URL + "/api/v4", "CI_PROJECT_PATH": f.Path, "GITLAB_TOKEN": Token},
			routes: mux, admits: g.admits, notAdmitted: "Unauthorized",
			limit: func(w http.ResponseWriter, seconds int) {
				w.Header().Set("RateLimit-Remaining", "0")
				w.Header().Set("RateLimit-Reset", strconv.FormatInt(time.Now().Unix()+int64(seconds), 10))
				w.Header().Set("Retry-After", strconv.Itoa(seconds))
				http.Error(w, "Retry later", http.StatusTooManyRequests)
			},
		}
	})
}

// admits reports whether a call's token, or its lack of one, will do for its route.
func (g gitLab) admits(r *http.Request) bool {
	reads := r.Method == http.MethodGet
	switch {
	case token(r) == "":
		return reads && anyMayRead.MatchString(r.URL.Path)
	case r.Header.Get("Job-Token") != "":
		return token(r) == JobToken && reads && jobMayRead.MatchString(r.URL.Path)
	}
	return token(r) != JobToken && g.user(r) != ""
}

func (gitLab) showUser(name string) object {
	return object{"id": crc32.ChecksumIEEE([]byte(name)), "username": name}
}

func (g gitLab) show(m *pullRequest) object {
	return object{"id": 9000 + m.number, "iid": m.number, "web_url": g.RequestURL(m.number), "title": fmt.Sprint("Change ", m.number), "description": "Why it is needed."}
}

func (g gitLab) get(w http.ResponseWriter, _ *http.Request, m *pullRequest) {
	item, v := g.show(m), m.latest()
	item["diff_refs"] = object{"base_sha": v.base, "start_sha": v.start, "head_sha": v.head}
	item["state"], item["target_branch"] = "opened", "main"
	reply(w, http.StatusOK, item)
}

func (g gitLab) list(w http.ResponseWriter, r *http.Request) {
	g.replyPage(w, r, g.listed(r.FormValue("state") == "opened", r.FormValue("sort") == "asc", g.show))
}

func (gitLab) showVersion(i int, v version) object {
	return object{"id": i + 1, "base_commit_sha": v.base, "start_commit_sha": v.start, "head_commit_sha": v.head}
}

func (g gitLab) versions(w http.ResponseWriter, r *http.Request, m *pullRequest) {
	var items []object
	for i, v := range slices.Backward(m.versions) {
		items = append(items, g.showVersion(i, v))
	}
	g.replyPage(w, r, items)
}

func (g gitLab) version(w http.ResponseWriter, r *http.Request, m *pullRequest) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	if id < 1 || id > len(m.versions) {
		refuse(w, http.StatusNotFound, "Not found")
		return
	}
	var diffs []object
	for _, f := range inOrder(g.diff(m.versions[id-1])) {
		diffs = append(diffs, object{"old_path": f.oldPath, "new_path": f.path, "diff": f.patch})
	}
	item := g.showVersion(id-1, m.versions[id-1])
	item["diffs"] = diffs
	reply(w, http.StatusOK, item)
}

type position struct {
	Type     string `json:"position_type"`
	BaseSHA  string `json:"base_sha"`
	StartSHA string `json:"start_sha"`
	HeadSHA  string `json:"head_sha"`
	OldPath  string `json:"old_path"`
	NewPath  string `json:"new_path"`
	OldLine  int    `json:"old_line"`
	NewLine  int    `json:"new_line"`
}

// validPosition requires both paths, and the old line exactly for a line that is unchanged.
func (g gitLab) validPosition(m *pullRequest, p position) bool {
	v := m.latest()
	f := g.diff(v)[p.NewPath]
	at, shown := f.lines[p.NewLine]
	return shown && p == position{"text", v.base, v.start, v.head, f.oldPath, f.path, at.old, p.NewLine}
}

// write adds a note or a discussion.
func (g gitLab) write(w http.ResponseWriter, r *http.Request, m *pullRequest) {
	var in struct {
		Body     string
		Position *position
	}
	err, thread := json.NewDecoder(r.Body).Decode(&in), r.PathValue("what") == "discussions"
	switch {
	case !thread && r.PathValue("what") != "notes":
		g.t.Errorf("a review calls %s", r.URL.Path)
	case token(r) != Token:
		reply(w, http.StatusForbidden, object{"error": "insufficient_scope", "scope": "api"})
	case err != nil || in.Body == "" || utf8.RuneCountInString(in.Body) > gitLabMaxBody:
		refuse(w, http.StatusBadRequest, "Bad request - the note is missing or too long")
	case thread && (in.Position == nil || !g.validPosition(m, *in.Position)):
		refuse(w, http.StatusBadRequest, "Bad request - the position has no valid line code")
	default:
		g.checkQuickActions(in.Body)
		c := Comment{Request: m.number, Author: g.user(r), Body: in.Body}
		if p := in.Position; thread {
			c.Commit, c.Path, c.First, c.Last = p.HeadSHA, p.NewPath, p.NewLine, p.NewLine
			if span := suggestion.FindStringSubmatch(in.Body); span != nil {
				above, _ := strconv.Atoi(span[1])
				below, _ := strconv.Atoi(span[2])
				c.First, c.Last = c.First-min(above, gitLabMaxReach), c.Last+min(below, gitLabMaxReach)
			}
		}
		show := g.showNote
		if thread {
			show = g.showDiscussion
		}
		reply(w, http.StatusCreated, show(g.add(c)))
	}
}
