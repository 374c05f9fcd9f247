package agents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/harness/permission"
	"skillrun/internal/harness/tool"
	"skillrun/internal/lang/shape"
)

type questionArgs struct {
	Questions []userQuestion `json:"questions"`
}

var questionSchema = sync.OnceValue(tool.Schema[questionArgs])

type userQuestion struct {
	Question    string           `json:"question"`
	Header      string           `json:"header,omitempty"` // part of Claude Code's tool, and not shown
	Options     []questionOption `json:"options,omitempty"`
	MultiSelect bool             `json:"multiSelect,omitempty"`
}

// A questionOption is an object in Claude Code, and a string in Snow CLI.
type questionOption struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

func (o *questionOption) UnmarshalJSON(data []byte) error {
	type plain questionOption
	if json.Unmarshal(data, &o.Label) == nil {
		return nil
	}
	return json.Unmarshal(data, (*plain)(o))
}

func (s *session) questionTool() agentTool {
	return agentTool{model.Tool{
		Name:        "AskUserQuestion",
		Description: "Ask the person, when you cannot go on without their decision. They may pick an option, or answer in their own words.",
		Parameters:  questionSchema(),
	}, func(arguments json.RawMessage, number int) (preparedCall, error) {
		p, err := decodeArguments[struct {
			questionArgs
			userQuestion // Snow CLI gives a single question, without the list
		}](arguments)
		if p.Question != "" {
			p.Questions = append(p.Questions, p.userQuestion)
		}
		blank := func(q userQuestion) bool { return strings.TrimSpace(q.Question) == "" }
		if err == nil && (len(p.Questions) == 0 || slices.ContainsFunc(p.Questions, blank)) {
			err = errors.New("a question is missing; give at least one in `questions`, each with its text in `question`")
		}
		return preparedCall{ordered: true, nested: true, run: func(ctx context.Context) (string, error) {
			return s.askUser(ctx, number, p.Questions)
		}}, err
	}}
}

func (s *session) askUser(ctx context.Context, number int, questions []userQuestion) (string, error) {
	if err := s.permit(ctx, permission.Request{Tool: "AskUserQuestion"}); err != nil {
		return "", err
	}
	var answers []string
	for i, q := range questions {
		path := fmt.Sprintf("%s/%d.question%d", s.job.Path, number, i+1)
		answer, err := s.Memory.Once(ctx, s.job, s.nextOperation(path, q.Question, false), func() (string, error) {
			answer, err := s.ask(ctx, path, &engine.Question{Text: q.text(), Output: shape.Publish(shape.String)})
			return q.numbersToLabels(shape.Text(answer)), err
		})
		if err != nil {
			return "", haltError{err}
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

// numbersToLabels replaces an answer of option numbers with their labels.
func (q userQuestion) numbersToLabels(answer string) string {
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
