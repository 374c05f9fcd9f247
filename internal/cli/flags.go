package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"skillrun/engine"
	"skillrun/internal/lang/shape"
	"skillrun/internal/sys/secret"
	"skillrun/internal/text/suggest"
	"skillrun/internal/text/term"
	"skillrun/planner"
)

// sharedFlags returns the flags that every command takes, so that a script can pass
// one set to all. Help shows only the named ones, or without names all.
func sharedFlags(formats []string, shown ...string) []cli.Flag {
	hide := func(name string) bool { return shown != nil && !slices.Contains(shown, name) }
	text := func(name, usage string, variables ...string) cli.Flag {
		return &cli.StringFlag{Name: name, Usage: usage, EnvVars: variables, Hidden: hide(name)}
	}
	repeated := func(name, usage string) cli.Flag {
		return &cli.StringSliceFlag{Name: name, Usage: usage, KeepSpace: true, Hidden: hide(name)}
	}
	number := func(name, usage string, value int) cli.Flag {
		return &cli.IntFlag{Name: name, Usage: usage, Value: value, Hidden: hide(name)}
	}
	toggle := func(name, usage string, aliases ...string) cli.Flag {
		return &cli.BoolFlag{Name: name, Usage: usage, Aliases: aliases, Hidden: hide(name)}
	}
	return []cli.Flag{
		text("args", "the skill's $ARGUMENTS, as one `TEXT`"),
		repeated("set", "set an input, as `NAME=VALUE`"),
		text("C", "work in `DIR`"),
		&cli.StringFlag{Name: "skills-from", Usage: "read the project's skills, agents and hooks from the git `REVISION`", Hidden: hide("C")},
		text("model", "the model, as `PROFILE/NAME`", modelVariable),
		text("base-url", "any OpenAI-compatible `URL`", urlVariable),
		number("concurrency", "at most `N` model calls in flight", engine.DefaultConcurrency),
		number("max-calls", "pause after `N` model calls", defaultMaxCalls),
		number("max-tokens", "pause after `N` tokens", 0),
		&cli.Float64Flag{Name: "max-cost", Usage: "pause after so many `DOLLARS`", Hidden: hide("max-cost")},
		toggle("no-cache", "ask the model again"),
		repeated("allow", "grant a `RULE`, such as 'Bash(go test *)'"),
		repeated("deny", "refuse a `RULE`, whatever is granted"),
		toggle("yes", "grant all that is not denied"),
		repeated("pass-env", "give commands the variable `NAME`, though it is a credential"),
		repeated("answer", "answer a question, as `PATH=VALUE`"),
		&choiceFlag{&cli.StringFlag{Name: "format", Usage: "`FORMAT` is " + strings.Join(formats, ", "), Value: formats[0], Hidden: hide("format")}, formats},
		toggle("json", "print JSON for scripts"),
		toggle("quiet", "show no progress", "q"),
	}
}

const (
	defaultMaxCalls = 2000
	githubFormat    = "github"

	modelVariable = "SKILLRUN_MODEL"
	urlVariable   = "SKILLRUN_BASE_URL"
)

// A choiceFlag takes one of a few words.
type choiceFlag struct {
	*cli.StringFlag
	choices []string
}

func isVisible(flag cli.Flag) bool { return flag.(cli.VisibleFlag).IsVisible() }

func isInput(flag cli.Flag) bool {
	sorted, ok := flag.(cli.CategorizableFlag)
	return ok && sorted.GetCategory() == inputsCategory
}

// placeholderOf returns what a flag's help calls its value, in backticks.
func placeholderOf(flag cli.Flag) string {
	doc := flag.(cli.DocGenerationFlag)
	switch parts := strings.Split(doc.GetUsage(), "`"); {
	case !doc.TakesValue():
		return ""
	case len(parts) >= 3:
		return parts[1]
	}
	if _, err := strconv.Atoi(doc.GetDefaultText()); err == nil {
		return "N"
	}
	return "VALUE"
}

func findFlag(flags []cli.Flag, name string) cli.Flag {
	for _, flag := range flags {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

// dashed writes a flag as it is typed.
func dashed(name string) string { return strings.Repeat("-", min(len(name), 2)) + name }

func flagName(input string) string { return strings.ReplaceAll(input, "_", "-") }

const inputsCategory = "The skill's inputs"

// inputFlags makes a flag of each input whose name is free. The plan reads their text.
func inputFlags(inputs []planner.Input, taken []cli.Flag) []cli.Flag {
	var flags []cli.Flag
	for _, input := range inputs {
		name, help := flagName(input.Name), strings.ReplaceAll(term.Line(input.Help), "`", "'")
		if findFlag(append(taken, cli.HelpFlag), name) != nil {
			continue
		}
		if input.Type.IsBool() {
			flags = append(flags, &cli.BoolFlag{Name: name, Usage: help, Value: input.Default == true, Category: inputsCategory})
			continue
		}
		flag := &cli.StringFlag{Name: name, Usage: help, DefaultText: term.Line(shape.Text(input.Default)), Category: inputsCategory}
		if input.Type.Choices() == nil {
			flags = append(flags, flag)
			continue
		}
		flag.Usage = strings.TrimPrefix(help+": "+term.Line(input.Type.String()), ": ")
		flags = append(flags, &choiceFlag{flag, input.Type.Choices()})
	}
	return flags
}

// pairsFrom reads a repeated flag of the form NAME=VALUE.
func pairsFrom(flags *cli.Context, flag, form string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, pair := range flags.StringSlice(flag) {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("--%s takes %s, and %q has no =", flag, form, pair)
		}
		pairs[strings.TrimSpace(name)] = value
	}
	return pairs, nil
}

// inputsFrom returns a skill's inputs, checked and with their defaults.
func inputsFrom(flags *cli.Context, plan *planner.Plan) (map[string]any, error) {
	pairs, err := pairsFrom(flags, "set", "NAME=VALUE")
	if err != nil {
		return nil, err
	}
	given := map[string]any{}
	for name, value := range pairs {
		given[strings.ReplaceAll(name, "-", "_")] = value
	}
	for _, input := range plan.Inputs {
		if name := flagName(input.Name); isInput(findFlag(flags.Command.Flags, name)) && flags.IsSet(name) {
			given[input.Name] = flags.Value(name)
		}
	}
	return plan.Bind(given)
}

// passEnv returns the names that --pass-env gives.
func (inv *invocation) passEnv() ([]string, error) {
	names, err := secret.Names(inv.flags.StringSlice("pass-env")...)
	if err != nil {
		return nil, fmt.Errorf("--pass-env %w", err)
	}
	return names, nil
}

func (inv *invocation) format() (string, error) {
	formats := findFlag(inv.command.flags, "format").(*choiceFlag).choices
	format := strings.ToLower(inv.flags.String("format"))
	if !slices.Contains(formats, format) {
		return "", fmt.Errorf("there is no format %q%s", format, suggest.Cure(format, formats))
	}
	return format, nil
}
