package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"skillrun/engine"
	"skillrun/internal/shape"
	"skillrun/internal/suggest"
	"skillrun/internal/term"
	"skillrun/planner"
)

// sharedFlags returns the flags that every command takes, so that a script can pass
// one set to all. Help shows only the named ones, or without names all.
func sharedFlags(formats []string, shown ...string) []cli.Flag {
	hide := func(name string) bool { return shown != nil && !slices.Contains(shown, name) }
	return []cli.Flag{
		&cli.StringFlag{Name: "args", Usage: "the skill's $ARGUMENTS, as one `TEXT`", Hidden: hide("args")},
		&cli.StringSliceFlag{Name: "set", Usage: "set an input, as `NAME=VALUE`", KeepSpace: true, Hidden: hide("set")},
		&cli.StringFlag{Name: "C", Usage: "work in `DIR`", Hidden: hide("C")},
		&cli.StringFlag{Name: "model", Usage: "the model, as `PROFILE/NAME`", EnvVars: []string{"SKILLRUN_MODEL"}, Hidden: hide("model")},
		&cli.StringFlag{Name: "base-url", Usage: "the `URL` of any OpenAI-compatible endpoint", EnvVars: []string{"SKILLRUN_BASE_URL"}, Hidden: hide("base-url")},
		&cli.IntFlag{Name: "concurrency", Usage: "at most `N` model calls in flight", Value: engine.DefaultConcurrency, Hidden: hide("concurrency")},
		&cli.StringSliceFlag{Name: "answer", Usage: "answer an ask step, as `PATH=VALUE`", KeepSpace: true, Hidden: hide("answer")},
		&cli.StringFlag{Name: "format", Usage: "print as `FORMAT`: " + strings.Join(formats, ", "), Value: formats[0], Hidden: hide("format")},
		&cli.BoolFlag{Name: "json", Usage: "print JSON for scripts", DisableDefaultText: true, Hidden: hide("json")},
		&cli.BoolFlag{Name: "quiet", Aliases: []string{"q"}, Usage: "show no progress", DisableDefaultText: true, Hidden: hide("quiet")},
	}
}

func findFlag(flags []cli.Flag, name string) cli.Flag {
	for _, flag := range flags {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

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
		if input.Type.Kind == shape.KindBool {
			flags = append(flags, &cli.BoolFlag{Name: name, Usage: help, Value: input.Default == true, Category: inputsCategory})
			continue
		}
		if input.Type.Choices != nil {
			help = strings.TrimPrefix(help+": "+term.Line(input.Type.String()), ": ")
		}
		flags = append(flags, &cli.StringFlag{Name: name, Usage: help, DefaultText: term.Line(shape.Text(input.Default)), Category: inputsCategory})
	}
	return flags
}

// pairs reads a repeated flag of the form NAME=VALUE.
func (inv *invocation) pairs(flag, form string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, pair := range inv.StringSlice(flag) {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("--%s takes %s, and %q has no =", flag, form, pair)
		}
		pairs[strings.TrimSpace(name)] = value
	}
	return pairs, nil
}

// inputs returns the skill's inputs, checked and with their defaults.
func (inv *invocation) inputs() (map[string]any, error) {
	pairs, err := inv.pairs("set", "NAME=VALUE")
	if err != nil {
		return nil, err
	}
	given := map[string]any{}
	for name, value := range pairs {
		given[strings.ReplaceAll(name, "-", "_")] = value
	}
	for _, input := range inv.plan.Inputs {
		flag, ok := findFlag(inv.Command.Flags, flagName(input.Name)).(cli.CategorizableFlag)
		if ok && flag.GetCategory() == inputsCategory && inv.IsSet(flagName(input.Name)) {
			given[input.Name] = inv.Value(flagName(input.Name))
		}
	}
	return inv.plan.Bind(given)
}

func (inv *invocation) format(formats []string) (string, error) {
	format := strings.ToLower(inv.String("format"))
	if !slices.Contains(formats, format) {
		return "", fmt.Errorf("there is no format %q%s", format, suggest.Cure(format, formats))
	}
	return format, nil
}
