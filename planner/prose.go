package planner

import (
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/lazy"
)

// template compiles a key that holds text.
func (c *compiler) template(text syntax.Text) *expression.Template {
	return expression.Parse(text, c.expression, &c.problems, append(c.placeholders(), c.positional(false))...)
}

func (c *compiler) systemPrompt(agent *definition.Agent) *expression.Template {
	if c.prompts[agent] == nil {
		if plugin, ok := agent.File.Plugin(); ok && plugin.Path() != c.folders.plugin { // it comes with another plugin than the skill
			defer func(own folders) { c.folders = own }(c.folders)
			c.folders.plugin, c.folders.file = plugin.Path(), agent.File
		}
		c.prompts[agent] = expression.Parse(syntax.Text{Value: agent.Prompt}, nil, &c.problems, c.placeholders()...)
	}
	return c.prompts[agent]
}

// promptText compiles text for a model into a step's Text and Inline, and returns the paths
// that it attaches. Without a compiler {{ means nothing, as in a plain skill or a preamble.
func (c *compiler) promptText(s *ir.Step, text syntax.Text, compile expression.Compiler) (attachments []*expression.Template) {
	s.Inline = nil
	values := append(c.placeholders(), c.positional(false))
	commands := expression.Placeholder{Find: findCommands, Replace: func(match syntax.Text) expression.Formula {
		if len(s.Inline) > maxCommands || !c.countPiece(match, 0) {
			return nil
		}
		s.Inline = append(s.Inline, c.inline(match, compile, len(s.Inline) == maxCommands))
		return expression.Ref{Kind: expression.Inline, Name: strconv.Itoa(len(s.Inline) - 1)}
	}}
	seen := map[string]bool{}
	mentions := expression.Placeholder{Find: findMentions, Replace: func(match syntax.Text) expression.Formula {
		if seen[match.Value] || len(seen) > maxAttachments {
			return nil
		}
		var problems syntax.Problems // the text itself reports them
		seen[match.Value] = true
		if len(seen) > maxAttachments {
			c.problems.Warnf(match, "a text attaches at most %d paths; this one and those after it are only text", maxAttachments)
		} else if path := expression.Parse(match.From(len("@")), compile, &problems, values...); !problems.Failed() {
			attachments = append(attachments, path)
		}
		return nil
	}}
	s.Text = expression.Parse(text, compile, &c.problems, slices.Concat(values, []expression.Placeholder{commands, mentions})...)
	return attachments
}

var mention = lazy.Regexp(`@(\{\{[^{}\n]*\}\}|\$ARGUMENTS\[\d+\]|\$?\{\w+\}|[\pL\pM\pN_./~$@+=-])+`)

// findMentions finds each @path, without the full stop of its sentence.
func findMentions(text string) (found [][]int) {
	if !strings.Contains(text, "@") {
		return nil // without compiling the pattern, which is large
	}
	for _, m := range mention().FindAllStringIndex(text, -1) {
		if path := strings.TrimRight(text[m[0]:m[1]], "."); startsWord(text[:m[0]]) && path != "@" {
			found = append(found, []int{m[0], m[0] + len(path)})
		}
	}
	return found
}

// constantPaths keeps the paths that mean the same at every step.
func constantPaths(paths []*expression.Template) []*expression.Template {
	return slices.DeleteFunc(slices.Clone(paths), func(path *expression.Template) bool {
		return slices.ContainsFunc(path.Values, dependsOnRun)
	})
}

// dependsOnRun reports whether a value depends on the run. It evaluates no expression, which could take seconds.
func dependsOnRun(value expression.Formula) bool {
	if e, ok := value.(*expression.Expr); ok {
		return e.Refs != nil
	}
	_, err := value.Eval(ir.Known(nil))
	return err != nil
}
