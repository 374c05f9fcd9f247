package ir

import (
	"fmt"
	"slices"
	"testing"
)

func TestAPathComesApartAsItWasBuilt(t *testing.T) {
	job := StepPath(RoundPath(ItemPath(StepPath("", "reviews"), 12), 3), "ask")
	loop := StepPath(CallPath(job, 2), "files")
	path := InlinePath(StepPath(ItemPath(loop, 0), "notes"), 1)
	for _, c := range [][2]string{
		{path, "reviews[12]#3.ask/2.files[0].notes!1"},
		{fmt.Sprintln(CutItem(path)), loop + " 0 true\n"},
		{fmt.Sprintln(CutItem(job)), "reviews 12 true\n"},
		{fmt.Sprintln(CutItem("fix#1")), " 0 false\n"},
		{fmt.Sprintln(CutRound(path)), "reviews[12] 3 true\n"},
		{fmt.Sprintln(CutInline(path)), loop + "[0].notes true\n"},
		{fmt.Sprintln(CutInline(job)), job + " false\n"},
		{Caller(path), job},
		{Caller(job), ""},
		{PlanPath(job), "reviews.ask"},
		{WithoutItems(job), "reviews#3.ask"},
		{FirstPath(job), "reviews[0]#1.ask"},
		{fmt.Sprint(slices.Collect(Around(job))), "[reviews[12]#3 reviews[12] reviews]"},
		{fmt.Sprint(IsItem("a[1]"), IsItem("a[1]#2"), IsItem(job), InItem(job), InItem("a#1")), "true false false true false"},
		{fmt.Sprint(IsRound("a[1]#2"), IsRound(job)), "true false"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
