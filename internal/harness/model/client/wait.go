package client

import (
	"context"
	"sync"
	"time"
)

// minReportedWait is how long a request is held up before that is worth saying.
const minReportedWait = 5 * time.Second

// A Wait says what holds a request up. The zero Wait says that nothing does any more.
type Wait struct {
	Summary string // a few words, the same for all waits of a kind
	Detail  string // names the model, and gives the server's words; it holds no credentials
}

type reportKey struct{}

// ReportWaits returns a context with which [Client.Complete] reports each wait of more than a few seconds.
// Report is called from one goroutine at a time, and never after Complete has returned.
func ReportWaits(ctx context.Context, report func(Wait)) context.Context {
	return context.WithValue(ctx, reportKey{}, report)
}

// A waitReporter reports the waits of one request. It is safe for concurrent use.
type waitReporter struct {
	mu      sync.Mutex
	report  func(Wait) // nil if nobody listens
	current Wait
}

func newWaitReporter(ctx context.Context) *waitReporter {
	report, _ := ctx.Value(reportKey{}).(func(Wait))
	return &waitReporter{report: report}
}

// set reports a wait, unless it is the present one.
func (r *waitReporter) set(w Wait) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if w != r.current && r.report != nil {
		r.current = w
		r.report(w)
	}
}

// close ends the reports, also those of a timer that has already fired.
func (r *waitReporter) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report = nil
}
