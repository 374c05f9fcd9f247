package ir

import (
	"fmt"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/script"
	"skillrun/internal/lang/shape"
)

// A Command is a shell script and the values that it refers to.
type Command struct {
	Source string // as it was written
	Format Format
	// Searches is set for an inline command whose exit code 1 only says "nothing found" or "they differ".
	Searches bool

	Literals []string // around the values
	Values   []expression.Formula
	Spread   map[int]bool // the values that give a word for each argument
	Script   string       // if none does
	Broken   error        // of a plain skill's command that did not compile

	Dir *expression.Template
	Env []Variable
	// InWorktree is the script for a worktree, if that differs: it leaves the project's folder to the shell.
	InWorktree *Command
}

// A Variable is an entry of a command's `env`.
type Variable struct {
	Name  string
	Value *expression.Template
}

// Format says what a command's result is made of.
type Format string

// The formats.
const (
	Stdout Format = "text"
	Lines  Format = "lines"
	Status Format = "status"
	JSON   Format = "json"
)

// Fill returns the script for one run, and the values that it refers to.
func (c *Command) Fill(env expression.Env) (text string, values []string, err error) {
	if c.Broken != nil {
		return "", nil, c.Broken
	}
	literals := []string{""} // the last is still being written
	for i, formula := range c.Values {
		value, err := formula.Eval(env)
		if err != nil {
			return "", nil, err
		}
		words := []string{shape.Text(value)}
		if c.Spread[i] {
			words = expression.SplitArguments(words[0])
		}
		literals[len(literals)-1] += c.Literals[i]
		for j, word := range words {
			if j > 0 {
				literals[len(literals)-1] = " "
			}
			values, literals = append(values, word), append(literals, "")
		}
	}
	if len(c.Spread) == 0 {
		return c.Script, values, nil
	}
	literals[len(literals)-1] += c.Literals[len(c.Values)]
	compiled, refusals := script.Compile(literals)
	if refusals != nil {
		return "", nil, fmt.Errorf("the command `%s` cannot take these arguments: %s", c.Source, refusals[0].Message)
	}
	return compiled, values, nil
}
