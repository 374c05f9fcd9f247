package forgetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// mayPush has the members of the repository, and whether each has write access. Anyone else is a stranger.
var mayPush = map[string]bool{"writer": true, "maintainer": true, "reader": false, "author": false}

// Forbid makes the forge refuse every token one thing: to "resolve", to "edit", or to look up "members".
func (f *Forge) Forbid(what string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.forbidden = append(f.forbidden, what)
}

// Reply answers the comment with an id.
func (f *Forge) Reply(id int, author, body string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	first := f.comments[id-1]
	f.add(Comment{Request: first.Request, Author: author, Body: body, Path: first.Path, ReplyTo: id})
}

// Resolve resolves the thread that a comment starts, in a user's name. With no name, it reopens it.
func (f *Forge) Resolve(id int, user string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.comments[id-1].ResolvedBy = user
}

// Edit gives a comment another body.
func (f *Forge) Edit(id int, body string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.comments[id-1].Body = body
}

// add stores comments, and returns the index of the last.
func (f *Forge) add(comments ...Comment) int {
	for _, c := range comments {
		c.ID = len(f.comments) + 1
		f.comments = append(f.comments, c)
	}
	return len(f.comments) - 1
}

// mayChange reports whether a call has a token that may write, and asks for nothing that is forbidden.
func (f *Forge) mayChange(r *http.Request, what string) bool {
	return (token(r) == Token || token(r) == JobToken) && !slices.Contains(f.forbidden, what)
}

// readBody returns the text that a call wants posted, if that is of a fitting length.
func readBody(r *http.Request, limit int) (string, bool) {
	var in struct{ Body string }
	err := json.NewDecoder(r.Body).Decode(&in)
	return in.Body, err == nil && in.Body != "" && utf8.RuneCountInString(in.Body) <= limit
}

// edit lets only its author change a comment on a request as a whole.
func (f *Forge) edit(w http.ResponseWriter, r *http.Request, limit int, show func(int) object) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	switch body, fits := readBody(r, limit); {
	case id < 1 || id > len(f.comments) || f.comments[id-1].Path != "" || f.comments[id-1].Review:
		refuse(w, http.StatusNotFound, "Not Found")
	case !f.mayChange(r, "edit") || f.comments[id-1].Author != f.user(r):
		refuse(w, http.StatusForbidden, "Forbidden")
	case !fits:
		refuse(w, http.StatusUnprocessableEntity, "the body is missing or too long")
	default:
		f.comments[id-1].Body = body
		reply(w, http.StatusOK, show(id-1))
	}
}

func (g gitHub) routeThreads(mux *http.ServeMux) {
	const repo = " /api/v3/repos/{owner}/{name}"
	mux.HandleFunc("POST /api/graphql", g.graphQL)
	mux.HandleFunc("GET"+repo+"/pulls/{number}/comments", g.listing(func(c Comment) bool { return c.Path != "" }))
	mux.HandleFunc("GET"+repo+"/pulls/{number}/reviews", g.listing(func(c Comment) bool { return c.Review }))
	mux.HandleFunc("GET"+repo+"/issues/{number}/comments", g.listing(func(c Comment) bool { return c.Path == "" && !c.Review }))
	mux.HandleFunc("POST"+repo+"/issues/{number}/comments", g.onRequest(g.comment))
	mux.HandleFunc("PATCH"+repo+"/issues/comments/{id}", g.onRepository(func(w http.ResponseWriter, r *http.Request) { g.edit(w, r, gitHubMaxBody, g.showComment) }))
	mux.HandleFunc("GET"+repo+"/collaborators/{user}/permission", g.onRepository(g.permission))
}

// showComment calls everyone a member, as GitHub does those of the organisation, whatever their access.
func (g gitHub) showComment(i int) object {
	c := g.comments[i]
	item := object{"id": c.ID, "user": object{"login": c.Author}, "author_association": "MEMBER", "body": c.Body, "html_url": fmt.Sprint(g.RequestURL(c.Request), "#issuecomment-", c.ID)}
	if c.Path != "" {
		item["path"], item["original_line"] = c.Path, c.Last
	}
	if c.ReplyTo > 0 {
		item["in_reply_to_id"] = c.ReplyTo
	}
	return item
}

func (g gitHub) listing(has func(Comment) bool) http.HandlerFunc {
	return g.onRequest(func(w http.ResponseWriter, r *http.Request, p *pullRequest) {
		var items []object
		for i, c := range g.comments {
			if c.Request == p.number && has(c) {
				items = append(items, g.showComment(i))
			}
		}
		g.replyPage(w, r, items)
	})
}

func (g gitHub) comment(w http.ResponseWriter, r *http.Request, p *pullRequest) {
	switch body, fits := readBody(r, gitHubMaxBody); {
	case !g.mayChange(r, "comment"):
		refuse(w, http.StatusForbidden, "Resource not accessible by personal access token")
	case !fits:
		refuse(w, http.StatusUnprocessableEntity, "the body is missing or too long")
	default:
		reply(w, http.StatusCreated, g.showComment(g.add(Comment{Request: p.number, Author: g.user(r), Body: body})))
	}
}

func (g gitHub) permission(w http.ResponseWriter, r *http.Request) {
	switch writes, member := mayPush[r.PathValue("user")]; {
	case !g.mayChange(r, "members"):
		refuse(w, http.StatusForbidden, "Must have push access to view collaborator permission.")
	case writes:
		reply(w, http.StatusOK, object{"permission": "write", "role_name": "maintain"})
	case member:
		reply(w, http.StatusOK, object{"permission": "read", "role_name": "triage"})
	default:
		reply(w, http.StatusOK, object{"permission": "none"})
	}
}

var (
	threadsQuery   = regexp.MustCompile(`reviewThreads\(first: (\d+), after: \$after\)`)
	threadMutation = regexp.MustCompile(`^mutation.* (un)?resolveReviewThread\(input: \{threadId: \$id\}\)`)
)

// graphQL knows the viewer, a request's threads, and how to resolve one. Its refusals have the status 200.
func (g gitHub) graphQL(w http.ResponseWriter, r *http.Request) {
	var in struct {
		Query     string
		Variables struct {
			Number    int
			After, ID string
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&in) // an empty query is refused
	fail := func(kind, message string) {
		reply(w, http.StatusOK, object{"data": nil, "errors": []object{{"type": kind, "message": message}}})
	}
	listing, mutation := threadsQuery.FindStringSubmatch(in.Query), threadMutation.FindStringSubmatch(in.Query)
	id, _ := strconv.Atoi(strings.TrimPrefix(in.Variables.ID, "PRRT_"))
	switch {
	case token(r) == "":
		refuse(w, http.StatusUnauthorized, "This endpoint requires you to be authenticated.")
	case in.Query == "{viewer{login}}":
		reply(w, http.StatusOK, object{"data": object{"viewer": object{"login": g.user(r)}}})
	case listing != nil:
		size, _ := strconv.Atoi(listing[1])
		if size > 100 {
			fail("EXCESSIVE_PAGINATION", "first exceeds the limit of 100 records")
			return
		}
		reply(w, http.StatusOK, object{"data": object{"repository": object{"pullRequest": object{"reviewThreads": g.threadPage(in.Variables.Number, in.Variables.After, size)}}}})
	case mutation == nil || id < 1 || id > len(g.comments):
		fail("NOT_FOUND", "Could not resolve to a node")
	case !g.mayChange(r, "resolve"):
		fail("FORBIDDEN", "Resource not accessible by integration")
	default:
		if g.comments[id-1].ResolvedBy = g.user(r); mutation[1] == "un" {
			g.comments[id-1].ResolvedBy = ""
		}
		reply(w, http.StatusOK, object{"data": object{mutation[1] + "resolveReviewThread": object{"thread": object{"isResolved": mutation[1] == ""}}}})
	}
}

func (g gitHub) threadPage(number int, cursor string, size int) object {
	after, _ := strconv.Atoi(cursor)
	nodes, more := []object{}, false
	for _, c := range g.comments[after:] {
		if c.Request != number || c.Path == "" || c.ReplyTo > 0 {
			continue
		}
		if more = len(nodes) == size; more {
			break
		}
		node := object{"id": fmt.Sprint("PRRT_", c.ID), "isResolved": c.ResolvedBy != "", "resolvedBy": nil, "comments": object{"nodes": []object{{"fullDatabaseId": fmt.Sprint(c.ID)}}}}
		if c.ResolvedBy != "" {
			node["resolvedBy"] = object{"login": c.ResolvedBy}
		}
		nodes, after = append(nodes, node), c.ID
	}
	return object{"nodes": nodes, "pageInfo": object{"hasNextPage": more, "endCursor": fmt.Sprint(after)}}
}

func (g gitLab) routeThreads(mux *http.ServeMux) {
	const request = " /api/v4/projects/{project}/merge_requests/{number}"
	mux.HandleFunc("GET"+request+"/notes", g.onRequest(g.notes))
	mux.HandleFunc("GET"+request+"/discussions", g.onRequest(g.discussions))
	mux.HandleFunc("PUT"+request+"/discussions/{id}", g.onRequest(g.resolve))
	mux.HandleFunc("PUT"+request+"/notes/{id}", g.onRequest(func(w http.ResponseWriter, r *http.Request, _ *pullRequest) {
		g.edit(w, r, gitLabMaxBody, func(i int) object {
			g.checkQuickActions(g.comments[i].Body)
			return g.showNote(i)
		})
	}))
	mux.HandleFunc("GET /api/v4/projects/{project}/members/all/{id}", g.onRepository(g.member))
}

func (g gitLab) checkQuickActions(body string) {
	if action := quickAction.FindString(body); action != "" {
		g.t.Errorf("a comment may run the quick action %s", action)
	}
}

func (g gitLab) showNote(i int) object {
	c := g.comments[i]
	item := object{"id": c.ID, "author": g.showUser(c.Author), "body": c.Body, "resolvable": c.Path != ""}
	if c.ReplyTo > 0 {
		c = g.comments[c.ReplyTo-1]
	}
	if c.Path != "" {
		item["position"], item["resolved"] = object{"position_type": "text", "new_path": c.Path, "new_line": c.First}, c.ResolvedBy != ""
	}
	if c.ResolvedBy != "" {
		item["resolved_by"] = g.showUser(c.ResolvedBy)
	}
	return item
}

func (g gitLab) showDiscussion(i int) object {
	notes := []object{g.showNote(i)}
	for j, c := range g.comments {
		if c.ReplyTo == i+1 {
			notes = append(notes, g.showNote(j))
		}
	}
	return object{"id": fmt.Sprintf("%040x", i+1), "individual_note": g.comments[i].Path == "" && len(notes) == 1, "notes": notes}
}

func (g gitLab) notes(w http.ResponseWriter, r *http.Request, m *pullRequest) {
	var items []object
	for i, c := range g.comments {
		if c.Request == m.number {
			items = append(items, g.showNote(i))
		}
	}
	if r.FormValue("sort") != "asc" {
		slices.Reverse(items)
	}
	g.replyPage(w, r, items)
}

func (g gitLab) discussions(w http.ResponseWriter, r *http.Request, m *pullRequest) {
	var items []object
	for i, c := range g.comments {
		if c.Request == m.number && c.ReplyTo == 0 {
			items = append(items, g.showDiscussion(i))
		}
	}
	g.replyPage(w, r, items)
}

func (g gitLab) resolve(w http.ResponseWriter, r *http.Request, _ *pullRequest) {
	var in struct{ Resolved *bool }
	id, _ := strconv.ParseInt(r.PathValue("id"), 16, 0)
	switch {
	case id < 1 || int(id) > len(g.comments) || g.comments[id-1].Path == "":
		refuse(w, http.StatusNotFound, "404 Discussion Not Found")
	case json.NewDecoder(r.Body).Decode(&in) != nil || in.Resolved == nil:
		refuse(w, http.StatusBadRequest, "resolved is missing")
	case !g.mayChange(r, "resolve"):
		refuse(w, http.StatusForbidden, "403 Forbidden")
	default:
		if g.comments[id-1].ResolvedBy = g.user(r); !*in.Resolved {
			g.comments[id-1].ResolvedBy = ""
		}
		reply(w, http.StatusOK, g.showDiscussion(int(id-1)))
	}
}

func (g gitLab) member(w http.ResponseWriter, r *http.Request) {
	if slices.Contains(g.forbidden, "members") {
		refuse(w, http.StatusForbidden, "403 Forbidden")
		return
	}
	for name, writes := range mayPush {
		if member := g.showUser(name); fmt.Sprint(member["id"]) == r.PathValue("id") {
			if member["state"], member["access_level"] = "active", 20; writes {
				member["access_level"] = 30
			}
			reply(w, http.StatusOK, member)
			return
		}
	}
	refuse(w, http.StatusNotFound, "404 Not found")
}
