package engine

// outcomes returns what outcomes(ID) gives: each item of the loop with how it ended. One that was split gives way to its pieces.
func (l *forLoop) outcomes() []any {
	outcomes := make([]any, 0, len(l.items))
	for i, item := range l.items {
		r, exception := l.exceptions[i]
		switch {
		case i >= len(l.values):
			r.status = Skipped
		case !exception:
			r = succeeded(l.values[i])
		case r.inPieces:
			outcomes = append(outcomes, r.outcomes...)
			continue
		}
		message := ""
		if problem := r.problem(); problem != nil {
			message = problem.Err.Error()
		}
		outcomes = append(outcomes, map[string]any{"item": item, "status": string(r.status), "result": r.valueAs(l.n.step.Each), "error": message})
	}
	return outcomes
}
