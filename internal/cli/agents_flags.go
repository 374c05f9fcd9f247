package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"skillrun/internal/author/agentedit"
	"skillrun/internal/text/plaintext"
)

func personalFlag() cli.Flag {
	return &cli.BoolFlag{Name: "user", Usage: "take the one in your home folder, not the project's"}
}

// agentFlags returns a flag for each field, then the given ones.
func agentFlags(own ...cli.Flag) []cli.Flag {
	return withOwnFlags(append([]cli.Flag{
		&cli.StringFlag{Name: "name", Usage: "its `NAME`"},
		&cli.StringFlag{Name: "description", Usage: "the `TEXT` that a model chooses it by"},
		&cli.StringFlag{Name: "prompt", Usage: "its system prompt, as `TEXT`"},
		&cli.StringFlag{Name: "prompt-file", Usage: "read the prompt from `FILE`; - is standard input"},
		&cli.StringSliceFlag{Name: "tools", Usage: "the `TOOLS` that it may call, with commas; none, or inherit for all of its caller's", KeepSpace: true},
		&cli.StringFlag{Name: "model", Usage: "its `MODEL`: an alias, or PROFILE/NAME"},
		&cli.StringFlag{Name: "profile", Usage: "a `PROFILE` of your settings or of Snow CLI"},
		&cli.StringFlag{Name: "max-turns", Usage: "at most `N` turns"},
		&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "show no form"},
	}, own...))
}

// withOwnFlags adds the shared flags whose names are still free.
func withOwnFlags(own []cli.Flag) []cli.Flag {
	shared := sharedFlags(resultFormats, "C")
	findFlag(shared, "skills-from").(*cli.StringFlag).Hidden = true // see errRevision
	return append(own, slices.DeleteFunc(shared, func(flag cli.Flag) bool { return findFlag(own, flag.Names()[0]) != nil })...)
}

// agentValues returns the fields that flags set.
func (inv *invocation) agentValues() (values agentedit.Values, err error) {
	if inv.workspace.revision != nil {
		return nil, errRevision
	}
	values = agentedit.Values{}
	for _, field := range agentedit.Fields {
		if inv.flags.IsSet(field.String()) {
			values[field] = inv.flags.String(field.String())
		}
	}
	if inv.flags.IsSet("tools") {
		// To remove the list would give the agent every tool, which an empty variable must not do.
		values[agentedit.Tools] = cmp.Or(strings.TrimSpace(strings.Join(inv.flags.StringSlice("tools"), ", ")), agentedit.NoTools)
	}
	if inv.flags.IsSet("prompt-file") && inv.flags.IsSet("prompt") {
		return nil, errors.New("give --prompt or --prompt-file, not both")
	} else if inv.flags.IsSet("prompt-file") {
		values[agentedit.Prompt], err = inv.readPrompt(inv.flags.String("prompt-file"))
	}
	return values, err
}

var errRevision = errors.New("agents are changed in the working tree; leave --skills-from out")

const mostPromptRead = 4 << 20 // past what a definition may hold

func (inv *invocation) readPrompt(name string) (string, error) {
	in := inv.in
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return "", fmt.Errorf("--prompt-file: %w", err)
		}
		defer file.Close()
		in = file
	}
	text, err := io.ReadAll(io.LimitReader(plaintext.NewReader(in), mostPromptRead))
	if err == nil && strings.TrimSpace(string(text)) == "" {
		err = fmt.Errorf("--prompt-file %s holds no text", name)
	}
	return string(text), err
}
