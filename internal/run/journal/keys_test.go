package journal

import (
	"testing"

	"skillrun/engine"
	"skillrun/internal/lang/shape"
)

// A stored run finds its finished writers by these keys. If a change to a task's JSON moves
// one, resuming an older run would repeat them: keep the old key, or migrate the store.
func TestTaskKeysStayAsTheyAreStored(t *testing.T) {
	for want, task := range map[string]*engine.Task{
		"task-133c49e67e9dbd98e3bf10f5bc533501": {Path: "push", Attempt: 1, Command: &engine.Command{Source: "git push {{ to }}", Script: "git push $1", Values: []string{"origin"}}},
		"task-cf796eb6d6db00dac8a4d976982d7f0e": {Path: "sure", Attempt: 1, Question: &engine.Question{Text: "Ship?", Output: shape.Publish(shape.Bool)}},
		"task-7093a9140f84ecde7790aebbe2028b35": {Path: "post", Attempt: 2, Action: &engine.Action{Name: "review.post", With: map[string]any{"lines": []any{1, "a"}}}},
		"task-436f077e5a0858719a9bcf9645abc641": {Path: "fix[0]#2", Attempt: 1, Prompt: &engine.Prompt{
			Agent: "builtin:plan", Fork: true, System: "s", Text: "t", Tools: []string{"Read"}, MaxTurns: 10,
			History: []engine.Exchange{{Step: "a", Turn: true, Text: "q", Result: "r"}},
			Output:  shape.Publish(shape.ObjectOf(shape.Field{Name: "verdict", Type: shape.ChoiceOf("a", "b"), Doc: "d"})),
		}},
	} {
		if got := Key(task); got != want {
			t.Errorf("the key of %s is %s, and was stored as %s", task.Path, got, want)
		}
	}
}

func TestATasksCallersArePartOfItsKey(t *testing.T) {
	if Key(&engine.Task{Attempt: 2}) == Key(&engine.Task{Attempt: 2, Callers: []int{2}}) {
		t.Error("a second attempt under a first has the key of a first under a second")
	}
}
