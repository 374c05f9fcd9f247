package forge_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"skillrun/internal/review"
	"skillrun/internal/review/forge"
	"skillrun/internal/review/forge/forgetest"
)

func finding(line int, quote, title string) review.TracedFinding {
	return review.TracedFinding{Finding: review.Finding{Path: "a.txt", Line: line, Quote: quote, Severity: "warning", Title: title, Detail: "It goes wrong."}}
}

func suggesting(f review.TracedFinding, endLine int, code string) review.TracedFinding {
	f.EndLine, f.Suggestion = endLine, code
	return f
}

// report returns a complete review of request 1 as it now is.
func (s *scene) report(findings ...review.TracedFinding) review.Report {
	s.t.Helper()
	c := s.collect(s.RequestURL(1))
	return review.Report{
		Target: c.Target, Summary: c.Summary, Base: c.Base, Head: c.Head, URL: c.Request.URL, Complete: true,
		Files: []review.FileOutcome{{Path: "a.txt", Status: "reviewed"}}, Findings: findings,
	}
}

// post wants the counts of inline, unpinned and repeated findings, and returns the new comments, and last the summary if it has changed.
func (s *scene) post(r review.Report, inline, inBody, repeated int) []forgetest.Comment {
	s.t.Helper()
	before := s.Comments()
	posted := s.publish(r)
	equal(s.t, posted, forge.Posted{URL: posted.URL, Inline: inline, InBody: inBody, Repeated: repeated})
	contains(s.t, posted.URL, s.RequestURL(1)+"#")
	changed := s.where(func(c forgetest.Comment) bool { return !slices.Contains(before, c) })
	slices.SortStableFunc(changed, func(a, b forgetest.Comment) int { return min(len(b.Path), 1) - min(len(a.Path), 1) })
	return changed
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%.2000s", part, text)
		}
	}
}

func firstLines(comments []forgetest.Comment) (lines []int) {
	for _, c := range comments {
		lines = append(lines, c.First)
	}
	return lines
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func TestPostPinsWhatTheDiffShows(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		traced := finding(14, "step(13)", "On an unchanged line")
		traced.Traced, traced.Analysis = "ok", review.Analysis{Determined: true, RootCause: "The caller forgets."}
		r := s.report(
			suggesting(finding(10, "open(a)", "A range"), 12, "\topenAll()\n"), traced,
			suggesting(finding(15, "step(14)", "Over two hunks"), 40, "\tall()"),
			finding(25, "step(24)", "Outside the diff"), finding(0, "gone()", "Without a line"),
		)
		got := s.post(r, 3, 2, 0)
		equal(t, firstLines(got), []int{10, 14, 15, 0})
		equal(t, []any{got[0].Last, got[2].Last, got[0].Commit, got[0].Path}, []any{12, 15, r.Head, "a.txt"})
		contains(t, got[0].Body, "```suggestion"+s.choose("", ":-0+2")+"\n\topenAll()\n```")
		contains(t, got[1].Body, "**Root cause:** The caller forgets.")
		contains(t, got[2].Body, "**Suggestion:**\n\n```\nall()\n```")
		contains(t, got[3].Body, "Outside the diff", "`a.txt:25`", "Without a line", "5 warnings", "**New (5)**")
		equal(t, len(s.post(r, 0, 0, 5)), 0)
	})
}

func TestPostSuggestsNoMoreThanAForgeReplaces(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		s.push("b.txt", strings.Repeat("old()\n", 110))
		longest, tooLong := suggesting(finding(1, "old()", "Longest"), 101, "all()"), suggesting(finding(2, "old()", "Too long"), 103, "all()")
		longest.Path, tooLong.Path = "b.txt", "b.txt"
		got := s.post(s.report(longest, tooLong), 2, 0, 0)
		equal(t, []int{got[0].Last, got[1].Last}, []int{101, 2})
		contains(t, got[0].Body, "```suggestion")
		contains(t, got[1].Body, "**Suggestion:**")
	})
}

func TestPostPinsWithoutTheForgesDiff(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		s.Intercept("GET", s.choose("/files", "/versions"), status(http.StatusNotFound))
		r := s.report(finding(10, "open(a)", "Added"), finding(14, "step(13)", "Unchanged"), finding(25, "step(24)", "Outside the diff"))
		equal(t, firstLines(s.post(r, 2, 1, 0)), []int{10, 14, 0})
	})
}

func TestPostOnlyWhatIsNew(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		s.setToken(s.choose(forgetest.JobToken, forgetest.Token))
		for range 120 { // so that ours are on a second page
			s.Add(forgetest.Comment{Request: 1, Author: "other", Body: "Hm.", Path: "a.txt"})
		}
		s.post(s.report(finding(10, "open(a)", "The file is never closed"), finding(25, "step(24)", "Too slow")), 1, 1, 0)

		s.push("a.txt", "one\ntwo\n"+numbered(edits))
		reworded := []review.TracedFinding{finding(12, "open", "Leaks a handle"), finding(27, "step(24)", "Takes quadratic time")}
		equal(t, firstLines(s.post(s.report(reworded...), 0, 0, 2)), []int{0})
		got := s.post(s.report(append(reworded, finding(42, "close(a)", "Its error is lost"))...), 1, 0, 2)
		equal(t, firstLines(got), []int{42, 0})
		contains(t, got[1].Body, "3 warnings", "**New (1)**", "**Still open (2)**")
	})
}

func TestPostBelievesOnlyItsOwnMarkers(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		s.Copy(1, 2)
		r := s.report(finding(10, "open(a)", "Leak"))
		elsewhere := r
		elsewhere.URL = s.RequestURL(2)
		_, err := s.forges().Post(t.Context(), elsewhere)
		equal(t, err, nil)
		genuine := s.Comments()
		for _, c := range genuine {
			c.Request, c.Author = 1, "other"
			s.Add(c)
		}
		quoting := suggesting(finding(40, "close(a)", "Quotes a marker"), 40, "\tx\n"+genuine[0].Body)
		quoting.Detail = genuine[0].Body
		s.post(s.report(quoting), 1, 0, 0)
		s.post(r, 1, 0, 0)
	})
}

func TestPostWithoutKnowingItsAccount(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		withhold := func(code int) {
			s.Intercept("GET", "/user", status(code))
			s.Intercept("POST", "/graphql", status(code))
		}
		s.Copy(1, 2)
		r := s.report(finding(10, "open(a)", "Leak"), finding(25, "step(24)", "Too slow"))
		elsewhere := r
		elsewhere.URL = s.RequestURL(2)
		withhold(http.StatusNotFound)
		_, err := s.forges().Post(t.Context(), elsewhere)
		equal(t, err, nil)
		for _, c := range s.Comments() {
			c.Request, c.Author = 1, "other"
			s.Add(c)
		}

		withhold(http.StatusForbidden)
		s.post(r, 1, 1, 0)
		for _, code := range []int{http.StatusUnauthorized, http.StatusNotFound, http.StatusNotImplemented} {
			withhold(code)
			for i := 0; code == http.StatusNotImplemented && i < 3; i++ { // it is asked again
				s.Intercept("GET", "/user", status(code))
			}
			equal(t, len(s.post(r, 0, 0, 2)), 0)
		}
		s.post(r, 0, 0, 2)

		if s.gitHub { // an app is believed without a seal, as its next job has another token
			s.setToken(forgetest.JobToken)
			r = s.report(finding(40, "close(a)", "Its error is lost"))
			s.post(r, 1, 0, 0)
			withhold(http.StatusForbidden)
			s.post(r, 0, 0, 1)
		}
	})
}

func TestPostSaysWhenAReviewIsIncomplete(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		clean := s.report()
		contains(t, s.post(clean, 0, 0, 0)[0].Body, "No issues found")
		equal(t, len(s.post(clean, 0, 0, 0)), 0)

		partial := clean
		partial.Complete = false
		for i := range 3000 {
			partial.Files = append(partial.Files, review.FileOutcome{Path: fmt.Sprintf("some/folder/of/files/%d.go", i), Status: "failed", Reason: "private endpoint"})
		}
		body := s.post(partial, 0, 0, 0)[0].Body
		if !strings.HasPrefix(body, "## INCOMPLETE") || strings.Contains(body, "No issues") || strings.Contains(body, "private") {
			t.Errorf("the body is:\n%s", body)
		}
		contains(t, body, "3,000 files could not be reviewed", "and 2,990 more")
		equal(t, len(s.post(partial, 0, 0, 0)), 0)
		equal(t, len(s.post(clean, 0, 0, 0)), 1)
	})
}

func TestPostSurvivesTheForge(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		inline, edit, summary := s.choose("/reviews", "/discussions"), s.choose("PATCH", "PUT"), s.choose("/comments/1", "/notes/1")
		s.Intercept("POST", inline, status(http.StatusUnprocessableEntity))
		contains(t, s.post(s.report(finding(7, "step(7)", "Refused")), 0, 1, 0)[0].Body, "`a.txt:7`")

		limited := s.report(finding(8, "step(8)", "Limited"))
		s.Intercept("POST", inline, s.RateLimit(0))
		s.Intercept("GET", "/user", status(http.StatusBadGateway))
		equal(t, len(s.post(limited, 1, 0, 0)), 2)

		s.Intercept("POST", inline, s.LoseAnswer)
		s.Intercept(edit, summary, s.LoseAnswer)
		equal(t, len(s.post(s.report(finding(9, "step(9)", "Lost")), 1, 0, 0)), 2)

		// This breaks off after the comment, so that only the summary is left to write.
		r, before := s.report(finding(10, "open(a)", "Broken off")), len(s.Comments())
		s.Intercept(edit, summary, status(http.StatusBadGateway))
		_, err := s.forges().Post(t.Context(), r)
		wantError(t, err, "cannot post", "HTTP 502")
		_, err = s.forges().Post(t.Context(), r)
		equal(t, err, nil)
		equal(t, firstLines(s.Comments()[before:]), []int{10})
		contains(t, s.summary(), "Broken off")
	})
}

func TestPostAfterAForcePush(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		r := s.report(finding(10, "open(a)", "Leak"))
		s.author.Git("reset", "--quiet", "--soft", "main")
		s.push("a.txt", "one\n"+numbered(edits))
		contains(t, s.post(r, 0, 1, 0)[0].Body, "has changed since", r.Head[:7])
	})
}

func TestPostKeepsWithinSizeLimits(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		var text strings.Builder
		var findings []review.TracedFinding
		for i := 1; i <= 70; i++ {
			fmt.Fprintln(&text, i)
			f := finding(i, fmt.Sprint(i), "Long")
			f.Path, f.Detail = "b.txt", strings.Repeat("*한", 20_000)
			findings = append(findings, f)
		}
		s.push("b.txt", text.String())
		r := s.report(findings...)
		s.post(r, 50, 20, 0)
		s.post(r, 0, 0, 70)

		r.Findings = nil
		for i := range 700 {
			r.Findings = append(r.Findings, finding(0, fmt.Sprint("gone", i), "Many"))
		}
		contains(t, s.post(r, 0, 700, 0)[0].Body, "**New (700)**", "700 warnings", s.choose(" more\n", "gone699"))
		before := s.writes()
		s.publish(r)
		equal(t, s.writes(), before)
	})
}

func TestPostSaysWhatIsWrong(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		r := s.report(finding(10, "open(a)", "Leak"))
		for token, words := range map[string][]string{
			"":                  {"without a token: set " + s.choose("GITHUB_TOKEN", "GITLAB_TOKEN")},
			forgetest.ReadToken: {"lacks the right", s.choose("pull-requests: write", "`api` scope")},
			"secret-expired":    {"does not accept"},
		} {
			s.setToken(token)
			_, err := s.forges().Post(t.Context(), r)
			wantError(t, err, words...)
		}
		if s.gitHub {
			s.setToken(forgetest.Token)
			s.Intercept("POST", "/reviews", func(w http.ResponseWriter, _ *http.Request) {
				http.Error(w, `{"errors": ["User can only have one pending review per pull request"]}`, http.StatusUnprocessableEntity)
			})
			_, err := s.forges().Post(t.Context(), r)
			wantError(t, err, "GITHUB_TOKEN has a review pending", "submit or discard")
		}
		_, err := s.forges().Post(t.Context(), review.Report{Target: "main...topic"})
		wantError(t, err, "main...topic is a local change")
		equal(t, len(s.Comments()), 0)
	})
}

func TestPostedTextStaysText(t *testing.T) {
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	code := regexp.MustCompile(`(?s)<code.*?</code>`)
	live := regexp.MustCompile(`@all|<img|<a |#12|!12|<!--`)
	texts := []string{
		"@all, see ![x](https://example.invalid/x.png) <img src=x> team/other#12 !12",
		"/merge\n/approve", "```\n/merge\n```", "````\n```\n/merge\n@all\n````", "x\n```\n@all <!-- skillrun state=0 -->", "`` ` @all", "\r/merge", "```suggestion\nx\n```",
	}
	onBoth(t, func(t *testing.T, s *scene) {
		var findings []review.TracedFinding
		for i, text := range texts {
			pinned := suggesting(finding(7+i, strings.Split(numbered(edits), "\n")[6+i], text), 7+i, "\tx\n"+text)
			pinned.Detail, pinned.Category, pinned.RelatedFiles = text, text, []string{text}
			pinned.Analysis = review.Analysis{Determined: true, RootCause: text, Fix: text, Impact: []string{text}}
			loose := pinned
			loose.Path, loose.Line, loose.Quote, loose.Suggestion = text, 0, text, text
			findings = append(findings, pinned, loose)
		}
		r := s.report(findings...)
		r.Summary += texts[0]
		for _, c := range s.post(r, len(texts), len(texts), 0) {
			var page strings.Builder
			equal(t, markdown.Convert([]byte(c.Body), &page), nil)
			shown, _, _ := strings.Cut(code.ReplaceAllString(page.String(), ""), "\n<!-- skillrun ")
			if live.MatchString(shown) || strings.Count(page.String(), "<!--") != 1 || strings.Count(page.String(), "language-suggestion") > 1 {
				t.Errorf("markup got through:\n%s", c.Body)
			}
		}
	})
}
