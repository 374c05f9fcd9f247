package journal

import (
	"context"
	"encoding/json"
	"errors"

	"skillrun/internal/harness/steering"
	"skillrun/internal/run/store"
)

// Messages returns the messages that were sent to the agent at a path.
func (j *Journal) Messages(path string) (messages []steering.Message) {
	if !j.options.Resumed && !j.hasMail.Load() {
		return nil
	}
	if entry, found, _ := j.run.Entry(mailPrefix + path); found { // the task's own entry reports a store that cannot be read
		_ = json.Unmarshal(entry.Value, &messages) // SaveMessages wrote them
	}
	return messages
}

// SaveMessages returns when the messages are on the disk.
func (j *Journal) SaveMessages(messages map[string][]steering.Message) error {
	j.hasMail.Store(true)
	var entries []store.Entry
	for path, all := range messages {
		entries = append(entries, doneEntry(mailPrefix+path, path, all))
	}
	return j.run.SaveEntryNow(entries...)
}

// A mailRequest without paths asks who is running.
type mailRequest struct {
	Paths []string `json:"paths,omitempty"`
	Text  string   `json:"text,omitempty"`
}

// A Receipt is what a run's process answers to another.
type Receipt struct {
	Running []steering.Recipient `json:"running"`
	Reached []string             `json:"reached"`
	Error   string               `json:"error,omitempty"` // why a message that had recipients was not taken
}

// Serve lets other processes use the run's mailbox, through Send.
func (j *Journal) Serve() (stop func()) {
	return j.run.ServeRequests(func(encoded json.RawMessage) json.RawMessage {
		var request mailRequest
		var receipt Receipt
		err := json.Unmarshal(encoded, &request)
		if err == nil && request.Paths != nil {
			receipt.Reached, err = j.mailbox.Send(request.Paths, request.Text)
		}
		if err != nil && !errors.Is(err, steering.ErrNobody) {
			receipt.Error = err.Error()
		}
		receipt.Running = j.mailbox.Running()
		return encode(receipt)
	})
}

// Send takes a message to the mailbox of a run in another process. Without paths it only learns who is running.
func Send(ctx context.Context, s *store.Store, id string, paths []string, text string) (receipt Receipt, err error) {
	answer, err := s.SendRequest(ctx, id, encode(mailRequest{paths, text}))
	if err == nil {
		err = json.Unmarshal(answer, &receipt)
	}
	return receipt, err
}
