package tool

import (
	"context"
	"fmt"
	"strings"

	"skillrun/internal/harness/permission"
	"skillrun/internal/text/plaintext"
)

func init() { define("TodoWrite", todoDescription, todoArgs{}, todoWrite) }

const todoDescription = "Keep a list of the steps of a long task. Each call replaces the whole list. " +
	"Mark a step in_progress when you start it, and completed as soon as it is done."

const maxTodos = 100

type todoStatus string

var todoMarks = map[todoStatus]string{"pending": "[ ]", "in_progress": "[>]", "completed": "[x]"}

type todoArgs struct {
	Todos []struct {
		Content    string     `json:"content" jsonschema:"The step, such as: Run the tests."`
		Status     todoStatus `json:"status"`
		ActiveForm string     `json:"activeForm,omitempty" jsonschema:"The step while it lasts, such as: Running the tests."`
	} `json:"todos" jsonschema:"The whole list."`
}

// todoWrite stores nothing, since the conversation holds the list.
func todoWrite(ctx context.Context, caller *Caller, args todoArgs) (string, error) {
	if err := caller.Permit(ctx, permission.Request{Tool: "TodoWrite"}); err != nil {
		return "", err
	}
	if len(args.Todos) > maxTodos {
		return "", fmt.Errorf("a list can have %d steps at most; merge some", maxTodos)
	}
	var b strings.Builder
	done := 0
	for i, todo := range args.Todos {
		content := plaintext.Squeeze(todo.Content)
		if content == "" || todoMarks[todo.Status] == "" {
			return "", fmt.Errorf("step %d needs content, and a status of pending, in_progress or completed", i+1)
		}
		if todo.Status == "completed" {
			done++
		}
		fmt.Fprintf(&b, "%s %s\n", todoMarks[todo.Status], shorten(content, maxExcerpt))
	}
	return fmt.Sprintf("%s(%d of %d done.)", &b, done, len(args.Todos)), nil
}
