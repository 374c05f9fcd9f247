package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"skillrun/internal/harness/settings"
	"skillrun/internal/lang/script"
	"skillrun/internal/sys/jsonfile"
)

const maxTimeout = time.Hour

// events are Claude Code's hooks, in a JSON file or in frontmatter.
type events struct {
	SubagentStart []rule `json:"SubagentStart"`
	PreToolUse    []rule `json:"PreToolUse"`
	PostToolUse   []rule `json:"PostToolUse"`
}

type rule struct {
	Matcher string   `json:"matcher"`
	Hooks   []action `json:"hooks"`
}

type action struct {
	Type        string   `json:"type"`
	Command     string   `json:"command"`
	Content     string   `json:"content"`
	Args        []string `json:"args"`
	Shell       string   `json:"shell"`
	If          string   `json:"if"`
	Timeout     float64  `json:"timeout"`
	Enabled     *bool    `json:"enabled"`
	Once        bool     `json:"once"`
	Async       bool     `json:"async"`
	AsyncRewake bool     `json:"asyncRewake"`
}

// A Set holds the hooks of a run's settings, and reads those of its skills, agents and plugins.
type Set struct {
	// Hooks are in the order in which to run them for a launch, each on the prompt that the one before returned.
	Hooks []Hook
	// Warnings are about the hooks for launches that cannot be used.
	Warnings []string

	disabled  bool     // the user has switched Claude Code's hooks off
	heedsOnce bool     // it is that of a skill's frontmatter
	defined   sync.Map // of []Hook, by Source
}

// Load reads the settings. Of Snow CLI's files in projectDirs the nearest that has rules counts, and those of
// home for launches are [Hook.ReplacedBy] it. Claude Code's files all count, and a hook that they repeat runs once.
func Load(projectDirs []string, home string) *Set {
	var places []place
	for _, dir := range projectDirs {
		if !sameFolder(dir, home) {
			places = append(places, place{dir, true})
		}
	}
	if home != "" {
		places = append(places, place{home, false})
	}
	s := &Set{}
	for event := range Event(len(snowEvents)) {
		var chosen string // the project's Snow CLI file
		for _, p := range places {
			if !p.project {
				s.loadSnow(p, event, chosen)
			} else if chosen == "" {
				chosen = s.loadSnow(p, event, "")
			}
		}
	}
	for _, p := range slices.Backward(places) {
		s.loadClaude(p)
	}
	return s
}

type place struct {
	dir     string
	project bool
}

func (p place) hook(d *dialect, file string) Hook {
	h := Hook{Project: p.project, File: file, dialect: d}
	if p.project {
		h.dir = p.dir
	}
	return h
}

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// unusable skips a hook for launches with a warning, and keeps one for tool calls with its flaw.
func (s *Set) unusable(h Hook, problem string) {
	if h.Event == BeforeLaunch {
		s.Warnings = append(s.Warnings, problem+"; it is skipped")
		return
	}
	h.Flaw = problem
	s.Hooks = append(s.Hooks, h)
}

// unreadable stands in for the hooks that a broken text may hold: those of each event that it names,
// or with no text of all. Nobody knows what they match.
func (s *Set) unreadable(h Hook, text string, err error) {
	for event, name := range claudeEvents {
		h.Event = Event(event)
		if h.Event == BeforeLaunch || text == "" || strings.Contains(strings.ToLower(text), strings.ToLower(name)) {
			s.unusable(h, err.Error())
		}
	}
}

// read decodes one of Claude Code's files, and reports whether it is there and sound.
func (s *Set) read(h Hook, v any) bool {
	found, err := jsonfile.Read(h.File, v)
	if err != nil {
		text, _ := jsonfile.Text(h.File) // its error is the one at hand
		s.unreadable(h, string(text), err)
	}
	return found
}

// snowFile is a list of rules, bare or under the event's name.
type snowFile struct {
	event string
	rules []rule
}

func (f *snowFile) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, &f.rules)
	}
	var named map[string]json.RawMessage
	if err := json.Unmarshal(data, &named); err != nil || len(named) == 0 {
		return err
	}
	for name, rules := range named {
		if strings.EqualFold(name, f.event) {
			return json.Unmarshal(rules, &f.rules)
		}
	}
	return fmt.Errorf("expected a list of rules, by itself or under %q", f.event)
}

// loadSnow returns the place's file, if that has rules. No project's file replaces a guard of the user's.
func (s *Set) loadSnow(p place, event Event, replacedBy string) (path string) {
	file := snowFile{event: snowEvents[event]}
	h := p.hook(snow, filepath.Join(p.dir, ".snow", "hooks", file.event+".json"))
	if h.Event = event; event == BeforeLaunch {
		h.ReplacedBy = replacedBy
	}
	if _, err := jsonfile.Read(h.File, &file); err != nil {
		s.unusable(h, err.Error())
		return ""
	}
	for _, r := range file.rules {
		h.matches, path = snowMatcher(r.Matcher), h.File
		s.addRule(h, r)
	}
	return path
}

// loadClaude reads a place's two files. A project can switch its own hooks off or on, and never the user's.
func (s *Set) loadClaude(p place) {
	before, disabled := len(s.Hooks), s.disabled
	files := settings.UserClaudeFiles
	if p.project {
		files = settings.ClaudeFiles
	}
	for _, file := range files(p.dir) {
		h := p.hook(claude, file)
		content := struct {
			DisableAllHooks bool   `json:"disableAllHooks"`
			Hooks           events `json:"hooks"`
		}{DisableAllHooks: disabled}
		if s.read(h, &content) {
			disabled = content.DisableAllHooks
			s.addEvents(h, content.Hooks)
		}
	}
	if disabled {
		s.Hooks = s.Hooks[:before]
	}
	if !p.project {
		s.disabled = disabled
	}
}

func (s *Set) addEvents(h Hook, e events) {
	for event, rules := range [...][]rule{BeforeLaunch: e.SubagentStart, BeforeTool: e.PreToolUse, AfterTool: e.PostToolUse} {
		h.Event = Event(event)
		for _, r := range rules {
			var err error
			if h.matches, err = claudeMatcher(r.Matcher); err != nil {
				s.unusable(h, fmt.Sprintf("%s: %v", h.File, err))
			} else {
				s.addRule(h, r)
			}
		}
	}
}

// addRule adds a copy of h for each action of a rule.
func (s *Set) addRule(h Hook, r rule) {
	if r.Hooks == nil {
		s.unusable(h, h.File+`: a rule has no "hooks"; put its commands in that list`)
	}
	for _, a := range r.Hooks {
		h := h
		h.matcher, h.If, h.Async = r.Matcher, withoutPlugin(strings.TrimSpace(a.If)), a.Async || a.AsyncRewake
		if a.Once && s.heedsOnce {
			h.spent = new(atomic.Bool)
		}
		h.timeout = h.dialect.timeout
		if a.Timeout > 0 {
			h.timeout = time.Duration(min(a.Timeout*float64(h.dialect.unit), float64(maxTimeout)))
		}
		switch err := h.take(a); {
		case a.Enabled != nil && !*a.Enabled:
		case a.Enabled == nil && h.dialect == snow:
			s.Warnings = append(s.Warnings, h.File+`: a hook is skipped, as Snow CLI skips it, because it lacks "enabled": true`)
		case err != nil:
			s.unusable(h, fmt.Sprintf("%s: %v", h.File, err))
		case h.dialect == claude && slices.ContainsFunc(s.Hooks, h.repeats):
		default:
			s.Hooks = append(s.Hooks, h)
		}
	}
}

// take gives the hook what an action does, or says why we cannot do that.
func (h *Hook) take(a action) error {
	kind := strings.ToLower(strings.TrimSpace(a.Type))
	switch {
	case kind == "context" && h.dialect == snow:
		h.text = strings.TrimSpace(a.Content)
	case kind != "command":
		return fmt.Errorf(`a hook has the type %q; write it as one of the type "command"`, a.Type)
	case a.Args == nil && strings.EqualFold(a.Shell, "powershell"):
		return errors.New(`a hook is for PowerShell; start that in its "command", as in pwsh -File check.ps1`)
	case h.dialect == snow && strings.Contains(a.Command, "$TOOLSRESULT$"):
		return errors.New("a hook has $TOOLSRESULT$, which would make a model's text a command; have it read its standard input")
	default:
		h.Command = a.script()
	}
	if h.Command == "" && h.text == "" {
		return fmt.Errorf("a hook's %s is empty", kind)
	}
	return nil
}

func (h Hook) repeats(other Hook) bool {
	return h.dialect == other.dialect && h.Event == other.Event && h.Command == other.Command &&
		h.matcher == other.matcher && h.If == other.If && h.Async == other.Async
}

// script is the action's command for a shell. With "args" it is a program, and each argument one word.
func (a action) script() string {
	command := strings.TrimSpace(a.Command)
	if a.Args == nil || command == "" {
		return command
	}
	var words []string
	for _, word := range append([]string{command}, a.Args...) {
		word = script.Quote(word)
		for _, name := range []string{"CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_SKILL_DIR"} {
			word = strings.ReplaceAll(word, "${"+name+"}", `'"$`+name+`"'`)
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}
