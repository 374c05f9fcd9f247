package planner

import (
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
	if i := text.InvalidByte(); i >= 0 {
		problems.Errorf(text.From(i), "this command has a byte that is not UTF-8; save the file as UTF-8")
	}
	template := expression.Parse(text, compile, problems, placeholders...)
	command := &ir.Command{Source: text.Value, Format: ir.Stdout}
	if c.counts.exceeded() {
		return command
	}
	var literals, pieces []syntax.Text // verbatim text joins the pieces around it into one literal
	for i, value := range template.Values {
		piece := template.Literals[i]
		pieces = append(pieces, piece)
		if verbatim, ok := value.(expression.Verbatim); ok {
			pieces = append(pieces, piece.From(len(piece.Value)).With(string(verbatim)))
			continue
		}
		literals, pieces = append(literals, syntax.Concat(pieces...)), nil
		command.Values = append(command.Values, value)
	}
	literals = append(literals, syntax.Concat(append(pieces, template.Literals[len(template.Values)])...))
	command.Literals = syntax.Values(literals)

	var refusals []script.Problem
	command.Script, refusals = script.Compile(command.Literals)
	for _, refusal := range refusals {
		literal := literals[refusal.Literal]
		problems.Errorf(literal.From(min(refusal.Offset, len(literal.Value))), "%s", refusal.Message)
	}
	return command
}
