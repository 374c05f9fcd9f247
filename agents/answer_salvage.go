package agents

import (
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/harness/model"
	"skillrun/internal/lang/shape"
	"skillrun/internal/text/term"
)

// salvage ends a session whose repairs are spent. It accepts the latest answer that
// fits without the bad items of its lists, unless nothing is then left of it.
func (s *session) salvage(last model.Message, problem error) error {
	for _, reply := range slices.Backward(append(s.rejected, last)) {
		value, why := s.spec.read(reply, s.toolNames())
		if value == nil || s.spec.output == nil {
			continue
		}
		kept, dropped := s.spec.output.Prune(value)
		if _, err := s.spec.output.Conform(kept); err == nil && dropped != nil && !isBlank(kept) {
			s.answer, s.accepted = kept, true
			s.leftOut = fmt.Sprintf("%s that still did not fit after %d repairs: %v. Left out: %s",
				term.Count(len(dropped), "item"), maxRepairs, s.withFirstProblem(why), describeItems(dropped))
			return nil
		}
	}
	return unusableError{fmt.Errorf("the agent's answer was still unusable after %d repairs: %w", maxRepairs, s.withFirstProblem(problem))}
}

// withFirstProblem adds what began the repairs, which is often the cause: a model that cannot mend it tries worse things.
func (s *session) withFirstProblem(problem error) error {
	if problem.Error() == s.firstProblem.Error() {
		return problem
	}
	return fmt.Errorf("%w (at first: %v)", problem, s.firstProblem) //nolint:errorlint // only the last problem is the cause
}

// describeItems shows enough of the first few items for a person to judge what was lost.
func describeItems(items []shape.BadItem) string {
	const maxItems, maxField, maxItem = 3, 80, 600
	var shown []string
	for _, item := range items[:min(len(items), maxItems)] {
		brief := shape.MapStrings(item.Value, func(text string) string { return term.Shorten(text, maxField) })
		shown = append(shown, item.Path+" "+term.Shorten(shape.JSON(brief), maxItem))
	}
	if more := len(items) - maxItems; more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more, which `skillrun show` has", more))
	}
	return term.Line(strings.Join(shown, ", "))
}
