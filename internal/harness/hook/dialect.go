package hook

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"
)

// A dialect is what differs between the hooks of the two programs.
type dialect struct {
	unit, timeout time.Duration
	unitName      string
	builtins      map[string]agent // by our id
	input         func(Launch) string
}

// The names of the events.
var (
	claudeEvents = [...]string{BeforeLaunch: "SubagentStart", BeforeTool: "PreToolUse", AfterTool: "PostToolUse"}
	snowEvents   = [...]string{BeforeLaunch: "beforeSubAgentStart", BeforeTool: "beforeToolCall", AfterTool: "afterToolCall"}
)

type agent struct{ id, name string }

var snow = &dialect{
	unit: time.Millisecond, unitName: "milliseconds", timeout: 5 * time.Second,
	builtins: map[string]agent{
		"explore":         {"agent_explore", "Explore Agent"},
		"plan":            {"agent_plan", "Plan Agent"},
		"general-purpose": {"agent_general", "General Purpose Agent"},
	},
	input: func(l Launch) string { return encode(snowFields(l)) },
}

var claude = &dialect{
	unit: time.Second, unitName: "seconds", timeout: 10 * time.Minute,
	builtins: map[string]agent{"explore": {"Explore", "Explore"}, "plan": {"Plan", "Plan"}},
	input: func(l Launch) string {
		return encode(map[string]string{
			"hook_event_name": claudeEvents[BeforeLaunch], "agent_type": l.AgentID, "agent_id": "agent-" + strings.ToLower(rand.Text()[:12]), "cwd": l.Dir,
		})
	},
}

func (d *dialect) rename(l Launch) Launch {
	if builtin, ok := d.builtins[l.AgentID]; ok {
		l.AgentID, l.AgentName = builtin.id, builtin.name
	}
	return l
}

func snowFields(l Launch) map[string]string {
	return map[string]string{"agentId": l.AgentID, "agentName": cmp.Or(l.AgentName, l.AgentID), "prompt": l.Prompt, "cwd": l.Dir}
}

// encode leaves < > & as they are, for hooks that search their input as text.
func encode(value any) string {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it is text, or came from JSON
	return b.String()
}
