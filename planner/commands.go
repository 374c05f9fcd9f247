package planner

import (
	"strings"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/script"
	"skillrun/internal/lang/syntax"
)

// command compiles a shell command. Without a compiler, {{ is only text.
func (c *compiler) command(text syntax.Text, compile expression.Compiler, problems *syntax.Problems, placeholders []expression.Placeholder) *ir.Command {
	if text.Value == "" {
		problems.Errorf(text, "a command is missing here")
	}
	if i := text.StrayByte(); i >= 0 {
		problems.Errorf(text.From(i), "this command has a byte that is not UTF-8; save the file as UTF-8")
	}
	template := expression.Parse(text, compile, problems, placeholders...)
	command := &ir.Command{Source: text.Value, Format: ir.Stdout}
	if c.counts.exceeded() {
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
		command.Literals = append(command.Literals, literal.String())
		command.Values = append(command.Values, value)
		starts = append(starts, i+1)
		literal.Reset()
	}
	command.Literals = append(command.Literals, literal.String()+template.Literals[len(template.Values)].Value)

	var refusals []script.Problem
	command.Script, refusals = script.Compile(command.Literals)
	for _, refusal := range refusals {
		problems.Errorf(locate(template, starts[refusal.Literal], refusal.Offset), "%s", refusal.Message)
	}
	return command
}

// locate finds the place that lies some bytes into a literal, or into those that verbatim text joins to it.
func locate(template *expression.Template, i, offset int) syntax.Text {
	for ; i < len(template.Values) && offset > len(template.Literals[i].Value); i++ {
		verbatim, _ := template.Values[i].(expression.Verbatim)
		offset = max(0, offset-len(template.Literals[i].Value)-len(verbatim))
	}
	return template.Literals[i].From(min(offset, len(template.Literals[i].Value)))
}
