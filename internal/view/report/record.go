package report

import (
	"slices"
	"time"

	"skillrun/engine"
	"skillrun/internal/view/timeline"
)

// A Record is a run as --json prints it.
type Record struct {
	Run      string        `json:"run"`
	Skill    string        `json:"skill"`
	Status   engine.Status `json:"status"`
	Error    string        `json:"error,omitempty"`
	Scripted bool          `json:"scripted,omitempty"` // the answers came from a script, not a model
	Result   any           `json:"result"`
	Steps    []*StepRecord `json:"steps"`
	Usage    engine.Usage  `json:"usage"`
	Messages []string      `json:"messages,omitempty"` // of stop and fail steps
	Warnings []string      `json:"warnings,omitempty"`
	// Shortfalls are the steps that kept their answers, but fell short.
	Shortfalls []*StepRecord `json:"shortfalls,omitempty"`

	steps  []*timedState // until it is closed
	byPath map[string]*timedState
	seen   map[[2]string]bool // each message, with its path
}

// A StepRecord is one step, item or round. After a retry it shows the last attempt.
type StepRecord struct {
	Path   string        `json:"path"`
	Status engine.Status `json:"status"`
	MS     int64         `json:"ms"`
	Error  string        `json:"error"`

	note string // the name of its item, and whether it fired or fell short
}

// A timedState is all that a Record keeps of a step while the run goes on.
type timedState struct {
	timeline.State
	path    string
	started time.Time
	took    time.Duration
}

// NewRecord returns the record of a run in which nothing has happened yet.
func NewRecord(run, skill string) *Record {
	return &Record{Run: run, Skill: skill, Steps: []*StepRecord{}, byPath: map[string]*timedState{}, seen: map[[2]string]bool{}}
}

// Observe folds in an event of a run that is under way. For a stored run, with all its resumes, there is [History].
func (r *Record) Observe(e engine.Event) {
	r.observeRun(e)
	if e.Kind != engine.StepStarted && e.Kind != engine.StepFinished {
		return
	}
	step := r.byPath[e.Path]
	if step == nil {
		step = &timedState{path: e.Path}
		r.byPath[e.Path], r.steps = step, append(r.steps, step)
	}
	if e.Kind == engine.StepStarted {
		step.started = e.Time
	} else if step.Status == timeline.Running {
		step.took = e.Time.Sub(step.started)
	}
	step.Observe(e)
}

// observeRun adds an event's usage or message to the run as a whole.
func (r *Record) observeRun(e engine.Event) {
	r.Usage.Add(e.Usage)
	switch e.Kind {
	case engine.Noticed:
		r.Messages = r.appendOnce(r.Messages, e)
	case engine.Warned:
		r.Warnings = r.appendOnce(r.Warnings, e)
	}
}

// appendOnce adds an event's message to a list, unless it has it already, as after a resume.
func (r *Record) appendOnce(messages []string, e engine.Event) []string {
	if key := [2]string{e.Path, e.Message}; !r.seen[key] {
		r.seen[key] = true
		messages = append(messages, e.Message)
	}
	return messages
}

// Close adds how the run ended, and puts the steps in the skill's order.
func (r *Record) Close(result engine.Result, shown Result) {
	r.Status, r.Result = result.Status, shown.Value()
	if result.Err != nil {
		r.Error = result.Err.Error()
	}
	steps := r.steps
	r.steps, r.byPath = nil, nil
	slices.SortFunc(steps, func(a, b *timedState) int { return slices.Compare(a.Order, b.Order) })
	r.Steps = slices.Grow(r.Steps, len(steps))
	for i, step := range steps {
		steps[i] = nil                       // so that a large run does not hold each step twice
		if step.Status == timeline.Running { // it never finished
			step.Status = engine.Blocked
		}
		r.add(&StepRecord{Path: step.path, Status: step.Status, MS: step.took.Milliseconds(), Error: step.Error}, &step.State)
	}
}

func (r *Record) add(step *StepRecord, state *timeline.State) {
	r.Steps = append(r.Steps, step)
	if state.FellShort() && state.Cause == "" {
		r.Shortfalls = append(r.Shortfalls, step)
	}
}
