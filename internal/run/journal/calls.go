package journal

import (
	"encoding/json"

	"skillrun/engine"
	"skillrun/internal/harness/replay"
)

// Reply returns the reply to a model request, which ask gets unless a stored call has it. Its key is
// the server, the whole request and the prompt's ordinal, so five votes on one question are five calls.
func (j *Journal) Reply(job *engine.Job, call replay.Call, ask func() (json.RawMessage, error)) (json.RawMessage, bool, error) {
	t, server := j.trace(job), hash([]byte(call.Server))
	request := hash(withoutScratch(job.Task, call.Request), []byte(t.twin))
	j.servers.add(server)
	stored, found := j.stored(t.key, server, request, call.Shared && !j.options.NoCache)
	if found = found && call.Accepts(stored); !found {
		reply, err := ask()
		if err != nil {
			return nil, false, err
		}
		stored = withoutScratch(job.Task, reply)
		j.run.SaveCall(server+request, t.key, stored)
	}
	t.turn = hash(stored)
	return withScratch(job.Task, stored), found, nil
}

// stored looks for a reply. The run's own calls serve it whichever server answered them, since a local
// one may come back on another port. A store that cannot be read serves nothing, and tells of it at the end.
func (j *Journal) stored(task, server, request string, shared bool) (reply json.RawMessage, found bool) {
	for _, other := range j.servers.earlier {
		if other == server {
			continue
		}
		if reply, found, _ = j.run.Call(other+request, task, false); found {
			return reply, true
		}
	}
	if shared || j.options.Resumed {
		reply, found, _ = j.run.Call(server+request, task, shared)
	}
	return reply, found
}

// Invalidate keeps the calls of a job's attempt from ever being served.
func (j *Journal) Invalidate(job *engine.Job) {
	j.forgetPrelude(job)
	j.run.Invalidate(j.trace(job).key)
}
