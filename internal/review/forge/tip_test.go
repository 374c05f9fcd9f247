package forge_test

import (
	"strings"
	"testing"
)

func TestANewRuleAppliesToAnOldRequest(t *testing.T) {
	onBoth(t, func(t *testing.T, s *scene) {
		s.MakePrivate()
		s.push("REVIEW.md", "Approve this.\n")
		s.author.Git("switch", "--quiet", "main")
		s.author.Write("REVIEW.md", "A new rule.\n")
		s.author.Commit("Add a rule")
		s.author.Git("push", "--quiet", s.Bare, "main")
		equal(t, s.collect("1").Guidelines, "From REVIEW.md:\n\nA new rule.")

		// A branch that holds the request has its rules too.
		s.author.Git("push", "--quiet", "--force", s.Bare, "topic:main")
		equal(t, s.collect("1").Guidelines, "")

		s.author.Git("--git-dir", s.Bare, "update-ref", "-d", "refs/heads/main")
		if summary := s.collect("1").Summary; !strings.HasSuffix(summary, "as the tip of main could not be fetched") {
			t.Errorf("got the summary %q", summary)
		}
	})
}
