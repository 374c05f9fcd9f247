package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/lang/effort"
	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/toolname"
)

// promptText is rendered text, and whether the arguments are in it.
type promptText struct {
	text         string
	hasArguments bool
	sharing
}

func (sc scope) render(template *expression.Template) (p promptText, err error) {
	perItem := false
	p.text, err = template.Trace(func(ref expression.Ref) (any, bool) {
		p.hasArguments = p.hasArguments || ref.Kind == expression.Arguments && ref.Name != expression.Unquoted
		perItem = perItem || sc.isPerItem(ref)
		return sc.lookup(ref)
	}, func(start, end int) { p.insert(start, end, perItem) })
	return p, err
}

// effort renders a step's effort, which may be empty.
func (sc scope) effort(template *expression.Template) (string, error) {
	text, err := template.Render(sc.lookup)
	if err != nil || text == "" {
		return "", err
	}
	level, err := effort.Parse(text)
	if err != nil {
		return "", fmt.Errorf("`effort` %w, not %q", err, text)
	}
	return level, nil
}

// append puts another paragraph after p.
func (p promptText) append(next promptText) promptText {
	if p.text != "" && next.text != "" {
		p.text += "\n\n"
	}
	return promptText{p.text + next.text, p.hasArguments || next.hasArguments, p.sharing.append(next.sharing, len(p.text))}
}

func (s *Scheduler) prompt(n *node, sc scope, then func(stepResult)) error {
	prompt, shared, err := sc.newPrompt(n)
	if err != nil {
		return err
	}
	s.submit(n, sc, &Task{Prompt: prompt, Shared: shared}, func(r stepResult) {
		if r.status == OK && !n.step.Agent.Fork {
			r.exchanges = []Exchange{{Step: n.step.ID, Turn: true, Text: prompt.Text}}
		}
		then(r)
	})
	return nil
}

// newPrompt builds all that an agent is given for a prompt step. Shared is as in a Task.
func (sc scope) newPrompt(n *node) (_ *Prompt, shared int, _ error) {
	step, agent := n.step, n.step.Agent
	name, nameErr := agent.Name.Render(sc.lookup)
	model, modelErr := agent.Model.Render(sc.lookup)
	level, effortErr := sc.effort(agent.Effort)
	turns, turnsErr := sc.count(agent.MaxTurns, 0)
	text, textErr := sc.render(step.Text)
	if err := cmp.Or(nameErr, modelErr, effortErr, turnsErr, textErr); err != nil {
		return nil, 0, err
	}
	role := agent.Roles[name]
	if role == nil {
		return nil, 0, fmt.Errorf("there is no agent %q; was the step that names it skipped?", name)
	}
	p := &Prompt{
		Agent: role.Agent, Fork: agent.Fork, Tools: role.Tools, Model: cmp.Or(model, role.Model), MaxTurns: cmp.Or(turns, role.MaxTurns),
		Effort: cmp.Or(level, role.Effort), At: sc.revision, Output: shape.Publish(step.Output),
	}
	if sc.readonly {
		p.Tools = toolname.Without(p.Tools, toolname.Edits)
	}

	for _, attachment := range agent.Attachments {
		path, err := attachment.Render(sc.lookup)
		if err != nil {
			return nil, 0, err
		}
		p.Attachments = append(p.Attachments, path)
	}

	system, err := sc.render(role.System)
	if !agent.Fork {
		for _, above := range sc.above.nodes() {
			p.History = append(p.History, above.exchanges...)
		}
		// The skill's arguments appear only once in a conversation.
		system = sc.skill.preamble
		quotesArguments := func(e Exchange) bool { return e.Turn && strings.Contains(e.Text, sc.arguments) }
		quoted := system.hasArguments || slices.ContainsFunc(p.History, quotesArguments)
		system.hasArguments = quoted && sc.arguments == sc.skill.arguments
	}
	text = sc.groupText.append(text)
	shared = text.sharedLength()
	switch {
	case text.text == "":
		text.text = sc.arguments
	case sc.arguments != "" && !text.hasArguments && !system.hasArguments:
		text = text.append(promptText{text: "ARGUMENTS: " + sc.arguments})
	}
	p.System, p.Text = system.text, text.text
	return p, shared, err
}
