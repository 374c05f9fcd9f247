package permission

import (
	"path"
	"slices"
	"strings"
)

const maxWrapping = 8

// A wrapper is a program that runs the command among its arguments.
type wrapper struct {
	plain, valued string // the letters of its options that are understood
	operands      int    // before the command
}

var wrappers = map[string]wrapper{
	"builtin": {}, "busybox": {}, "nohup": {}, "command": {plain: "p"}, "exec": {plain: "cl"}, "time": {plain: "pv"},
	"env":     {plain: "i0", valued: "u"},
	"doas":    {plain: "n", valued: "u"},
	"sudo":    {plain: "nEH", valued: "ug"},
	"nice":    {plain: "0123456789", valued: "n"},
	"ionice":  {plain: "t", valued: "cn"},
	"setsid":  {plain: "fw"},
	"stdbuf":  {valued: "ioe"},
	"timeout": {plain: "v", valued: "ks", operands: 1},
	"flock":   {plain: "nsx", valued: "w", operands: 1},
	"taskset": {plain: "c", operands: 1},
	"xargs":   {plain: "0rtx", valued: "dnILPs"},
}

// transparent wrappers change only how long or how fast a command runs, and need no grant of their own.
var transparent = strings.Fields("timeout nice nohup stdbuf")

// program is the name of what a command runs, wherever that lies.
func (c command) program() string {
	if len(c.args) == 0 {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(path.Base(c.args[0].text)), ".exe")
}

// unwrap returns the command that a wrapper runs. It has no args if the wrapper's options are not understood.
func (c command) unwrap() (inner command, wraps bool) {
	name := c.program()
	w, ok := wrappers[name]
	if !ok || name == "command" && len(c.args) > 1 && strings.EqualFold(c.args[1].text, "-v") {
		return command{}, false
	}
	rest, marker := c.args[1:], ""
	for len(rest) > 0 && rest[0].isFlag() {
		flag := rest[0].text
		rest = rest[1:]
		if flag == "--" {
			break
		}
		letters := strings.TrimLeft(flag[1:], w.plain)
		if letters == "" {
			continue
		}
		if !strings.Contains(w.valued, letters[:1]) {
			return command{}, true
		}
		value := letters[1:]
		if value == "" && len(rest) > 0 {
			value, rest = rest[0].text, rest[1:]
		}
		if letters[0] == 'I' {
			marker = value
		}
	}
	rest = rest[min(w.operands, len(rest)):]
	inner.assigns = slices.Clone(c.assigns)
	for (name == "env" || name == "sudo") && len(rest) > 0 && strings.Contains(rest[0].text, "=") {
		inner.assigns, rest = append(inner.assigns, rest[0]), rest[1:]
	}
	if slices.ContainsFunc(c.args[:len(c.args)-len(rest)], func(w word) bool { return !w.known() }) || len(rest) > 0 && rest[0].text == "-" {
		return command{}, true
	}
	if len(rest) == 0 {
		return command{}, false
	}
	inner.args = slices.Clone(rest)
	if marker != "" {
		for i, arg := range inner.args {
			inner.args[i].text = strings.ReplaceAll(arg.text, marker, unknown)
		}
	}
	if name == "xargs" { // a later option can undo -I
		inner.args = append(inner.args, anyWords)
	}
	return inner, true
}
