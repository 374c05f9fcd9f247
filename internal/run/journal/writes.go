package journal

import (
	"encoding/json"
	"fmt"
	"strconv"

	"skillrun/engine"
	"skillrun/internal/harness/replay"
)

// A storedWrite holds a write's output byte for byte.
type storedWrite struct {
	replay.Write
	Output Lossless `json:"output"`
}

func writeKey(step string, index int) string {
	return writePrefix + hash([]byte(step)) + "-" + strconv.Itoa(index)
}

// Writes returns those that were finished for a step, from an index on.
func (r *recorder) Writes(step string, from int) (writes []replay.Write, err error) {
	for {
		entry, found, err := r.storage.read(writeKey(step, from+len(writes)))
		if err != nil || !found {
			return writes, err
		}
		var stored storedWrite
		if err := json.Unmarshal(entry.Value, &stored); err != nil {
			return nil, engine.Fatal(fmt.Errorf("the record of what this step wrote is damaged; start a new run: %w", err))
		}
		stored.Write.Output = stored.Output.Value
		writes = append(writes, stored.Write)
	}
}

// Wrote stores a step's write. It need not reach the disk at once, as the replay of its operation reports it again.
func (r *recorder) Wrote(step string, index int, write replay.Write) error {
	return r.storage.write(doneEntry(writeKey(step, index), step, storedWrite{write, Lossless{write.Output}}), false)
}
