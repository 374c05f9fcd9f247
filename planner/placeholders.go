package planner

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"skillrun/internal/expression"
	"skillrun/internal/shape"
	"skillrun/skill"
)

var (
	argumentsPattern = regexp.MustCompile(`\\?\$(ARGUMENTS(\[\d+\]|\b)|\{ARGUMENTS\})`)
	folderPattern    = regexp.MustCompile(`\$\{CLAUDE_(SKILL_DIR|PLUGIN_ROOT|PROJECT_DIR)\}|\{baseDir\}`)
	scratchPattern   = regexp.MustCompile(`\$\{SKILLRUN_SCRATCH\}`)

	allArguments = expression.Ref{Kind: expression.Arguments}
)

// template compiles step text, or a key that holds text.
func (c *compiler) template(text skill.Text) *expression.Template {
	return expression.Parse(text, c, &c.problems, c.placeholders()...)
}

// prose compiles text in which {{ means nothing: a plain skill or a preamble.
func (c *compiler) prose(text skill.Text) *expression.Template {
	return expression.Parse(text, nil, &c.problems, c.placeholders()...)
}

func (c *compiler) agentProse(agent *skill.Agent) *expression.Template {
	return expression.Parse(skill.Text{Value: agent.Prompt}, nil, &c.problems, c.placeholders()...)
}

func (c *compiler) placeholders() []expression.Placeholder {
	return []expression.Placeholder{
		{Pattern: argumentsPattern, Replace: arguments},
		{Pattern: folderPattern, Replace: func(match skill.Text) expression.Formula { return expression.Constant(c.folder(match.Value)) }},
		{Pattern: scratchPattern, Replace: func(skill.Text) expression.Formula { return expression.Ref{Kind: expression.Scratch} }},
	}
}

var plainPath = regexp.MustCompile(`^[\pL\pN_./:@+-]+$`)

// commandPlaceholders leave an escaped dollar sign to the shell, and the scratch folder
// too, which it finds in its environment. A folder's path is the author's own text
// where it needs no quotes, so that a script in it can be sourced.
func (c *compiler) commandPlaceholders() []expression.Placeholder {
	return []expression.Placeholder{
		{Pattern: argumentsPattern, Replace: func(match skill.Text) expression.Formula {
			if strings.HasPrefix(match.Value, `\`) {
				return nil
			}
			return arguments(match)
		}},
		{Pattern: folderPattern, Replace: func(match skill.Text) expression.Formula {
			if path := c.folder(match.Value); plainPath.MatchString(path) {
				return expression.Verbatim(path)
			}
			return expression.Constant(c.folder(match.Value))
		}},
	}
}

func arguments(match skill.Text) expression.Formula {
	if literal, escaped := strings.CutPrefix(match.Value, `\`); escaped {
		return expression.Verbatim(literal)
	}
	if _, index, ok := strings.Cut(match.Value, "["); ok {
		n, _ := strconv.Atoi(strings.TrimSuffix(index, "]")) // too large a number is as missing as any
		return argumentAt(n, match.Value)
	}
	return allArguments
}

// argumentAt is the formula of one argument, counted from 0.
func argumentAt(index int, missing string) expression.Formula {
	return expression.Func(func(env expression.Env) (any, error) {
		all, err := allArguments.Eval(env)
		if words := SplitArguments(shape.Text(all)); index < len(words) {
			return words[index], err
		}
		return missing, err
	})
}

func (c *compiler) folder(placeholder string) string {
	if placeholder == "${CLAUDE_PROJECT_DIR}" {
		return c.library.Workspace()
	}
	if plugin, ok := c.skill.Plugin(); ok && placeholder == "${CLAUDE_PLUGIN_ROOT}" {
		return plugin.Path()
	}
	return c.skill.File.Dir().Path()
}

// SplitArguments cuts arguments at the spaces outside quotes, as ARGS has them.
// An apostrophe, or a quote that is never closed, is text.
func SplitArguments(arguments string) []string {
	var words []string
	var word strings.Builder
	inWord, before, unclosed := false, ' ', ""
	for rest := arguments; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		rest = rest[size:]
		if (r == '"' || r == '\'' && !unicode.IsLetter(before) && !unicode.IsDigit(before)) && !strings.ContainsRune(unclosed, r) {
			if quoted, after, closed := strings.Cut(rest, string(r)); closed {
				word.WriteString(quoted)
				inWord, before, rest = true, r, after
				continue
			}
			unclosed += string(r)
		}
		if before = r; !unicode.IsSpace(r) {
			word.WriteRune(r)
			inWord = true
		} else if inWord {
			words, inWord = append(words, word.String()), false
			word.Reset()
		}
	}
	if inWord {
		words = append(words, word.String())
	}
	return words
}
