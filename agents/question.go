package agents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/harness/permission"
	"skillrun/internal/lang/shape"
)

type userQuestion struct {
	Question    string
	Options     []option
	MultiSelect bool
}

// An option is an object in Claude Code, and a string in Snow CLI.
type option struct{ Label, Description string }

func (o *option) UnmarshalJSON(data []byte) error {
	type plain option
	if json.Unmarshal(data, &o.Label) == nil {
		return nil
	}
	return json.Unmarshal(data, (*plain)(o))
}

func (c *conversation) questionTool() offer {
	return offer{model.Tool{
		Name:        "AskUserQuestion",
		Description: "Ask the person, when you cannot go on without their decision. They may pick an option, or answer in their own words.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"questions":{"type":"array","items":{"type":"object","properties":{` +
			`"question":{"type":"string"},"header":{"type":"string"},"options":{"type":"array","items":{"type":"object","properties":{` +
			`"label":{"type":"string"},"description":{"type":"string"}},"required":["label"]}},"multiSelect":{"type":"boolean"}},` +
			`"required":["question"]}}},"required":["questions"]}`),
	}, func(arguments json.RawMessage, number int) (action, error) {
		p, err := parameters[struct {
			userQuestion
			Questions []userQuestion
		}](arguments)
		if p.Question != "" {
			p.Questions = append(p.Questions, p.userQuestion)
		}
		blank := func(q userQuestion) bool { return strings.TrimSpace(q.Question) == "" }
		if err == nil && (len(p.Questions) == 0 || slices.ContainsFunc(p.Questions, blank)) {
			err = errors.New("a question is missing; give at least one in `questions`, each with its text in `question`")
		}
		return action{ordered: true, nested: true, run: func(ctx context.Context) (string, error) {
			return c.askUser(ctx, number, p.Questions)
		}}, err
	}}
}

func (c *conversation) askUser(ctx context.Context, number int, questions []userQuestion) (string, error) {
	if err := c.permit(ctx, permission.Request{Tool: "AskUserQuestion"}); err != nil {
		return "", err
	}
	var answers []string
	for i, q := range questions {
		path := fmt.Sprintf("%s/%d.question%d", c.job.Path, number, i+1)
		answer, err := c.Memory.Once(ctx, c.job, c.act(path, q.Question, false), func() (string, error) {
			answer, err := c.ask(ctx, path, &engine.Question{Text: q.text(), Output: shape.Publish(shape.String)})
			return q.spellOut(shape.Text(answer)), err
		})
		if err != nil {
			return "", halt{err}
		}
		answers = append(answers, fmt.Sprintf("%s\nAnswer: %s", q.Question, answer))
	}
	return paragraphs(answers...), nil
}

func (q userQuestion) text() string {
	lines := []string{q.Question}
	for i, o := range q.Options {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("  %d. %s: %s", i+1, o.Label, o.Description), ": "))
	}
	if q.MultiSelect {
		lines = append(lines, "  (several, with commas)")
	}
	return strings.Join(lines, "\n")
}

// spellOut replaces an answer of option numbers with their labels.
func (q userQuestion) spellOut(answer string) string {
	var labels []string
	for part := range strings.SplitSeq(answer, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(part))
		if err != nil || n < 1 || n > len(q.Options) {
			return answer
		}
		labels = append(labels, q.Options[n-1].Label)
	}
	return strings.Join(labels, ", ")
}
