package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"skillrun/internal/harness/settings"
	"skillrun/internal/text/term"
)

func modelsCommand(shared *options) command {
	var try optional[string]
	return command{
		name: "models", usage: "models [--try MODEL]", summary: "show which models can be used, or try one",
		examples: "skillrun models\nskillrun models --try ollama/qwen3:8b\nskillrun models --try my-model --base-url http://localhost:8000/v1",
		flags: flags{try.flag("try", "make one small tool-calling request to `MODEL`")}.
			plus(shared.flags("base-url", "api", "json")),
		run: func(ctx context.Context, a *app) error {
			switch {
			case len(a.operands) > 0:
				return fmt.Errorf("models takes no arguments; did you mean `skillrun models --try %s`?", a.operands[0])
			case try.given && strings.TrimSpace(try.value) == "":
				return errors.New("--try is empty; name a model, as in `--try ollama/qwen3:8b`")
			case try.given:
				return a.tryModel(ctx, try.value)
			}
			return a.listModels(ctx)
		},
	}
}

func (a *app) listModels(ctx context.Context) error {
	w, err := a.env.Open(ctx, "", nil)
	if err != nil {
		return err
	}
	listings := w.Settings.List()
	rows := [][]string{{"MODEL", "READY", "NOTE"}}
	for _, l := range listings {
		ready := "no"
		if l.Usable {
			ready = "yes"
		}
		rows = append(rows, []string{term.Line(typedAs(l)), ready, term.Line(describeModel(l))})
	}
	inUse := "No model is named. Pass --model, set SKILLRUN_MODEL, or put `model` in " + cmp.Or(w.Settings.File, "your settings") + "."
	switch c, err := w.Settings.Run(a.opts.model.value, a.opts.baseURL.value, a.opts.api.value); {
	case err == nil:
		inUse = fmt.Sprintf("Runs use %s.", c.Endpoint)
	case !errors.Is(err, settings.ErrNoModel):
		inUse = fmt.Sprintf("The model that is named cannot be used: %v.", err)
	}
	return a.output(listings, term.Table(rows)+plainLines("", inUse, "No server was asked. To ask one: skillrun models --try MODEL"))
}

// typedAs returns what --model takes for a listing.
func typedAs(l settings.Listing) string {
	if l.Model == "" {
		return l.Name + "/NAME"
	}
	return l.Name
}

func describeModel(l settings.Listing) string {
	switch {
	case !l.Usable:
		// The row already says whose key is missing.
		if _, cure, ok := strings.Cut(l.Problem, " needs a key: "); ok {
			return cure
		}
		return l.Problem
	case l.Command != "":
		return l.Model + " through " + l.Command
	case l.Model != "":
		return l.Model + " at " + l.BaseURL
	case l.HasKey && l.KeyVariable != "":
		return l.KeyVariable + " is set"
	}
	return "at " + l.BaseURL
}

// completeModels offers the aliases and the profiles.
func (a *app) completeModels() (found completions) {
	if a.workspace != nil {
		for _, l := range a.workspace.Settings.List() {
			found.addName(strings.TrimSuffix(typedAs(l), "NAME"), describeModel(l))
		}
	}
	return found
}
