package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/toolname"
)

// prose is rendered text, and whether the arguments are in it.
type prose struct {
	text         string
	hasArguments bool
}

func (at site) render(template *expression.Template) (p prose, err error) {
	p.text, err = template.Render(func(ref expression.Ref) (any, bool) {
		p.hasArguments = p.hasArguments || ref.Kind == expression.Arguments
		return at.lookup(ref)
	})
	return p, err
}

// then puts another paragraph after p.
func (p prose) then(next prose) prose {
	if p.text != "" && next.text != "" {
		p.text += "\n\n"
	}
	return prose{p.text + next.text, p.hasArguments || next.hasArguments}
}

func (s *Scheduler) prompt(n *node, at site, then func(outcome)) error {
	prompt, err := at.assign(n)
	if err != nil {
		return err
	}
	s.submit(n, at, &Task{Prompt: prompt}, func(o outcome) {
		if o.status == OK && !n.step.Agent.Fork {
			o.said = []Exchange{{Step: n.step.ID, Turn: true, Text: prompt.Text}}
		}
		then(o)
	})
	return nil
}

// assign gathers all that an agent gets of a prompt step.
func (at site) assign(n *node) (*Prompt, error) {
	step, who := n.step, n.step.Agent
	name, nameErr := who.Name.Render(at.lookup)
	model, modelErr := who.Model.Render(at.lookup)
	turns, turnsErr := at.count(who.MaxTurns, 0)
	text, textErr := at.render(step.Text)
	if err := cmp.Or(nameErr, modelErr, turnsErr, textErr); err != nil {
		return nil, err
	}
	role := who.Roles[name]
	if role == nil {
		return nil, fmt.Errorf("there is no agent %q; was the step that names it skipped?", name)
	}
	p := &Prompt{
		Agent: role.Agent, Fork: who.Fork, Tools: role.Tools, Model: cmp.Or(model, role.Model), MaxTurns: cmp.Or(turns, role.MaxTurns),
		At: at.revision, Output: shape.Publish(step.Output),
	}
	if at.readonly {
		p.Tools = toolname.WithoutEditing(p.Tools)
	}

	for _, attachment := range who.Attachments {
		path, err := attachment.Render(at.lookup)
		if err != nil {
			return nil, err
		}
		p.Attachments = append(p.Attachments, path)
	}

	system, err := at.render(role.System)
	if !who.Fork {
		for _, above := range at.above.nodes() {
			p.History = append(p.History, above.said...)
		}
		// A conversation is told the skill's arguments once.
		system = at.skill.preamble
		tells := func(e Exchange) bool { return e.Turn && strings.Contains(e.Text, at.arguments) }
		told := system.hasArguments || slices.ContainsFunc(p.History, tells)
		system.hasArguments = told && at.arguments == at.skill.arguments
	}
	text = at.intro.then(text)
	switch {
	case text.text == "":
		text.text = at.arguments
	case at.arguments != "" && !text.hasArguments && !system.hasArguments:
		text = text.then(prose{text: "ARGUMENTS: " + at.arguments})
	}
	p.System, p.Text = system.text, text.text
	return p, err
}
