package forge

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"
)

// query asks GraphQL, which reports its refusals with the status 200.
func (c gitHubClient) query(ctx context.Context, query string, variables map[string]any, data any) error {
	req, err := c.api.NewRequest(ctx, http.MethodPost, c.graphQL, map[string]any{"query": query, "variables": variables})
	if err != nil {
		return err
	}
	answer := struct {
		Data   any
		Errors []struct{ Type, Message string }
	}{Data: data}
	if _, err := c.api.Do(req, &answer); err != nil || len(answer.Errors) == 0 {
		return err
	}
	first := answer.Errors[0]
	return &statusError{status: http.StatusForbidden, message: first.Message, limited: strings.HasPrefix(first.Type, "RATE_LIMIT"), wait: time.Minute}
}

func gitHubComment(id int64, url, body string, author *github.User) comment {
	login := author.GetLogin()
	return comment{id: id, url: url, body: body, author: login, name: login, byApp: strings.HasSuffix(login, appSuffix)}
}

func (c gitHubClient) threads(ctx context.Context, number int) (all []thread, _ error) {
	places := map[string]int{} // by the id of a comment
	options := &github.PullRequestListCommentsOptions{Sort: "created", Direction: "asc", ListOptions: gitHubPage}
	for cm, err := range c.api.PullRequests.ListCommentsIter(ctx, c.owner, c.name, number, options) {
		if err != nil {
			return nil, err
		}
		i, known := places[fmt.Sprint(cm.GetInReplyTo())]
		if !known && cm.GetInReplyTo() != 0 {
			continue // What it answers was deleted.
		} else if !known {
			i, all = len(all), append(all, thread{path: cm.GetPath(), line: cm.GetOriginalLine()})
		}
		places[fmt.Sprint(cm.GetID())] = i
		all[i].comments = append(all[i].comments, gitHubComment(cm.GetID(), cm.GetHTMLURL(), cm.GetBody(), cm.GetUser()))
	}
	if err := c.addResolutions(ctx, number, all, places); err != nil && !neverAllowed(err) {
		return nil, err
	}
	for review, err := range c.api.PullRequests.ListReviewsIter(ctx, c.owner, c.name, number, &gitHubPage) {
		if err != nil {
			return nil, err
		}
		all = append(all, thread{comments: []comment{gitHubComment(0, review.GetHTMLURL(), review.GetBody(), review.GetUser())}})
	}
	for cm, err := range c.api.Issues.ListCommentsIter(ctx, c.owner, c.name, number, &github.IssueListCommentsOptions{ListOptions: gitHubPage}) {
		if err != nil {
			return nil, err
		}
		all = append(all, thread{comments: []comment{gitHubComment(cm.GetID(), cm.GetHTMLURL(), cm.GetBody(), cm.GetUser())}})
	}
	return all, nil
}

const resolutionsQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id isResolved resolvedBy { login } comments(first: 1) { nodes { fullDatabaseId } } }
  } } }
}`

// addResolutions adds what only GraphQL tells of the threads: their ids, and who has resolved them.
func (c gitHubClient) addResolutions(ctx context.Context, number int, threads []thread, places map[string]int) error {
	variables := map[string]any{"owner": c.owner, "name": c.name, "number": number}
	for more := len(threads) > 0; more; {
		var data struct {
			Repository struct {
				PullRequest struct {
					ReviewThreads struct {
						PageInfo struct {
							HasNextPage bool
							EndCursor   string
						}
						Nodes []struct {
							ID         string
							IsResolved bool
							ResolvedBy struct{ Login string }
							Comments   struct {
								Nodes []struct{ FullDatabaseID json.Number }
							}
						}
					}
				}
			}
		}
		if err := c.query(ctx, resolutionsQuery, variables, &data); err != nil {
			return err
		}
		page := data.Repository.PullRequest.ReviewThreads
		for _, node := range page.Nodes {
			for _, first := range node.Comments.Nodes {
				if i, known := places[first.FullDatabaseID.String()]; known {
					threads[i].id, threads[i].resolved, threads[i].resolvedBy = node.ID, node.IsResolved, node.ResolvedBy.Login
				}
			}
		}
		more, variables["after"] = page.PageInfo.HasNextPage, page.PageInfo.EndCursor
	}
	return nil
}

func (c gitHubClient) resolve(ctx context.Context, _ int, thread string, resolved bool) error {
	mutation := "unresolveReviewThread"
	if resolved {
		mutation = "resolveReviewThread"
	}
	return c.query(ctx, "mutation($id: ID!) { "+mutation+"(input: {threadId: $id}) { thread { isResolved } } }", map[string]any{"id": thread}, nil)
}

// mayWrite goes by the permission, in which a maintainer has "write". A comment's author_association
// would not do: a member of the organisation may have no access at all.
func (c gitHubClient) mayWrite(ctx context.Context, user string) (bool, error) {
	level, _, err := c.api.Repositories.GetPermissionLevel(ctx, c.owner, c.name, user)
	return level.GetPermission() == "admin" || level.GetPermission() == "write", err
}

func (c gitHubClient) write(ctx context.Context, number int, replaces int64, body string) (_ comment, err error) {
	var cm *github.IssueComment
	if replaces == 0 {
		cm, _, err = c.api.Issues.CreateComment(ctx, c.owner, c.name, number, github.IssueCommentRequest{Body: body})
	} else {
		cm, _, err = c.api.Issues.UpdateComment(ctx, c.owner, c.name, replaces, github.IssueCommentRequest{Body: body})
	}
	return comment{id: cm.GetID(), url: cm.GetHTMLURL(), body: body}, err
}
