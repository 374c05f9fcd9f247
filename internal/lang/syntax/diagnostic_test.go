package syntax

import "testing"

func TestAFullListOfProblemsStillFails(t *testing.T) {
	var problems Problems
	for range 2 * maxProblems {
		problems.Warnf(Text{}, "w")
	}
	problems.Errorf(Text{}, "first")
	problems.Errorf(Text{}, "second")
	if len(problems) != maxProblems+1 || !problems.Failed() {
		t.Errorf("got %d problems, failed: %v", len(problems), problems.Failed())
	}
}
