package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"skillrun/engine"
	"skillrun/internal/author/skilltest"
	"skillrun/internal/harness/settings"
	"skillrun/internal/run/store"
	"skillrun/internal/text/term"
)

func testCommand() command {
	return command{
		name: "test", arguments: "test [SKILL…] [flags]", summary: "run a skill's own tests, on scripted answers",
		examples: "skillrun test                        the cases of the project's skills\n" +
			"skillrun test notes --case empty     one case of one skill\n" +
			"skillrun test builtin:code-review    those of a bundled skill\n" +
			"skillrun test --save last            save the last run as a case",
		flags: append([]cli.Flag{
			&cli.StringFlag{Name: "case", Usage: "run only the case `NAME`; with --save, the new case's name"},
			&cli.StringFlag{Name: "save", Usage: "save a past `RUN` as a case"},
		}, sharedFlags(resultFormats, "C", "pass-env", "json")...),
		run: testSkills,
	}
}

func testSkills(ctx context.Context, inv *invocation) error {
	if inv.flags.IsSet("args") || inv.flags.IsSet("set") {
		return errors.New("a case gives its own arguments and inputs; write them under `args` and `inputs` in its file")
	}
	passed, err := inv.passEnv()
	if err != nil {
		return err
	}
	user, err := settings.Load(inv.folders.Config, inv.home, os.Getenv) // they also name variables that hold keys
	if err != nil {
		return err
	}
	if inv.flags.IsSet("save") {
		return withStore(func(ctx context.Context, inv *invocation, runs *store.Store) error {
			return saveCase(ctx, inv, runs, user.Keys)
		})(ctx, inv)
	}
	suites, err := inv.suites()
	if err == nil && inv.flags.IsSet("case") {
		suites, err = onlyCase(suites, inv.flags.String("case"))
	}
	if err != nil {
		return err
	}
	all := skilltest.Summary{Scripted: true}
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
		if !inv.flags.Bool("json") {
			fmt.Fprintln(inv.out, r.Text(term.StyleFor(inv.out)))
		}
	}
	if inv.flags.Bool("json") {
		err = term.WriteJSON(inv.out, all)
	} else {
		_, err = io.WriteString(inv.out, all.Text())
	}
	switch {
	case err != nil:
		return failure(err)
	case all.AnyBroken():
		return exitError{code: exitUsage}
	case all.Failed > 0:
		return exitError{code: exitFailed}
	}
	return nil
}
