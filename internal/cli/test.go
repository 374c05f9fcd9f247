package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"skillrun/engine"
	"skillrun/internal/author/skilltest"
	"skillrun/internal/text/term"
)

type testOptions struct{ caseName, save optional[string] }

func testCommand(shared *options) command {
	o := &testOptions{}
	return command{
		name: "test", arguments: "test [SKILL…] [flags]", summary: "run a skill's own tests, on scripted answers",
		examples: "skillrun test                        the cases of the project's skills\n" +
			"skillrun test notes --case empty     one case of one skill\n" +
			"skillrun test builtin:code-review    those of a bundled skill\n" +
			"skillrun test --save last            save the last run as a case",
		flags: flags{
			o.caseName.flag("case", "run only the case `NAME`; with --save, the new case's name"),
			o.save.flag("save", "save a past `RUN` as a case"),
		}.plus(shared.flags("C", "skills-from", "pass-env", "json")),
		run: o.run,
	}
}

func (o *testOptions) run(ctx context.Context, a *app) error {
	if a.opts.givesInputs() {
		return errors.New("a case gives its own arguments and inputs; write them under `args` and `inputs` in its file")
	}
	passed, err := a.opts.passedVariables()
	if err != nil {
		return err
	}
	if o.save.given {
		return withStore(o.saveCase)(ctx, a)
	}
	suites, err := a.suites()
	if err == nil && o.caseName.given {
		suites, err = onlyCase(suites, o.caseName.value)
	}
	if err != nil {
		return err
	}
	all, user := skilltest.Summary{Scripted: true}, a.workspace.Settings
	for _, suite := range suites {
		suite.Keys, suite.PassEnv = user.Keys, slices.Concat(passed, user.PassEnv)
		r, err := suite.Run(ctx)
		if errors.Is(err, context.Canceled) {
			return exitError{exitCodes[engine.Interrupted], errors.New("interrupted")}
		}
		if err != nil {
			return err
		}
		all.Add(r)
		if !a.opts.json {
			fmt.Fprintln(a.out, r.Text(term.StyleFor(a.out)))
		}
	}
	switch err := a.output(all, all.Text()); {
	case err != nil:
		return err
	case all.AnyBroken():
		return exitError{code: exitUsage}
	case all.Failed > 0:
		return exitError{code: exitFailed}
	}
	return nil
}
