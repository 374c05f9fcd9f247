package journal

import (
	"encoding/json"

	"skillrun/engine"
	"skillrun/internal/harness/replay"
	"skillrun/internal/run/store"
)

// Reply returns the reply to a model request, and calls ask only if no stored call has it. A call is known by the
// server, the whole request and the prompt's id, so five votes on one question are five calls.
func (r *recorder) Reply(job *engine.Job, call replay.Call, ask func() (json.RawMessage, error)) (json.RawMessage, bool, error) {
	t := r.state(job)
	call.Request = withoutScratch(job.Task, call.Request)
	reply, found, save := r.storage.findCall(t, call, call.Shared && !r.options.NoCache)
	if found = found && call.Accepts(reply); !found {
		fresh, err := ask()
		if err != nil {
			return nil, false, err
		}
		reply = withoutScratch(job.Task, fresh)
	}
	t.lastReply = hash(reply)
	return withScratch(job.Task, reply), found, save(reply, !found)
}

// Invalidate keeps the calls of a job's attempt from ever being served, and has its next try read its attachments afresh.
func (r *recorder) Invalidate(job *engine.Job) {
	t := r.state(job)
	if key := t.attachmentsKey.Load(); key != nil {
		_ = r.save(unit{key: *key, path: job.Path}, store.Failed, record{}) // the job's own entry is next, and reports a failure
	}
	if err := r.storage.invalidateCalls(t); err != nil {
		job.Emit(engine.Event{Kind: engine.Warned, Message: "a useless answer may be served again: " + err.Error()})
	}
}
