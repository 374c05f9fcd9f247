// Package cli is the command line: it reads flags, wires the other packages together, and
// turns how a run ended into output and an exit code.
//
// Each command has a file, and a line in commands.go. A command line goes one way: it is read
// (line.go), its workspace is opened and its skill compiled (workspace.go), and its command
// runs. A command that starts a run makes a request (request.go) and a sitting of it (sitting.go).
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"skillrun/internal/harness/settings"
	"skillrun/internal/sys/secret"
)

// A Program is one of skillrun's binaries.
type Program struct {
	Name string
	// Cluster, if there is one, does the runs in place of this process.
	Cluster Cluster
}

// Main runs the process's command line, and exits.
func (p Program) Main() {
	putOffCollection()
	secret.Conceal()
	os.Exit(p.Execute(untilSignal(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// putOffCollection lets the heap reach 8 MiB before its first collection, so that a short run has none.
func putOffCollection() {
	usual := debug.SetGCPercent(200)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// Execute runs one command line and returns its exit code.
func (p Program) Execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	inv := &invocation{streams: streams{stdin, stdout, stderr}, program: p, folders: settings.Locate(os.Getenv)}
	inv.home, _ = os.UserHomeDir() // without one there are no personal skills
	l := readLine(args, p.commands())
	inv.dir = l.value("C")
	if os.Getenv("GITHUB_ACTIONS") != "" || strings.EqualFold(l.value("format"), githubFormat) {
		inv.guard()
	}
	err := inv.obey(ctx, l)
	return conclude(err, inv.err)
}

// obey gives a line's command what it works with, and runs it or shows its help.
func (inv *invocation) obey(ctx context.Context, l line) (err error) {
	if l.namesNothing() {
		return inv.introduce(l)
	}
	if l.needsWorkspace() {
		if inv.workspace, err = inv.openFor(ctx, l); err != nil {
			return err
		}
	}
	name, hasSkill := l.skillName(inv.workspace)
	if hasSkill {
		if inv.skill, err = inv.workspace.compileSkill(name); err != nil {
			return inv.noSkill(l, name, err)
		}
		l = l.withInputs(inv.skill.plan)
	}
	switch {
	case l.err != nil:
		return l.err
	case l.help && hasSkill && l.command.name == "run":
		return inv.showHelp(skillHelp(name, inv.skill.plan, l.command))
	case l.help:
		return inv.showHelp(commandHelp(l.command))
	case l.command.takesSkill && !hasSkill:
		return errors.New("name a skill, as in `skillrun " + l.command.name + " code-review`; `skillrun list` shows them")
	}
	if flag := l.flagInArgs(); flag != "" {
		inv.warn(flag + " was taken as the text of --args; for no arguments, leave --args out or put it last")
	}
	if inv.flags, err = l.parse(ctx, inv.err); err != nil {
		return err
	}
	inv.command, inv.operands = l.command, l.ownOperands()
	return l.command.run(ctx, inv)
}
