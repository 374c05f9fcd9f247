package forge_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"skillrun/internal/review"
	"skillrun/internal/review/forge"
	"skillrun/internal/review/forge/forgetest"
	"skillrun/internal/sys/git/gittest"
)

// A scene is a forge with request 1, its author's repository, and a clone from before it.
type scene struct {
	*forgetest.Forge
	t                 *testing.T
	gitHub            bool
	author, workspace *gittest.Repo
	env               map[string]string
}

// numbered returns 60 lines, `step(1)` and so on, with those given in their places.
func numbered(changed map[int]string) string {
	var text strings.Builder
	for n := 1; n <= 60; n++ {
		line, ok := changed[n]
		if !ok {
			line = fmt.Sprintf("step(%d)", n)
		}
		text.WriteString("\t" + line + "\n")
	}
	return text.String()
}

// The hunks of request 1 show the lines 7 to 15, and 37 to 43.
var edits = map[int]string{10: "open(a)\n\topen(b)", 11: "open(c)", 39: "close(a)"}

func onBoth(t *testing.T, test func(*testing.T, *scene)) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB) *forgetest.Forge{"GitHub": forgetest.GitHub, "GitLab": forgetest.GitLab} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &scene{Forge: start(t), t: t, gitHub: name == "GitHub", author: gittest.New(t)}
			s.env = maps.Clone(s.Env())
			s.author.Write("old.txt", numbered(nil))
			s.author.Commit("Start")
			s.workspace = s.author.Clone()
			s.workspace.Git("remote", "set-url", "origin", s.URL+"/"+s.Path+".git")
			s.author.Git("switch", "--quiet", "--create", "topic")
			s.author.Remove("old.txt")
			s.push("a.txt", numbered(edits))
			test(t, s)
		})
	}
}

func (s *scene) push(path, content string) {
	s.author.Write(path, content)
	s.author.Commit("Change")
	s.Push(1, s.author.Dir, "HEAD")
}

// choose returns the one that is for the scene's forge.
func (s *scene) choose(gitHub, gitLab string) string {
	if s.gitHub {
		return gitHub
	}
	return gitLab
}

func (s *scene) setToken(token string) { s.env[s.choose("GITHUB_TOKEN", "GITLAB_TOKEN")] = token }

func (s *scene) forges() *forge.Forges {
	return forge.New(s.workspace.Dir, func(name string) string { return s.env[name] })
}

func (s *scene) collect(target string) review.Change {
	s.t.Helper()
	change, err := s.forges().Collect(s.t.Context(), target)
	if err != nil {
		s.t.Fatal(err)
	}
	return change
}

func (s *scene) collectFails(target string, words ...string) {
	s.t.Helper()
	_, err := s.forges().Collect(s.t.Context(), target)
	wantError(s.t, err, words...)
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) || strings.Contains(err.Error(), "secret-") {
			t.Fatalf("got the error %v, want one with %q and no token", err, word)
		}
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func paths(c review.Change) (names []string) {
	for _, f := range c.Files {
		names = append(names, f.Path)
	}
	return names
}

// visible is all of a repository that its user could see change.
func visible(r *gittest.Repo) string {
	return r.Git("for-each-ref") + r.Git("status", "--porcelain", "--branch") + fmt.Sprint(r.Command("rev-parse", "FETCH_HEAD").Run())
}

func TestCollectNamesARequestInEveryWay(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		s.MakePrivate()
		s.workspace.Git("config", "http."+s.URL+"/.extraheader", "Authorization: basic c3RhbGU=")
		before := visible(s.workspace)
		for _, target := range []string{"1", "#1", " !1 ", s.RequestURL(1), s.RequestURL(1) + "/diffs?w=1#top"} {
			change := s.collect(target)
			equal(t, change.Request, review.PullRequest{URL: s.RequestURL(1), Number: 1, Title: "Change 1", Description: "Why it is needed."})
			equal(t, []string{change.Target, change.Base, change.Head}, []string{s.choose("#1", "!1"), s.author.Git("rev-parse", "main"), s.author.Git("rev-parse", "topic")})
		}
		equal(t, visible(s.workspace), before)

		s.push("my docs/b.txt", "b\n")
		change := s.collect(`1 -- "my docs"`)
		equal(t, append(paths(change), change.Target), []string{"my docs/b.txt", s.choose("#1", "!1") + ` -- "my docs"`})
		equal(t, s.collect("HEAD").Request, review.PullRequest{})
		s.collectFails("1 2", "more than one target", "batch-review")
		s.collectFails(strings.Replace(s.RequestURL(1), "://", "://me:secret-word@", 1)+" 2", "more than one target")
	})
}

func TestCollectFollowsARequestsLife(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		s.author.Git("switch", "--quiet", "main")
		s.author.Write("later.txt", "not of the request\n")
		s.author.Commit("Move on")
		s.Push(1, s.author.Dir, "topic")
		equal(t, paths(s.collect("1")), []string{"a.txt"})

		s.author.Git("switch", "--quiet", "--force-create", "topic")
		s.push("forced.txt", "instead\n")
		equal(t, paths(s.collect("1")), []string{"forced.txt"})

		s.push("last.txt", "then merged\n")
		s.Merge(1)
		equal(t, paths(s.collect("1")), []string{"forced.txt", "last.txt"})

		s.Push(2, s.author.Dir, "main")
		equal(t, s.collect("2").Summary, "Nothing to review: "+s.choose("pull request #2", "merge request !2")+" of "+s.Path+" changes no files")
	})
}

func TestCollectManyAtOnceInAShallowClone(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		const n = 10
		for i := 2; i <= n; i++ {
			s.author.Git("switch", "--quiet", "main")
			s.author.Commit(fmt.Sprint("Before ", i))
			s.author.Git("switch", "--quiet", "--create", fmt.Sprint("topic", i))
			s.author.Write(fmt.Sprint(i, ".txt"), "new\n")
			s.author.Commit("Change")
		}
		s.author.Git("switch", "--quiet", "main")
		s.author.Commit("Last")
		for i := 2; i <= n; i++ {
			s.Push(i, s.author.Dir, fmt.Sprint("topic", i))
		}
		s.workspace = s.author.Clone("--depth=1")
		s.workspace.Git("remote", "set-url", "origin", s.URL+"/"+s.Path)
		var group errgroup.Group
		for i := 2; i <= n; i++ {
			group.Go(func() error { // each with Forges of its own, as processes have
				change, err := s.forges().Collect(t.Context(), fmt.Sprint(i))
				equal(t, paths(change), []string{fmt.Sprint(i, ".txt")})
				return err
			})
		}
		equal(t, group.Wait(), nil)
	})
}

func TestCollectFetchesFromALocalOrigin(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		s.workspace.Git("remote", "set-url", "origin", s.Bare)
		equal(t, paths(s.collect("1")), []string{"a.txt"})
		equal(t, len(s.Calls()), 1)
	})
}

func TestCollectWithOtherTokens(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		s.setToken("")
		equal(t, paths(s.collect("1")), []string{"a.txt"})
		s.MakePrivate()
		s.collectFails("1", "not found", "if the repository is private, set "+s.choose("GITHUB_TOKEN", "GITLAB_TOKEN"))
		s.env[s.choose("GH_TOKEN", "CI_JOB_TOKEN")] = forgetest.JobToken
		s.push("b.txt", "b\n")
		equal(t, paths(s.collect("1")), []string{"a.txt", "b.txt"})
		s.setToken("secret-expired")
		s.collectFails("1", "does not accept", "HTTP 401")
	})
}

func TestCollectSaysWhatIsWrong(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		s.collectFails("7", "7 of "+s.Path, "not found")
		s.collectFails("0", "not the number")
		s.collectFails(s.URL+"/team/shop/issues/1", "not the URL of a request")
		s.collectFails(strings.Replace(s.RequestURL(1), "shop", "blog", 1), "another repository", "git remote add upstream")
		s.Intercept("GET", "/1", s.RateLimit(3600))
		s.collectFails("1", "rate limit", "try again in")
		s.Intercept("GET", "/1", func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, fmt.Sprintf(`{"message": %q}`, r.Header.Get("Authorization")), http.StatusBadRequest)
		})
		s.collectFails("1", "Bearer ***")
		s.Intercept("GET", "/info/refs", http.NotFound)
		s.collectFails("1", "cannot fetch", "git fetch origin "+s.author.Git("rev-parse", "main"))

		// That cure works where git cannot be served over HTTP at all.
		s.workspace.Git("fetch", "--quiet", s.Bare, s.author.Git("rev-parse", "topic"))
		s.Intercept("GET", "/info/refs", http.NotFound)
		equal(t, paths(s.collect("1")), []string{"a.txt"})
	})
}

func TestATokenStaysWithItsHost(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		var visits atomic.Int32
		other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
		defer other.Close()
		redirect := func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other.URL+r.URL.RequestURI(), http.StatusFound)
		}
		s.Intercept("GET", "/1", redirect)
		s.collectFails("1", "redirects to "+other.URL)
		s.Intercept("GET", "/info/refs", redirect)
		s.collectFails("1", "cannot fetch")

		// Now the tokens are for the other host, and only the URL and the remote name this one.
		for name, value := range s.env {
			s.env[name] = strings.Replace(value, s.URL, other.URL, 1)
		}
		earlier := len(s.Calls())
		report := s.report()
		_, err := s.forges().Post(t.Context(), report)
		wantError(t, err, "without a token", s.choose("GITHUB_SERVER_URL=", "GITLAB_HOST=")+s.URL)
		equal(t, slices.ContainsFunc(s.Calls()[earlier:], func(c forgetest.Call) bool { return c.Authenticated }), false)
		equal(t, visits.Load(), 0)
	})
}

func TestTargets(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		sigil := s.choose("#", "!")
		want := []string{"3", "main..topic", "999"}
		for i := 1; i <= 103; i++ {
			if s.Copy(1, i); i != 2 && i != 3 {
				want = append(want, fmt.Sprint(sigil, i))
			}
		}
		s.Merge(2)
		got, err := s.forges().Targets(t.Context(), []string{"3", "main..topic", "#3", "999", "open", s.RequestURL(5), "main..topic", "open"})
		equal(t, err, nil)
		equal(t, got, want)

		_, err = s.forges().Targets(t.Context(), nil)
		wantError(t, err, "--args open")
		_, err = s.forges().Targets(t.Context(), []string{"1", "--", "src"})
		wantError(t, err, "paths belong to one target")
	})
}
