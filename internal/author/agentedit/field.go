package agentedit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/text/plaintext"
)

// A Field is a part of an agent that can be set.
type Field int

// The fields, in the order that a new file has them.
const (
	Name Field = iota
	Description
	Tools
	Model
	Profile
	MaxTurns
	Prompt
)

// Fields lists them all.
var Fields = []Field{Name, Description, Tools, Model, Profile, MaxTurns, Prompt}

func (f Field) String() string {
	return [...]string{"name", "description", "tools", "model", "profile", "max-turns", "prompt"}[f]
}

// Values are fields as a person types them. An empty one is not in the file.
type Values map[Field]string

// NoTools is the empty list of tools. An agent without a list has all of its caller's.
const NoTools = "none"

// clean checks a value, and returns it as it will read back.
func (f Field) clean(value string) (string, error) {
	value = strings.TrimSpace(plaintext.WithLF(value))
	switch {
	case value == "":
	case !utf8.ValidString(value) || strings.Contains(value, "\x00"):
		return "", fmt.Errorf("the %s is not UTF-8 text", f)
	case f == Tools:
		return cleanTools(value)
	case f == MaxTurns:
		n, err := strconv.ParseInt(value, 10, 32)
		if err != nil || n < 1 {
			return "", fmt.Errorf("max-turns takes a whole number from 1 up, not %q", value)
		}
		return strconv.FormatInt(n, 10), nil
	case f != Prompt && f != Description && strings.Contains(value, "\n"):
		return "", fmt.Errorf("the %s must be one line", f)
	}
	return value, nil
}

func cleanTools(value string) (string, error) {
	if strings.EqualFold(value, "inherit") || strings.EqualFold(value, "all") {
		return "", nil
	}
	tools := splitTools(value)
	if slices.ContainsFunc(tools, func(tool string) bool { return !toolname.WellFormed(tool) }) {
		return "", errors.New("cannot read these tools; check the brackets and quotes, as in `Read, Bash(git log *)`")
	}
	return joinTools(tools), nil
}

// splitTools cuts a list at its commas, or without any at its spaces.
func splitTools(value string) []string {
	if strings.EqualFold(value, NoTools) {
		return nil
	}
	if !strings.HasPrefix(value, "[") && (strings.Contains(value, ",") || !strings.Contains(value, " ")) {
		value = "[" + value + "]"
	}
	return syntax.Values(asValue(value).Names())
}

// asValue lets a text be read as it would be after a key of the frontmatter.
func asValue(text string) syntax.Field { return syntax.Field{Raw: syntax.Text{Value: text}} }

func joinTools(tools []string) string {
	if len(tools) == 0 {
		return NoTools
	}
	return strings.Join(tools, ", ")
}

// toolsOf returns the value of an agent's Tools field.
func toolsOf(a *definition.Agent) string {
	if a.Tools == nil {
		return ""
	}
	return joinTools(a.Tools[:max(0, len(a.Tools)-len(a.ServerTools))])
}

// valuesOf returns an agent's fields as the reader understood them.
func valuesOf(a *definition.Agent) Values {
	values := Values{}
	for field, value := range []string{a.Name, a.Description, toolsOf(a), a.Model, a.Profile, "", a.Prompt} {
		values[Field(field)] = plaintext.WithLF(value)
	}
	if a.MaxTurns > 0 {
		values[MaxTurns] = strconv.Itoa(a.MaxTurns)
	}
	return values
}
