package forge

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/google/go-github/v93/github"

	"skillrun/internal/text/lazy"
)

const (
	gitHubCom = "https://github.com"
	appSuffix = "[bot]" // ends an app's name as an author, though not always as GraphQL's viewer
)

var gitHub = kind{
	noun: "pull request", numberPrefix: "#", route: "/pull/",
	pattern: lazy.Regexp(`^([^/]+/[^/]+)/pull/(\d+)(?:[/.]|$)`),
	public:  gitHubCom, gitUser: "x-access-token", maxBody: 65_000,

	hostVariable: "GITHUB_SERVER_URL", tokenVariable: "GITHUB_TOKEN",
	rights: "access to pull requests, and write access to post (in a workflow, `pull-requests: write`, which a pull_request event from a fork never gets)",

	configured: gitHubServers, apiOf: gitHubAPI, connect: connectGitHub,
	suggestion: func(int) string { return "suggestion" },
}

func gitHubServers(getenv func(string) string) []server {
	api := baseURL(getenv("GITHUB_API_URL"))
	web, underWeb := strings.CutSuffix(api, "/api/v3")
	if !underWeb {
		web = strings.Replace(api, "://api.", "://", 1)
	}
	servers := []server{{
		web: cmp.Or(baseURL(getenv("GITHUB_SERVER_URL")), web, gitHubCom), api: api, ciRepository: getenv("GITHUB_REPOSITORY"),
		token: firstToken(getenv, "GITHUB_TOKEN", "GH_TOKEN"), getsDefaultToken: true,
	}}
	// The gh command's variables for a second host.
	if host, token := baseURL(getenv("GH_HOST")), firstToken(getenv, "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"); host != "" && host != gitHubCom {
		if host == servers[0].web {
			servers[0].token = cmp.Or(token, servers[0].token)
		}
		servers = append(servers, server{web: host, token: token})
	}
	return servers
}

func gitHubAPI(web string) string {
	if web == gitHubCom || strings.HasSuffix(web, ".ghe.com") {
		return strings.Replace(web, "://", "://api.", 1)
	}
	return web + "/api/v3"
}

type gitHubClient struct {
	api         *github.Client
	graphQL     string
	owner, name string
}

var gitHubPage = github.ListOptions{PerPage: 100}

func connectGitHub(r repository, via *http.Client) (client, error) {
	api, err := github.NewClient(github.WithHTTPClient(via), github.WithURLs(new(r.api+"/"), nil), github.WithUserAgent("skillrun"), github.WithDisableRateLimitCheck())
	owner, name, _ := strings.Cut(r.path, "/")
	c := gitHubClient{api, strings.TrimSuffix(r.api, "/v3") + "/graphql", owner, name}
	return client{open: c.open, request: c.request, diff: c.diff, account: c.account, comments: c.comments, publish: c.publish}, err
}

func (c gitHubClient) open(ctx context.Context) (numbers []int, _ error) {
	// Oldest first, so that a new request shifts no page.
	options := &github.PullRequestListOptions{State: "open", Direction: "asc", ListOptions: gitHubPage}
	for pull, err := range c.api.PullRequests.ListIter(ctx, c.owner, c.name, options) {
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, pull.GetNumber())
	}
	return numbers, nil
}

func (c gitHubClient) request(ctx context.Context, number int) (pullRequest, error) {
	pull, _, err := c.api.PullRequests.Get(ctx, c.owner, c.name, number)
	return pullRequest{url: pull.GetHTMLURL(), title: pull.GetTitle(), description: pull.GetBody(), base: pull.GetBase().GetSHA(), head: pull.GetHead().GetSHA()}, err
}

func (c gitHubClient) diff(ctx context.Context, number int) (map[string]diffFile, error) {
	files := map[string]diffFile{}
	for file, err := range c.api.PullRequests.ListFilesIter(ctx, c.owner, c.name, number, &gitHubPage) {
		if err != nil {
			return nil, err
		}
		files[file.GetFilename()] = diffFile{patch: file.GetPatch()}
	}
	return files, nil
}

func (c gitHubClient) comments(ctx context.Context, number int) (all []comment, _ error) {
	add := func(url, body string, author *github.User) {
		all = append(all, comment{url, body, author.GetLogin(), strings.HasSuffix(author.GetLogin(), appSuffix)})
	}
	for cm, err := range c.api.PullRequests.ListCommentsIter(ctx, c.owner, c.name, number, &github.PullRequestListCommentsOptions{ListOptions: gitHubPage}) {
		if err != nil {
			return nil, err
		}
		add(cm.GetHTMLURL(), cm.GetBody(), cm.GetUser())
	}
	for review, err := range c.api.PullRequests.ListReviewsIter(ctx, c.owner, c.name, number, &gitHubPage) {
		if err != nil {
			return nil, err
		}
		add(review.GetHTMLURL(), review.GetBody(), review.GetUser())
	}
	return all, nil
}

// account falls back on GraphQL, where alone an app's token, such as a workflow's, may ask.
func (c gitHubClient) account(ctx context.Context) (string, error) {
	user, _, err := c.api.Users.Get(ctx, "")
	if !neverAllowed(err) {
		return user.GetLogin(), err
	}
	req, err := c.api.NewRequest(ctx, http.MethodPost, c.graphQL, map[string]string{"query": "{viewer{login}}"})
	if err != nil {
		return "", err
	}
	var answer struct {
		Data struct{ Viewer struct{ Login string } }
	}
	if _, err := c.api.Do(req, &answer); err != nil && !neverAllowed(err) {
		return "", err
	}
	return answer.Data.Viewer.Login, nil
}

func (c gitHubClient) publish(ctx context.Context, number int, d *draft) (string, error) {
	post := func(commit *string) (*github.PullRequestReview, error) {
		review := &github.PullRequestReviewRequest{CommitID: commit, Event: new("COMMENT"), Body: new(d.body())}
		for _, cm := range d.comments() {
			inline := &github.DraftReviewComment{Path: &cm.path, Body: &cm.body, Line: &cm.last, Side: new("RIGHT")}
			if cm.first < cm.last {
				inline.StartLine, inline.StartSide = &cm.first, inline.Side
			}
			review.Comments = append(review.Comments, inline)
		}
		posted, _, err := c.api.PullRequests.CreateReview(ctx, c.owner, c.name, number, review)
		return posted, err
	}
	posted, err := post(&d.head)
	// GitHub does not say which comment it refuses.
	if refusedWith(err, http.StatusUnprocessableEntity) && len(d.comments()) > 0 {
		d.moveToBody(d.comments()...)
		posted, err = post(&d.head)
	}
	// A force push takes the commit out of the request. The body still names it.
	if refusedWith(err, http.StatusUnprocessableEntity) && d.outdated() {
		posted, err = post(nil)
	}
	return posted.GetHTMLURL(), err
}
