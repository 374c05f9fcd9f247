package report

import (
	"cmp"
	"slices"
	"time"

	"skillrun/engine"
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

	byPath map[string]*StepRecord
	said   map[[2]string]bool
}

// A StepRecord is one step, item or round. After a retry it shows the last attempt.
type StepRecord struct {
	Path   string        `json:"path"`
	Status engine.Status `json:"status"`
	MS     int64         `json:"ms"`
	Error  string        `json:"error"`

	about   string // its item, or what its status leaves unsaid
	short   bool   // it fell short itself, and not by a step inside
	order   []int
	started time.Time
}

// NewRecord returns the record of a run in which nothing has happened yet.
func NewRecord(run, skill string) *Record {
	return &Record{Run: run, Skill: skill, Steps: []*StepRecord{}, byPath: map[string]*StepRecord{}, said: map[[2]string]bool{}}
}

// Observe folds in an event of one sitting. For a run over all its resumes, there is Story.
func (r *Record) Observe(e engine.Event) {
	r.note(e)
	switch e.Kind {
	case engine.StepStarted:
		r.step(e).started = e.Time
	case engine.StepFinished:
		step := r.step(e)
		if !step.started.IsZero() {
			step.MS, step.started = e.Time.Sub(step.started).Milliseconds(), time.Time{}
		}
		step.Status, step.Error, step.short = e.Status, e.Message, e.FellShort() && e.Cause == e.Path
	}
}

// note keeps what an event adds to the run as a whole.
func (r *Record) note(e engine.Event) {
	switch e.Kind {
	case engine.ModelCalled, engine.Refused:
		r.Usage.Add(e.Usage)
	case engine.Noticed:
		r.Messages = r.once(r.Messages, e)
	case engine.Warned:
		r.Warnings = r.once(r.Warnings, e)
	}
}

// once adds an event's message to a list, unless a resume only says it again.
func (r *Record) once(messages []string, e engine.Event) []string {
	if said := [2]string{e.Path, e.Message}; !r.said[said] {
		r.said[said] = true
		messages = append(messages, e.Message)
	}
	return messages
}

func (r *Record) step(e engine.Event) *StepRecord {
	if r.byPath[e.Path] == nil {
		r.byPath[e.Path] = &StepRecord{Path: e.Path, order: e.Order}
		r.Steps = append(r.Steps, r.byPath[e.Path])
	}
	return r.byPath[e.Path]
}

// Close adds how the run ended, and puts the steps in the skill's order.
func (r *Record) Close(result engine.Result, shown Result) {
	r.Status, r.Result = result.Status, shown.Value()
	if result.Err != nil {
		r.Error = result.Err.Error()
	}
	for _, step := range r.Steps {
		step.Status = cmp.Or(step.Status, engine.Blocked) // it never finished
	}
	slices.SortFunc(r.Steps, func(a, b *StepRecord) int { return slices.Compare(a.order, b.order) })
	r.Shortfalls = shortfalls(r.Steps)
}

func shortfalls(steps []*StepRecord) (short []*StepRecord) {
	for _, step := range steps {
		if step.short {
			short = append(short, step)
		}
	}
	return short
}
