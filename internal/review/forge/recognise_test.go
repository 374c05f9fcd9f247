package forge_test

import (
	"net/http"
	"strings"
	"testing"

	"skillrun/internal/review"
	"skillrun/internal/review/forge/forgetest"
)

// withEach runs a test with each finding, on both forges.
func withEach(t *testing.T, findings []review.TracedFinding, test func(*testing.T, *scene, review.TracedFinding)) {
	t.Parallel()
	for _, f := range findings {
		t.Run(f.Title, func(t *testing.T) { onBoth(t, func(t *testing.T, s *scene) { test(t, s, f) }) })
	}
}

var besideLeak = []review.TracedFinding{finding(10, "open(a)", "Wrong mode"), finding(10, "open(a)", "The file is never locked")}

func TestAnotherDefectOnAThreadsLine(t *testing.T) {
	withEach(t, besideLeak, func(t *testing.T, s *scene, other review.TracedFinding) {
		s.round(nil, [3]int{1, 0, 0}, leak)
		// Without a verifier it is taken for the thread, which does not keep a later one from being asked.
		equal(t, s.round(nil, [3]int{1, 0, 0}, other).Inline, 0)
		equal(t, s.round(stands, [3]int{2, 0, 0}, other).Inline, 1)
	})
}

func TestAReplyRefutesNoOtherDefect(t *testing.T) {
	withEach(t, besideLeak, func(t *testing.T, s *scene, other review.TracedFinding) {
		s.round(nil, [3]int{1, 0, 0}, leak)
		s.Reply(s.threads()[0].ID, "maintainer", "The caller closes it.")
		s.round(gone, [3]int{0, 0, 1}, leak)
		equal(t, s.round(gone, [3]int{1, 0, 1}, other).Inline, 1)
	})
}

func TestOtherWordsAreAskedAboutOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		s.round(nil, [3]int{1, 0, 0}, leak)
		reworded := finding(10, "open(a)", "A descriptor leaks")
		equal(t, s.round(saying(review.Verdict{SameAs: 2}), [3]int{1, 0, 0}, reworded).Repeated, 1)
		r, doubts := s.review(stands, reworded)
		equal(t, []any{len(r.Findings), r.Findings[0].Earlier, len(doubts)}, []any{1, true, 0})
	})
}

func TestAMinorFindingThatGrows(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		minor := leak
		minor.Severity, minor.Minor = "suggestion", true
		equal(t, s.round(nil, [3]int{1, 0, 0}, minor).Inline, 0)

		// It is still minor when its dismissal is taken back.
		r, _ := s.review(nil, minor)
		s.Add(forgetest.Comment{Request: 1, Author: "maintainer", Body: "won't fix " + r.Findings[0].ID})
		s.round(nil, [3]int{0, 1, 0}, minor)
		s.Edit(s.Comments()[1].ID, "Do mend it.")
		s.edit("open(b)", "open(c)")
		s.round(stands, [3]int{0, 0, 0})

		equal(t, s.round(nil, [3]int{1, 0, 0}, minor).Inline, 0)
		equal(t, s.round(nil, [3]int{1, 0, 0}, leak).Inline, 1)
		contains(t, s.summary(), "**New (1)**")
	})
}

func TestADismissalLapsesWhenItsFindingBecomesCritical(t *testing.T) {
	withEach(t, []review.TracedFinding{leak, finding(25, "step(24)", "It has no thread")}, func(_ *testing.T, s *scene, f review.TracedFinding) {
		r, _ := s.review(nil, f)
		s.publish(r)
		dismissal := forgetest.Comment{Request: 1, Author: "maintainer", Body: "won't fix " + r.Findings[0].ID}
		s.Add(dismissal)
		s.round(nil, [3]int{0, 1, 0}, f)
		critical := f
		critical.Severity = "critical"
		for range 3 {
			s.round(nil, [3]int{1, 0, 0}, critical)
		}
		s.Add(dismissal)
		s.round(nil, [3]int{0, 1, 0}, critical)
	})
}

func TestACriticalFindingWithoutASecondThreadCanBeDismissed(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		s.round(nil, [3]int{1, 0, 0}, leak)
		critical := leak
		critical.Severity, critical.Line, critical.Quote = "critical", 0, "removed()"
		equal(t, s.round(nil, [3]int{1, 0, 0}, critical).InBody, 1)
		s.Reply(s.threads()[0].ID, "maintainer", "won't fix")
		s.round(nil, [3]int{0, 1, 0}, critical)
	})
}

func TestANoteAddedToOurCommentsLosesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		slow := finding(25, "step(24)", "Too slow")
		s.round(nil, [3]int{2, 0, 0}, leak, slow)
		for _, c := range append(s.threads(), s.summaries()...) {
			s.Edit(c.ID, strings.ReplaceAll(c.Body+"\n\nEdit: see the design.", "\n", "\r\n"))
		}
		equal(t, s.round(nil, [3]int{2, 0, 0}, leak, slow).Repeated, 2)
		equal(t, []int{len(s.threads()), len(s.summaries())}, []int{1, 1})
	})
}

func TestUnreadResolutionsAreSaid(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		if !s.gitHub {
			t.Skip("GitLab tells them with the comments")
		}
		s.round(nil, [3]int{1, 0, 0}, leak)
		r, _ := s.review(nil, leak)
		s.Intercept("POST", "/graphql", status(http.StatusForbidden))
		contains(t, s.publish(r).Undone, "would not say which threads are resolved")
	})
}
