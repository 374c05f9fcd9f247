package journal

import (
	"encoding/json"
	"fmt"
	"strconv"

	"skillrun/engine"
	"skillrun/internal/harness/replay"
	"skillrun/internal/run/store"
)

// A keptWrite has a write's output to the byte.
type keptWrite struct {
	replay.Write
	Output Exact `json:"output"`
}

func writeKey(step string, index int) string {
	return writePrefix + hash([]byte(step)) + "-" + strconv.Itoa(index)
}

// Writes returns those that were finished for a step, from an index on.
func (c *clerk) Writes(step string, from int) (writes []replay.Write, err error) {
	for {
		entry, found, err := c.book.read(writeKey(step, from+len(writes)))
		if err != nil || !found {
			return writes, err
		}
		var kept keptWrite
		if err := json.Unmarshal(entry.Value, &kept); err != nil {
			return nil, engine.Fatal(fmt.Errorf("the record of what this step wrote is damaged; start a new run: %w", err))
		}
		kept.Write.Output = kept.Output.Value
		writes = append(writes, kept.Write)
	}
}

// Wrote keeps a step's write. It need not reach the disk at once, as the replay of its act tells of it again.
func (c *clerk) Wrote(step string, index int, write replay.Write) error {
	kept := encode(keptWrite{write, Exact{write.Output}})
	return c.book.write(store.Entry{Key: writeKey(step, index), Path: step, State: store.Done, Value: kept}, false)
}
