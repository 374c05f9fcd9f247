package planner

import (
	"fmt"
	"strings"

	"skillrun/internal/expression"
	"skillrun/internal/shape"
	"skillrun/internal/shell"
	"skillrun/internal/source"
	"skillrun/skill"
)

// command compiles a shell command. Without a compiler, {{ is only text.
func (c *compiler) command(text source.Text, compile expression.Compiler, problems *skill.Diagnostics, placeholders []expression.Placeholder) *Command {
	if text.Value == "" {
		problems.Errorf(text, "a command is missing here")
	}
	template := expression.Parse(text, compile, problems, placeholders...)
	command := &Command{Source: text.Value, Format: Stdout}
	if c.tally.exceeded() {
		return command
	}
	var literal strings.Builder
	starts := []int{0} // the template's literal that each of ours begins with
	for i, value := range template.Values {
		literal.WriteString(template.Literals[i].Value)
		if escaped, ok := value.(expression.Verbatim); ok {
			literal.WriteString(string(escaped))
			continue
		}
		command.literals = append(command.literals, literal.String())
		command.values = append(command.values, value)
		starts = append(starts, i+1)
		literal.Reset()
	}
	command.literals = append(command.literals, literal.String()+template.Literals[len(template.Values)].Value)

	var refusals []shell.Problem
	command.script, refusals = shell.Compile(command.literals)
	for _, refusal := range refusals {
		problems.Errorf(locate(template, starts[refusal.Literal], refusal.Offset), "%s", refusal.Message)
	}
	return command
}

// locate finds the place that lies some bytes into a literal, or into those that verbatim text joins to it.
func locate(template *expression.Template, i, offset int) source.Text {
	for ; i < len(template.Values) && offset > len(template.Literals[i].Value); i++ {
		verbatim, _ := template.Values[i].(expression.Verbatim)
		offset = max(0, offset-len(template.Literals[i].Value)-len(verbatim))
	}
	return template.Literals[i].From(min(offset, len(template.Literals[i].Value)))
}

// Fill returns the script for one run, and the values that it refers to.
func (c *Command) Fill(env expression.Env) (script string, values []string, err error) {
	if c.broken != nil {
		return "", nil, c.broken
	}
	literals := []string{""} // the last is still being written
	for i, formula := range c.values {
		value, err := formula.Eval(env)
		if err != nil {
			return "", nil, err
		}
		words := []string{shape.Text(value)}
		if c.spread[i] {
			words = expression.SplitArguments(words[0])
		}
		literals[len(literals)-1] += c.literals[i]
		for j, word := range words {
			if j > 0 {
				literals[len(literals)-1] = " "
			}
			values, literals = append(values, word), append(literals, "")
		}
	}
	if len(c.spread) == 0 {
		return c.script, values, nil
	}
	literals[len(literals)-1] += c.literals[len(c.values)]
	script, refusals := shell.Compile(literals)
	if refusals != nil {
		return "", nil, fmt.Errorf("the command `%s` cannot take these arguments: %s", c.Source, refusals[0].Message)
	}
	return script, values, nil
}
