package forge

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"
	"golang.org/x/time/rate"

	"skillrun/internal/text/lazy"
)

const gitLabCom = "https://gitlab.com"

var gitLab = kind{
	noun: "merge request", numberPrefix: "!", route: "/-/merge_requests/",
	pattern: lazy.Regexp(`^(.+?)(?:/-)?/merge_requests/(\d+)(?:[/.]|$)`),
	public:  gitLabCom, gitUser: "oauth2", maxBody: 1_000_000,

	hostVariable: "GITLAB_HOST", tokenVariable: "GITLAB_TOKEN",
	rights:        "at least the Reporter role in the project, and the `api` scope to post",
	resolveRights: "at least the Developer role",

	configured: gitLabServers, apiOf: func(web string) string { return web + "/api/v4" }, connect: connectGitLab,
	suggestion: func(lines int) string { return fmt.Sprintf("suggestion:-0+%d", lines-1) },
}

func gitLabServers(getenv func(string) string) []server {
	api := baseURL(getenv("CI_API_V4_URL"))
	ci := server{
		web: cmp.Or(baseURL(getenv("CI_SERVER_URL")), strings.TrimSuffix(api, "/api/v4")), api: api,
		ciRepository: cmp.Or(getenv("CI_MERGE_REQUEST_PROJECT_PATH"), getenv("CI_PROJECT_PATH")),
		token:        firstToken(getenv, "CI_JOB_TOKEN"),
	}
	ci.token.job = ci.token.secret != ""
	own := server{web: cmp.Or(baseURL(getenv("GITLAB_HOST")), ci.web, gitLabCom), token: firstToken(getenv, "GITLAB_TOKEN"), getsDefaultToken: true}
	switch ci.web {
	case "":
		own.ciRepository = ci.ciRepository
		return []server{own}
	case own.web:
		ci.token, ci.getsDefaultToken = cmp.Or(own.token, ci.token), true
		return []server{ci}
	}
	return []server{ci, own}
}

type gitLabClient struct {
	repository
	api *gitlab.Client
}

var gitLabPage = gitlab.ListOptions{PerPage: 100}

func connectGitLab(r repository, via *http.Client) (client, error) {
	api, err := gitlab.NewAuthSourceClient(gitlab.Unauthenticated{}, gitlab.WithURLWarningLogger(slog.New(slog.DiscardHandler)), gitlab.WithBaseURL(r.api),
		gitlab.WithHTTPClient(via), gitlab.WithUserAgent("skillrun"), gitlab.WithoutRetries(), gitlab.WithCustomLimiter(rate.NewLimiter(rate.Inf, 0)))
	c := gitLabClient{repository: r, api: api}
	return client{
		open: c.open, request: c.request, diff: c.diff, account: c.account, threads: c.threads,
		mayWrite: c.mayWrite, publish: c.publish, write: c.write, resolve: c.resolve,
	}, err
}

func (c gitLabClient) open(ctx context.Context) (numbers []int, _ error) {
	options := &gitlab.ListProjectMergeRequestsOptions{State: new("opened"), Sort: new("asc"), ListOptions: gitLabPage}
	all, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.BasicMergeRequest, *gitlab.Response, error) {
		return c.api.MergeRequests.ListProjectMergeRequests(c.path, options, page, gitlab.WithContext(ctx))
	})
	for _, mr := range all {
		numbers = append(numbers, int(mr.IID))
	}
	return numbers, err
}

func (c gitLabClient) request(ctx context.Context, number int) (pullRequest, error) {
	mr, _, err := c.api.MergeRequests.GetMergeRequest(c.path, int64(number), nil, gitlab.WithContext(ctx))
	if err != nil {
		return pullRequest{}, err
	}
	refs := mr.DiffRefs // those of the latest version
	pr := pullRequest{url: mr.WebURL, title: mr.Title, description: mr.Description, base: cmp.Or(refs.BaseSha, refs.StartSha), head: refs.HeadSha, start: refs.StartSha}
	if mr.State == "opened" {
		pr.branch = mr.TargetBranch
	}
	return pr, nil
}

func (c gitLabClient) diff(ctx context.Context, number int) (map[string]diffFile, error) {
	versions, _, err := c.api.MergeRequests.GetMergeRequestDiffVersions(c.path, int64(number), nil, gitlab.WithContext(ctx))
	if err != nil || len(versions) == 0 {
		return nil, err
	}
	latest, _, err := c.api.MergeRequests.GetSingleMergeRequestDiffVersion(c.path, int64(number), versions[0].ID, nil, gitlab.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	files := map[string]diffFile{}
	for _, file := range latest.Diffs {
		files[file.NewPath] = diffFile{oldPath: file.OldPath, patch: file.Diff}
	}
	return files, nil
}

func (c gitLabClient) account(ctx context.Context) (string, error) {
	me, _, err := c.api.Users.CurrentUser(gitlab.WithContext(ctx))
	switch {
	case neverAllowed(err):
		return "", nil
	case err != nil:
		return "", err
	}
	return fmt.Sprint(me.ID), nil
}

func (c gitLabClient) threads(ctx context.Context, number int) (all []thread, _ error) {
	options := &gitlab.ListMergeRequestDiscussionsOptions{ListOptions: gitLabPage}
	discussions, err := gitlab.ScanAndCollect(func(page gitlab.PaginationOptionFunc) ([]*gitlab.Discussion, *gitlab.Response, error) {
		return c.api.Discussions.ListMergeRequestDiscussions(c.path, int64(number), options, page, gitlab.WithContext(ctx))
	})
	for _, d := range discussions {
		t := thread{id: d.ID, resolved: true}
		for _, note := range d.Notes {
			if note.System {
				continue
			}
			if at := note.Position; at != nil && t.comments == nil {
				t.path, t.line = at.NewPath, int(at.NewLine)
			}
			// Each note is resolved on its own, and a thread is once they all are.
			t.comments, t.resolved, t.resolvedBy = append(t.comments, c.comment(number, note)), t.resolved && note.Resolved, ""
			if note.ResolvedBy.ID != 0 {
				t.resolvedBy = fmt.Sprint(note.ResolvedBy.ID)
			}
		}
		if t.comments != nil {
			all = append(all, t)
		}
	}
	return all, err
}

func (c gitLabClient) comment(number int, note *gitlab.Note) comment {
	url := fmt.Sprintf("%s#note_%d", requestRef{c.repository, number}.url(), note.ID)
	return comment{id: note.ID, url: url, body: note.Body, author: fmt.Sprint(note.Author.ID), name: note.Author.Username}
}

// mayWrite counts membership through a group too.
func (c gitLabClient) mayWrite(ctx context.Context, author string) (bool, error) {
	id, _ := strconv.ParseInt(author, 10, 64) // it was written from a number
	member, _, err := c.api.ProjectMembers.GetInheritedProjectMember(c.path, id, gitlab.WithContext(ctx))
	return err == nil && member.State == "active" && member.AccessLevel >= gitlab.DeveloperPermissions, err
}

func (c gitLabClient) resolve(ctx context.Context, number int, thread string, resolved bool) error {
	options := &gitlab.ResolveMergeRequestDiscussionOptions{Resolved: &resolved}
	_, _, err := c.api.Discussions.ResolveMergeRequestDiscussion(c.path, int64(number), thread, options, gitlab.WithContext(ctx))
	return err
}

func (c gitLabClient) write(ctx context.Context, number int, replaces int64, body string) (_ comment, err error) {
	var note *gitlab.Note
	if replaces == 0 {
		note, _, err = c.api.Notes.CreateMergeRequestNote(c.path, int64(number), &gitlab.CreateMergeRequestNoteOptions{Body: &body}, gitlab.WithContext(ctx))
	} else {
		note, _, err = c.api.Notes.UpdateMergeRequestNote(c.path, int64(number), replaces, &gitlab.UpdateMergeRequestNoteOptions{Body: &body}, gitlab.WithContext(ctx))
	}
	if err != nil {
		return comment{}, err
	}
	return c.comment(number, note), nil
}

// publish posts each thread. GitLab's draft notes would make them one
// review, but publishing those also publishes the unfinished notes of the token's owner.
func (c gitLabClient) publish(ctx context.Context, number int, d *draft) error {
	for _, cm := range d.comments() {
		position := &gitlab.PositionOptions{
			PositionType: new("text"), BaseSHA: &d.current.base, StartSHA: &d.current.start, HeadSHA: &d.current.head,
			OldPath: &cm.oldPath, NewPath: &cm.path, NewLine: new(int64(cm.first)),
		}
		if cm.oldFirst > 0 {
			position.OldLine = new(int64(cm.oldFirst))
		}
		thread := &gitlab.CreateMergeRequestDiscussionOptions{Body: &cm.body, Position: position}
		_, _, err := c.api.Discussions.CreateMergeRequestDiscussion(c.path, int64(number), thread, gitlab.WithContext(ctx))
		if refusedWith(err, http.StatusBadRequest, http.StatusUnprocessableEntity) {
			d.moveToSummary(cm)
		} else if err != nil {
			return err
		}
	}
	return nil
}
