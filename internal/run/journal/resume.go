package journal

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/harness/worktree"
	"skillrun/internal/lang/ir"
	"skillrun/internal/run/store"
)

// Reopen resumes a stored run. One that was cut off goes on as if it had not been, with
// its failures as they were. One that came to its end gets another try at what went wrong: at
// the failures that ended it or, if there were none, at those that it went on past, and at all that fell short.
func Reopen(s *store.Store, info store.Info) (*store.Run, error) { return reopen(s, info, nil) }

// reopen takes the run's mend, or nil.
func reopen(s *store.Store, info store.Info, mend *Mend) (*store.Run, error) {
	run, err := s.Resume(info.ID)
	status := engine.Status(info.Status)
	if err != nil || status != engine.Failed && status != engine.Partial && status != engine.Rejected {
		return run, err
	}
	f := failures{ended: status == engine.Failed, mend: mend, passed: map[string]bool{}, failed: map[string]bool{}, excused: map[string]bool{}, unmerged: map[string]bool{}}
	f.failed[""] = f.ended // the skill itself, whose preamble may hold commands
	if err = Replay(s, info.ID, f.observe); err == nil {
		err = errors.Join(run.DeleteEntries(f.shouldRetry), worktree.Retry(s.Folder(info.ID)))
	}
	if err != nil {
		_ = run.End(info.Status, info.Error, info.Result, info.Usage) // as it was; the first error is the one to tell
		return nil, err
	}
	return run, nil
}

// failures are the steps whose last attempt failed, by their paths.
type failures struct {
	ended           bool // one of them ended the run
	failed, excused map[string]bool
	mend            *Mend
	passed          map[string]bool // it has ended well at some time
	unmerged        map[string]bool // its own work is done, and only its patch failed it
}

func (f failures) observe(e engine.Event) {
	if f.mend != nil && e.Kind == engine.StepFinished && e.Status == engine.OK {
		f.passed[e.Path] = true
	}
	if e.Kind == engine.Patched || f.unmerged[e.Path] && e.Kind == engine.StepStarted {
		f.unmerged[e.Path] = e.Status == engine.Failed
	}
	if e.Kind == engine.StepFinished && (e.Status == engine.Failed || f.failed[e.Path]) {
		f.failed[e.Path], f.excused[e.Path] = e.Status == engine.Failed, e.Excused
	}
}

func (f failures) shouldRetry(entry store.Entry) bool {
	step, inline := ir.CutInline(entry.Path)
	switch {
	case fellShort(entry):
		return true
	case !f.failed[step], f.unmerged[step], !strings.HasPrefix(entry.Key, taskPrefix): // what an agent did stays done
		return false
	case entry.State == store.Started: // the person is asked about what was cut off
		return false
	case entry.State == store.Done && f.mend != nil && (f.passed[step] || f.mend.Writers[stepOf(step)]): // the skill was at fault
		return false
	case inline && entry.State == store.Done: // its step failed on something else
		return false
	case ir.Caller(step) != "": // a delegate's caller has moved on from its failure
		return false
	case !f.continuedPast(step):
		return true
	}
	// A loop has moved on from a failed round, too.
	loop, _, inRound := ir.CutRound(step)
	return !f.ended && (!inRound || f.failed[loop])
}

// fellShort reports whether an entry's task fell short, or made its caller do so as its model gave no answer.
func fellShort(entry store.Entry) bool {
	var rec struct {
		Shortfall string
		NoAnswer  bool `json:"no_answer"`
	}
	return entry.State == store.Failed && json.Unmarshal(entry.Value, &rec) == nil && (rec.Shortfall != "" || rec.NoAnswer && ir.Caller(entry.Path) != "")
}

// continuedPast reports whether the run went on past the failure of a step, or of one around it.
func (f failures) continuedPast(step string) bool {
	return f.excused[step] || slices.ContainsFunc(slices.Collect(ir.Around(step)), func(path string) bool { return f.excused[path] })
}
