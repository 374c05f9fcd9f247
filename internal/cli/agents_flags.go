package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"skillrun/internal/author/agentedit"
	"skillrun/internal/text/plaintext"
)

// agentOptions has the flags of the commands that write agents.
type agentOptions struct {
	fields           map[agentedit.Field]*optional[string]
	tools            []string
	promptFile, from optional[string]
	user, yes        bool
}

// fieldFlags returns a flag for each field of an agent, and --yes.
func (o *agentOptions) fieldFlags() flags {
	o.fields = map[agentedit.Field]*optional[string]{}
	field := func(field agentedit.Field, usage string) *flag {
		o.fields[field] = &optional[string]{}
		return o.fields[field].flag(field.String(), usage)
	}
	return flags{
		field(agentedit.Name, "its `NAME`"),
		field(agentedit.Description, "the `TEXT` that a model chooses it by"),
		field(agentedit.Prompt, "its system prompt, as `TEXT`"),
		o.promptFile.flag("prompt-file", "read the prompt from `FILE`; - is standard input"),
		newFlag(&o.tools, "tools", "the `TOOLS` that it may call, with commas; none, or inherit for all of its caller's"),
		field(agentedit.Model, "its `MODEL`: an alias, or PROFILE/NAME"),
		field(agentedit.Profile, "a `PROFILE` of your settings or of Snow CLI"),
		field(agentedit.MaxTurns, "at most `N` turns"),
		newFlag(&o.yes, "yes", "show no form").short("y"),
	}
}

func (o *agentOptions) userFlag() *flag {
	return newFlag(&o.user, "user", "take the one in your home folder, not the project's")
}

// values returns the fields that flags set.
func (o *agentOptions) values(a *app) (values agentedit.Values, err error) {
	if a.workspace.Revision != nil {
		return nil, errRevision
	}
	values = agentedit.Values{}
	for field, text := range o.fields {
		if text.given {
			values[field] = text.value
		}
	}
	if o.tools != nil {
		// To remove the list would give the agent every tool, which an empty variable must not do.
		values[agentedit.Tools] = cmp.Or(strings.TrimSpace(strings.Join(o.tools, ", ")), agentedit.NoTools)
	}
	if o.promptFile.given && o.fields[agentedit.Prompt].given {
		return nil, errors.New("give --prompt or --prompt-file, not both")
	} else if o.promptFile.given {
		values[agentedit.Prompt], err = a.readPrompt(o.promptFile.value)
	}
	return values, err
}

var errRevision = errors.New("agents are changed in the working tree; leave --skills-from out")

const maxPromptBytes = 4 << 20 // more than a definition may hold

func (a *app) readPrompt(name string) (string, error) {
	in := a.in
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return "", fmt.Errorf("--prompt-file: %w", err)
		}
		defer file.Close()
		in = file
	}
	text, err := io.ReadAll(io.LimitReader(plaintext.NewReader(in), maxPromptBytes))
	if err == nil && strings.TrimSpace(string(text)) == "" {
		err = fmt.Errorf("--prompt-file %s holds no text", name)
	}
	return string(text), err
}
