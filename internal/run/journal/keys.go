package journal

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"path/filepath"

	"skillrun/engine"
	"skillrun/internal/harness/worktree"
	"skillrun/internal/sys/paths"
)

// The start of an entry's key says what kind it is. These strings are stored, so they cannot be renamed.
const (
	taskPrefix      = "task-"
	mergePrefix     = "merge-"
	operationPrefix = "act-"
	ordinalPrefix   = "twin-"
	delegatePrefix  = "delegate-"
	mailPrefix      = "mail-"
	writePrefix     = "write-"
	positionPrefix  = "place-"
	itemsPrefix     = "items-"
	formatKey       = "format"
	serversKey      = "servers"
)

// Key returns the key of a task's entry: a hash of its path, its attempt and all that it is given.
func Key(task *engine.Task) string {
	prompt := task.Prompt
	if prompt != nil && prompt.Effort != "" { // an answer stands however hard its model thought, and stored keys leave it out
		prompt = new(*prompt)
		prompt.Effort = ""
	}
	h := sha256.New()
	h.Write(encode(engine.Task{Path: task.Path, Attempt: task.Attempt, Callers: task.Callers, Prompt: prompt, Command: task.Command, Question: task.Question}))
	if task.Worktree != nil {
		h.Write([]byte(task.Worktree.Name))
	}
	if task.Isolation != nil {
		return mergePrefix + hash(h.Sum(encode(task.Isolation)))
	}
	if task.Action != nil {
		writeLossless(h, []any{task.Action.Name, task.Action.With})
	}
	return taskPrefix + hash(h.Sum(nil))
}

// PromptHash is the same for prompts whose conversations start alike.
func PromptHash(task *engine.Task) string {
	p := task.Prompt
	return hash(withoutScratch(task, encode([]any{p.System, p.History, p.Text, p.Attachments, p.Tools, p.Model, p.Output})))
}

func hash(parts ...[]byte) string {
	h := sha256.New()
	for _, part := range parts {
		h.Write(part)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

func encode(data any) json.RawMessage {
	encoded, _ := json.Marshal(data) // tasks, events and workflow values are all plain data
	return encoded
}

// scratchPlaceholder stands for the scratch folder in stored calls, as each run has its own.
var scratchPlaceholder = []byte(`\u0000scratch\u0000`)

// scratchOf spells the folder as it stands inside a JSON string.
func scratchOf(task *engine.Task) []byte { return bytes.Trim(encode(task.Scratch), `"`) }

// worktreesPlaceholder stands for the folder of the run's worktrees. They go by their real paths, which need not start as the scratch folder's does.
var worktreesPlaceholder = []byte(`\u0000worktrees\u0000`)

func worktreesOf(task *engine.Task) []byte {
	return bytes.Trim(encode(paths.Real(worktree.Folder(task.Scratch))), `"`)
}

func withoutScratch(task *engine.Task, data []byte) []byte {
	if task.Scratch != "" && bytes.Contains(data, []byte(worktree.Folder(filepath.Base(task.Scratch)))) {
		data = replace(data, worktreesOf(task), worktreesPlaceholder)
	}
	return replace(data, scratchOf(task), scratchPlaceholder)
}

func withScratch(task *engine.Task, data []byte) []byte {
	if bytes.Contains(data, worktreesPlaceholder) {
		data = replace(data, worktreesPlaceholder, worktreesOf(task))
	}
	return replace(data, scratchPlaceholder, scratchOf(task))
}

// replace copies data only if there is something to replace, which is seldom.
func replace(data, from, to []byte) []byte {
	if len(from) == 0 || !bytes.Contains(data, from) {
		return data
	}
	return bytes.ReplaceAll(data, from, to)
}
