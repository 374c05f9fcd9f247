package forgetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

const (
	gitHubMaxBody  = 65536 // characters
	gitHubMaxFiles = 3000
)

type gitHub struct{ *Forge }

// GitHub starts a GitHub Enterprise server that holds team/shop.
func GitHub(t testing.TB) *Forge {
	return start(t, "team/shop", func(f *Forge) product {
		g, mux := gitHub{f}, http.NewServeMux()
		mux.HandleFunc("GET /api/v3/user", g.whoAmI)
		g.routeThreads(mux)
		const pulls = " /api/v3/repos/{owner}/{name}/pulls"
		mux.HandleFunc("GET"+pulls, f.onRepository(g.list))
		mux.HandleFunc("GET"+pulls+"/{number}", f.onRequest(func(w http.ResponseWriter, _ *http.Request, p *pullRequest) { reply(w, http.StatusOK, g.show(p)) }))
		mux.HandleFunc("GET"+pulls+"/{number}/files", f.onRequest(g.files))
		mux.HandleFunc("POST"+pulls+"/{number}/reviews", f.onRequest(g.review))
		return product{
			ref: "refs/pull/%d/head", route: "/pull/%d", page: 30,
			users:  map[string]string{Token: "writer", ReadToken: "reader", JobToken: "github-actions[bot]"},
			env:    map[string]string{"GITHUB_SERVER_URL": f.URL, "GITHUB_API_URL": f.URL + "/api/v3", "GITHUB_REPOSITORY": f.Path, "GITHUB_TOKEN": Token},
			routes: mux, notAdmitted: "Bad credentials",
			admits: func(r *http.Request) bool { return r.Header.Get("Authorization") == "" || f.user(r) != "" },
			limit: func(w http.ResponseWriter, seconds int) {
				w.Header().Set("X-RateLimit-Remaining", "0")
				w.Header().Set("X-RateLimit-Reset", strconv.FormatInt(time.Now().Unix()+int64(seconds), 10))
				refuse(w, http.StatusForbidden, "API rate limit exceeded")
			},
		}
	})
}

func (g gitHub) whoAmI(w http.ResponseWriter, r *http.Request) {
	switch token(r) {
	case "":
		refuse(w, http.StatusUnauthorized, "Requires authentication")
	case JobToken:
		refuse(w, http.StatusForbidden, "Resource not accessible by integration")
	default:
		reply(w, http.StatusOK, object{"login": g.user(r)})
	}
}

func (g gitHub) show(p *pullRequest) object {
	return object{
		"number": p.number, "html_url": g.RequestURL(p.number), "title": fmt.Sprint("Change ", p.number), "body": "Why it is needed.",
		"state": "open", "base": object{"ref": "main", "sha": p.latest().start}, "head": object{"sha": p.latest().head},
	}
}

func (g gitHub) list(w http.ResponseWriter, r *http.Request) {
	g.replyPage(w, r, g.listed(cmp.Or(r.FormValue("state"), "open") == "open", r.FormValue("direction") == "asc", g.show))
}

func (g gitHub) files(w http.ResponseWriter, r *http.Request, p *pullRequest) {
	var items []object
	for _, f := range inOrder(g.diff(p.latest())) {
		item := object{"filename": f.path}
		if f.patch != "" {
			item["patch"] = strings.TrimSuffix(f.patch, "\n")
		}
		items = append(items, item)
	}
	g.replyPage(w, r, items[:min(len(items), gitHubMaxFiles)])
}

// review takes a review whole, or not at all.
func (g gitHub) review(w http.ResponseWriter, r *http.Request, p *pullRequest) {
	if token(r) != Token && token(r) != JobToken {
		refuse(w, http.StatusForbidden, "Resource not accessible by personal access token")
		return
	}
	var in struct {
		CommitID    string `json:"commit_id"`
		Body, Event string
		Comments    []struct {
			Path, Body, Side string
			Line             int
			StartLine        int    `json:"start_line"`
			StartSide        string `json:"start_side"`
		}
	}
	var problems []string
	check := func(ok bool, problem string) {
		if !ok {
			problems = append(problems, problem)
		}
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	check(decoder.Decode(&in) == nil, "the request is malformed")
	if in.Event != "COMMENT" {
		g.t.Errorf("a review has the event %q, so it is a verdict or stays unpublished", in.Event)
	}
	fits := func(body string) bool { return body != "" && utf8.RuneCountInString(body) <= gitHubMaxBody }
	check(fits(in.Body), "the body is missing or too long")
	v := p.latest()
	commits := strings.Fields(g.git("rev-list", v.head, "^"+v.base))
	if in.CommitID = cmp.Or(in.CommitID, v.head); slices.Contains(commits, in.CommitID) {
		v.head = in.CommitID
	}
	check(v.head == in.CommitID, "the commit is not part of the pull request")

	files := g.diff(v)
	var comments []Comment
	for _, c := range in.Comments {
		lines := files[c.Path].lines
		check(fits(c.Body), "a comment is missing or too long")
		check(c.Side == "RIGHT" && lines[c.Line].hunk > 0, "a line must be part of the diff")
		check(c.StartLine == 0 || c.StartSide == "RIGHT" && c.StartLine < c.Line && lines[c.StartLine].hunk == lines[c.Line].hunk, "a start line must precede its line in the same hunk")
		comments = append(comments, Comment{Request: p.number, Author: g.user(r), Body: c.Body, Commit: v.head, Path: c.Path, First: cmp.Or(c.StartLine, c.Line), Last: c.Line})
	}
	if problems != nil {
		reply(w, http.StatusUnprocessableEntity, object{"message": "Unprocessable Entity", "errors": problems})
		return
	}
	g.add(comments...)
	reply(w, http.StatusOK, g.showComment(g.add(Comment{Request: p.number, Author: g.user(r), Body: in.Body, Commit: v.head, Review: true})))
}
