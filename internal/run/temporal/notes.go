package temporal

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"strconv"
	"sync"
	"time"

	"skillrun/engine"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/sharedfs"
)

// pollEvery is how often the shared folder is looked at for news.
const pollEvery = 100 * time.Millisecond

// A note is a line of what a task tells the client. It never enters the history.
type note struct {
	Event *engine.Event `json:"event,omitempty"`
	Value journal.Exact `json:"value,omitzero"`  // the event's
	Entry string        `json:"entry,omitempty"` // the key of a task in the journal
	// Grant is to be answered in the file that its path names.
	Grant *question `json:"grant,omitempty"`
}

func notesOf(task int) string { return "task-" + strconv.Itoa(task) + ".jsonl" }

// A notebook takes the notes of one task.
type notebook struct {
	mu   sync.Mutex
	file *os.File
	err  error
}

func openNotebook(dir sharedfs.Folder, task int) (*notebook, error) {
	file, err := dir.Open(notesOf(task), os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return nil, err
	}
	_, err = file.WriteString("\n") // ends a line that a dying worker left open
	return &notebook{file: file, err: err}, nil
}

func (b *notebook) observe(e engine.Event) {
	b.write(note{Event: &e, Value: journal.Exact{Value: e.Value}})
}

func (b *notebook) write(n note) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.err = cmp.Or(b.err, json.NewEncoder(b.file).Encode(n))
	if n.Grant != nil { // a network file system may hold back what is only written
		b.err = cmp.Or(b.err, b.file.Sync())
	}
}

func (b *notebook) close() error { return cmp.Or(b.err, b.file.Close()) }

// readNotes returns a task's whole notes from an offset on, and the offset after them.
func readNotes(dir sharedfs.Folder, task int, offset int64) (notes []note, next int64, err error) {
	file, err := os.Open(dir.Path(notesOf(task)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, offset, nil
	} else if err != nil {
		return nil, offset, err
	}
	defer file.Close()
	lines := bufio.NewReader(io.NewSectionReader(file, offset, math.MaxInt64-offset))
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return notes, offset, nil
		} else if err != nil {
			return notes, offset, err
		}
		offset += int64(len(line))
		if n := (note{}); json.Unmarshal(line, &n) == nil {
			notes = append(notes, n)
		}
	}
}
