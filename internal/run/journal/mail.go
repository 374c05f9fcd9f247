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
	if !j.options.Resumed && !j.mailed.Load() {
		return nil
	}
	if entry, found, _ := j.run.Recall(mailPrefix + path); found { // the task's own recall reports a store that cannot be read
		_ = json.Unmarshal(entry.Value, &messages) // SaveMessages wrote them
	}
	return messages
}

// SaveMessages returns when the messages are on the disk.
func (j *Journal) SaveMessages(messages map[string][]steering.Message) (err error) {
	j.mailed.Store(true)
	left := len(messages)
	for path, all := range messages {
		entry := store.Entry{Key: mailPrefix + path, Path: path, State: store.Done, Value: encode(all)}
		left--
		if left > 0 {
			j.run.Note(entry)
		} else {
			err = j.run.NoteNow(entry) // and with it all before it
		}
	}
	return err
}

// An inquiry without paths asks who is running.
type inquiry struct {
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
	return j.run.Answer(func(encoded json.RawMessage) json.RawMessage {
		var asked inquiry
		var receipt Receipt
		err := json.Unmarshal(encoded, &asked)
		if err == nil && asked.Paths != nil {
			receipt.Reached, err = j.mailbox.Send(asked.Paths, asked.Text)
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
	answer, err := s.Inquire(ctx, id, encode(inquiry{paths, text}))
	if err == nil {
		err = json.Unmarshal(answer, &receipt)
	}
	return receipt, err
}
