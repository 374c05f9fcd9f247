package planner

import (
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/lazy"
)

var (
	findArguments = expression.Matches(`\\?\$(ARGUMENTS(\[\d+\]|\b)|\{ARGUMENTS\})`)
	findFolders   = expression.Matches(`\$\{CLAUDE_(SKILL_DIR|PLUGIN_ROOT|PROJECT_DIR)\}|\{baseDir\}`)
	findScratch   = expression.Matches(`\$\{SKILLRUN_SCRATCH\}`)

	allArguments = expression.Ref{Kind: expression.Arguments}
)

// placeholders are those of any text for a model or a person.
func (c *compiler) placeholders() []expression.Placeholder {
	return []expression.Placeholder{
		{Find: findArguments, Replace: func(match syntax.Text) expression.Formula {
			if literal, escaped := strings.CutPrefix(match.Value, `\`); escaped {
				return expression.Verbatim(literal)
			}
			return arguments(match.Value, match.Value)
		}},
		{Find: findFolders, Replace: func(match syntax.Text) expression.Formula { return expression.Constant(c.folder(match.Value)) }},
		{Find: findScratch, Replace: func(syntax.Text) expression.Formula { return expression.Ref{Kind: expression.Scratch} }},
	}
}

var plainPath = lazy.Regexp(`^[\pL\pN_./:@+-]+$`)

// commandPlaceholders leave an escaped dollar sign to the shell, and the scratch folder
// too, which it finds in its environment. A folder's path is the author's own text
// where it needs no quotes, so that a script in it can be sourced.
func (c *compiler) commandPlaceholders() []expression.Placeholder {
	return []expression.Placeholder{
		{Find: findArguments, Replace: func(match syntax.Text) expression.Formula {
			if strings.HasPrefix(match.Value, `\`) {
				return nil
			}
			return arguments(match.Value, "")
		}},
		{Find: findFolders, Replace: func(match syntax.Text) expression.Formula {
			if path := c.folder(match.Value); plainPath().MatchString(path) {
				return expression.Verbatim(path)
			}
			return expression.Constant(c.folder(match.Value))
		}},
	}
}

// positional is $0 and $name. Most text with a dollar sign is a price or shell code, so they
// count only in a skill that says it takes arguments. In text, a missing number stays as written.
func (c *compiler) positional(inCommand bool) expression.Placeholder {
	return expression.Placeholder{Find: c.findPositions, Replace: func(match syntax.Text) expression.Formula {
		if literal, escaped := strings.CutPrefix(match.Value, `\`); escaped {
			return expression.Verbatim(literal)
		}
		name := match.Value[len("$"):]
		if index, named := c.positions[name]; named {
			return argumentAt(index, "")
		}
		index, _ := strconv.Atoi(name)
		if inCommand {
			return argumentAt(index, "")
		}
		return argumentAt(index, match.Value)
	}}
}

// positionsOf numbers a skill's named arguments. It is nil for a skill that declares none, not even by a hint.
func positionsOf(s *definition.Skill) map[string]int {
	if _, declared := s.Frontmatter.Get("argument-hint", "arguments"); !declared {
		return nil
	}
	positions := map[string]int{}
	for i, name := range slices.Backward(s.ArgumentNames) {
		positions[name] = i
	}
	return positions
}

var (
	dollarWord = lazy.Regexp(`\\?\$([\pL\pN_-]{1,64})`)
	// A name ends as an ASCII word does, so that "-suffix" or Chinese text can follow it.
	namePiece = lazy.Regexp(`\w+|.`)
)

func (c *compiler) findPositions(text string) (found [][]int) {
	if c.positions == nil {
		return nil
	}
	for _, m := range dollarWord().FindAllStringSubmatchIndex(text, -1) {
		word := text[m[2]:m[3]]
		for _, piece := range slices.Backward(namePiece().FindAllStringIndex(word, -1)) {
			name := word[:piece[1]]
			if _, named := c.positions[name]; named || strings.Trim(name, "0123456789") == "" {
				found = append(found, []int{m[0], m[2] + len(name)})
				break
			}
		}
	}
	return found
}

// arguments is the formula of $ARGUMENTS or $ARGUMENTS[N].
func arguments(placeholder, missing string) expression.Formula {
	if _, index, ok := strings.Cut(placeholder, "["); ok {
		n, _ := strconv.Atoi(strings.TrimSuffix(index, "]")) // too large a number is as missing as any
		return argumentAt(n, missing)
	}
	return allArguments
}

// argumentAt is the formula of one argument, counted from 0.
func argumentAt(index int, missing string) expression.Formula {
	return expression.Func(func(env expression.Env) (any, error) {
		all, err := allArguments.Eval(env)
		if words := expression.SplitArguments(shape.Text(all)); err == nil && index < len(words) {
			return words[index], nil
		}
		return missing, err
	})
}

// folders are the paths of a definition's own folder and of its plugin. Without a plugin, both are its own.
type folders struct{ own, plugin string }

func skillFolders(s *definition.Skill) folders {
	return folders{own: s.File.Dir().Path(), plugin: s.File.PluginRoot()}
}

func (c *compiler) folder(placeholder string) string {
	switch placeholder {
	case "${CLAUDE_PROJECT_DIR}":
		return c.library.Workspace()
	case "${CLAUDE_PLUGIN_ROOT}":
		return c.folders.plugin
	}
	return c.folders.own
}
