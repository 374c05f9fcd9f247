package journal

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"skillrun/engine"
	"skillrun/internal/harness/replay"
	"skillrun/internal/run/store"
)

// A database is the storage of a run in the local store. After a failed write the run goes on until a writer
// is due, and the store reports the loss when the run ends. For the same reason, most errors are ignored here.
type database struct {
	run     *store.Run
	resumed bool // otherwise there is no entry to read

	earlierServers []string // the hashes of the addresses that the run asked before this resume
	mu             sync.Mutex
	servers        []string // those, and the ones asked since
}

func (d *database) read(key string) (entry store.Entry, found bool, err error) {
	if !d.resumed {
		return entry, false, nil
	}
	if entry, found, err = d.run.Entry(key); err != nil {
		return entry, false, engine.Fatal(err)
	}
	return entry, found, nil
}

func (d *database) write(entry store.Entry, durable bool) error {
	if durable {
		_ = d.run.SaveEntryNow(entry)
	} else {
		d.run.SaveEntry(entry)
	}
	return nil
}

func (d *database) begin(entry store.Entry) (end func(), err error) {
	if err := d.run.SaveEntryNow(entry); err != nil {
		return nil, engine.Fatal(fmt.Errorf("a step that writes is not started unless it can be recorded: %w", err))
	}
	return d.run.LockForChildren(entry.Key), nil
}

// describeInterrupted pauses the run while the writer's processes live, as neither answer would be safe.
func (d *database) describeInterrupted(key, summary string) (string, error) {
	if file, alive := d.run.ChildrenAlive(key); alive {
		return "", fmt.Errorf("%w: `%s` has outlived the skillrun that started it; wait for it, or end the processes that `lsof %s` lists",
			engine.ErrPaused, summary, file)
	}
	return fmt.Sprintf("`%s` was cut off, and may have taken effect in part or in full.", summary), nil
}

// findCall serves the run's own calls whichever server answered them, since a local one may come back on another port.
func (d *database) findCall(t *taskState, call replay.Call, anyRun bool) (reply json.RawMessage, found bool, save saveCall) {
	server, request := hash([]byte(call.Server)), hash(call.Request, []byte(t.promptID))
	d.addServer(server)
	for _, other := range d.earlierServers {
		if other != server && !found {
			reply, found, _ = d.run.Call(other+request, t.key, false)
		}
	}
	if !found && (anyRun || d.resumed) {
		reply, found, _ = d.run.Call(server+request, t.key, anyRun)
	}
	return reply, found, func(reply json.RawMessage, fresh bool) error {
		if fresh {
			d.run.SaveCall(server+request, t.key, reply)
		}
		return nil
	}
}

func (d *database) addServer(server string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Contains(d.servers, server) {
		d.servers = append(d.servers, server)
		d.run.SaveEntry(doneEntry(serversKey, "", d.servers))
	}
}

func (d *database) invalidateCalls(t *taskState) error {
	d.run.Invalidate(t.key)
	return nil
}
