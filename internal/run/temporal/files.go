package temporal

import (
	"path/filepath"

	"skillrun/engine"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/remote"
	"skillrun/internal/run/sharedfs"
	"skillrun/internal/text/plaintext"
)

// A start is the input of a workflow.
type start struct {
	Run string `json:"run"`
	// Sitting is the hash of its sitting. Earlier has those of the turns before it continued as new.
	Sitting string   `json:"sitting"`
	Earlier []string `json:"earlier,omitempty"`
}

// A sitting is one workflow's share of a run: its start, or a resume after it has stopped.
type sitting struct {
	remote.Order
	Nonce         string // gives each sitting its own hash
	Scratch       string
	HistoryEvents int
}

// files are a run's places in the shared folder.
type files struct {
	values  sharedfs.Folder // by their hashes
	entries sharedfs.Folder // of the journal
	scratch sharedfs.Folder
	sitting sharedfs.Folder // what its tasks report, and the slots, clocks and budget that they share
}

func cacheFolder(shared sharedfs.Folder) sharedfs.Folder { return shared.Sub("cache") }

func runFolder(shared sharedfs.Folder, run string) sharedfs.Folder {
	return shared.Sub("runs").Sub(filepath.Base(run))
}

func filesOf(shared sharedfs.Folder, s start) files {
	run := runFolder(shared, s.Run)
	return files{run.Sub("values"), run.Sub("journal"), run.Sub("scratch"), run.Sub("sittings").Sub(filepath.Base(s.Sitting))}
}

// A parcel is a task in a form that comes back from JSON to the byte.
type parcel struct {
	Task engine.Task
	// Exact has the task's workflow values, and a command's, which may be names that are not UTF-8.
	Exact journal.Exact
	// Clocks numbers the task's timeouts within the sitting.
	Clocks []int
	Twin   string
}

func pack(t *task) parcel {
	p := parcel{Task: *t.Task, Clocks: t.clocks, Twin: t.twin}
	exact := []any{}
	switch {
	case t.Action != nil:
		p.Task.Action = &engine.Action{Name: t.Action.Name}
		exact = append(exact, t.Action.With)
	case t.Command != nil:
		command := *t.Command
		p.Task.Command, command.Values = &command, nil
		for _, value := range t.Command.Values {
			exact = append(exact, value)
		}
	case t.Prompt != nil:
		prompt := *t.Prompt
		p.Task.Prompt, prompt.History = &prompt, nil
		prompt.Text, prompt.System = plaintext.Escape(prompt.Text), plaintext.Escape(prompt.System) // as its model will see them
		for _, exchange := range t.Prompt.History {
			exchange.Text, exchange.Error = plaintext.Escape(exchange.Text), plaintext.Escape(exchange.Error)
			exact = append(exact, exchange.Result)
			exchange.Result = nil
			prompt.History = append(prompt.History, exchange)
		}
	}
	p.Exact.Value = exact
	return p
}

func (p parcel) unpack() *engine.Task {
	t := &p.Task
	for i, value := range p.Exact.Value.([]any) {
		switch {
		case t.Action != nil:
			t.Action.With = value
		case t.Command != nil:
			t.Command.Values = append(t.Command.Values, value.(string))
		case t.Prompt != nil:
			t.Prompt.History[i].Result = value
		}
	}
	return t
}
