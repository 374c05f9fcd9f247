package hook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"skillrun/internal/jsonfile"
	"skillrun/internal/shell"
)

const (
	snowEvent   = "beforeSubAgentStart"
	claudeEvent = "SubagentStart"
	maxTimeout  = time.Hour
)

type rule struct {
	Matcher string   `json:"matcher"`
	Hooks   []action `json:"hooks"`
}

type action struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Content string   `json:"content"`
	Args    []string `json:"args"`
	Timeout float64  `json:"timeout"`
	Enabled *bool    `json:"enabled"`
}

type loader struct {
	hooks    []Hook
	warnings []string
}

// Load returns the hooks in the order in which to run them, each on the prompt that the one before returned.
// Of Snow CLI's files in projectDirs the nearest that has rules counts, and those of home are [Hook.ReplacedBy]
// it. Claude Code's files all count, and a hook that they repeat runs once.
// What cannot be used is skipped with a warning.
func Load(projectDirs []string, home string) (hooks []Hook, warnings []string) {
	var places []place
	for _, dir := range projectDirs {
		if !sameFolder(dir, home) {
			places = append(places, place{dir, true})
		}
	}
	if home != "" {
		places = append(places, place{home, false})
	}
	var l loader
	var chosen string // the project's Snow CLI file
	for _, p := range places {
		if !p.project {
			l.loadSnow(p, chosen)
		} else if chosen == "" {
			chosen = l.loadSnow(p, "")
		}
	}
	for _, p := range slices.Backward(places) {
		if disabled := l.loadClaude(p); disabled && !p.project {
			break
		}
	}
	return l.hooks, l.warnings
}

type place struct {
	dir     string
	project bool
}

func (p place) hook(d *dialect, file string) Hook {
	h := Hook{Project: p.project, File: filepath.Join(p.dir, file), dialect: d}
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

func (l *loader) warn(h Hook, format string, args ...any) {
	l.warnings = append(l.warnings, h.File+": "+fmt.Sprintf(format, args...))
}

func (l *loader) read(h Hook, v any) bool {
	found, err := jsonfile.Read(h.File, v)
	if err != nil {
		l.warnings = append(l.warnings, err.Error()+"; its hooks are skipped")
	}
	return found
}

// snowFile is a list of rules, bare or under the hook's name.
type snowFile []rule

func (f *snowFile) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*[]rule)(f))
	}
	var named struct{ BeforeSubAgentStart []rule }
	err := json.Unmarshal(data, &named)
	*f = named.BeforeSubAgentStart
	if err == nil && *f == nil && len(bytes.Trim(data, "{} \t\r\n")) > 0 {
		return fmt.Errorf("expected a list of rules, by itself or under %q", snowEvent)
	}
	return err
}

// loadSnow returns the place's file, if that has rules.
func (l *loader) loadSnow(p place, replacedBy string) (file string) {
	h := p.hook(snow, ".snow/hooks/"+snowEvent+".json")
	h.ReplacedBy = replacedBy
	var rules snowFile
	if !l.read(h, &rules) || len(rules) == 0 {
		return ""
	}
	for _, r := range rules {
		h.matches = snowMatcher(r.Matcher)
		l.add(h, r)
	}
	return h.File
}

// loadClaude reports whether the place switches its hooks off. A project cannot switch off the user's.
func (l *loader) loadClaude(p place) (disabled bool) {
	files, before := []string{".claude/settings.json"}, len(l.hooks)
	if p.project {
		files = append(files, ".claude/settings.local.json")
	}
	var settings struct {
		DisableAllHooks bool                           `json:"disableAllHooks"` // carries over unless the next file sets it
		Hooks           struct{ SubagentStart []rule } `json:"hooks"`
	}
	for _, file := range files {
		h := p.hook(claude, file)
		settings.Hooks.SubagentStart = nil
		if !l.read(h, &settings) {
			continue
		}
		for _, r := range settings.Hooks.SubagentStart {
			var err error
			if h.matches, err = claudeMatcher(r.Matcher); err != nil {
				l.warn(h, "%v; its hooks are skipped", err)
				continue
			}
			l.add(h, r)
		}
	}
	if settings.DisableAllHooks {
		l.hooks = l.hooks[:before]
	}
	return settings.DisableAllHooks
}

// add adds a copy of h for each action of a rule.
func (l *loader) add(h Hook, r rule) {
	if r.Hooks == nil {
		l.warn(h, `a rule is skipped because it has no "hooks"; put its commands in that list`)
	}
	for _, a := range r.Hooks {
		h := h
		h.matcher = r.Matcher
		kind := strings.ToLower(strings.TrimSpace(a.Type))
		if kind == "command" {
			h.Command = a.script()
		} else {
			h.text = strings.TrimSpace(a.Content)
		}
		h.timeout = h.dialect.timeout
		if a.Timeout > 0 {
			h.timeout = time.Duration(min(a.Timeout*float64(h.dialect.unit), float64(maxTimeout)))
		}
		switch {
		case a.Enabled != nil && !*a.Enabled:
		case a.Enabled == nil && h.dialect == snow:
			l.warn(h, `a hook is skipped, as Snow CLI skips it, because it lacks "enabled": true`)
		case kind != "command" && (kind != "context" || h.dialect != snow):
			l.warn(h, `a hook of the type %q is skipped; write a hook of the type "command"`, a.Type)
		case h.Command == "" && h.text == "":
			l.warn(h, "a hook is skipped because its %s is empty", kind)
		case h.dialect == claude && slices.ContainsFunc(l.hooks, h.repeats):
		default:
			l.hooks = append(l.hooks, h)
		}
	}
}

func (h Hook) repeats(other Hook) bool {
	return h.dialect == other.dialect && h.Command == other.Command && h.matcher == other.matcher
}

// script is the action's command for a shell. With "args" it is a program, and each argument one word.
func (a action) script() string {
	command := strings.TrimSpace(a.Command)
	if a.Args == nil || command == "" {
		return command
	}
	var words []string
	for _, word := range append([]string{command}, a.Args...) {
		words = append(words, strings.ReplaceAll(shell.Quote(word), "${CLAUDE_PROJECT_DIR}", `'"$CLAUDE_PROJECT_DIR"'`))
	}
	return strings.Join(words, " ")
}
