package journal

import (
	"context"
	"encoding/json"
	"errors"

	"skillrun/internal/harness/steering"
	"skillrun/internal/run/store"
)

// Letters returns the messages that were sent to the agent at a path.
func (j *Journal) Letters(path string) (letters []steering.Letter) {
	if !j.options.Resumed && !j.mailed.Load() {
		return nil
	}
	if entry, found, _ := j.run.Recall(mailPrefix + path); found { // the task's own recall reports a store that cannot be read
		_ = json.Unmarshal(entry.Value, &letters) // Keep wrote them
	}
	return letters
}

// Keep returns when the letters are on the disk.
func (j *Journal) Keep(letters map[string][]steering.Letter) (err error) {
	j.mailed.Store(true)
	left := len(letters)
	for path, all := range letters {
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
func (j *Journal) Serve(mailbox *steering.Box) (stop func()) {
	return j.run.Answer(func(encoded json.RawMessage) json.RawMessage {
		var asked inquiry
		var receipt Receipt
		err := json.Unmarshal(encoded, &asked)
		if err == nil && asked.Paths != nil {
			receipt.Reached, err = mailbox.Send(asked.Paths, asked.Text)
		}
		if err != nil && !errors.Is(err, steering.ErrNobody) {
			receipt.Error = err.Error()
		}
		receipt.Running = mailbox.Running()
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
