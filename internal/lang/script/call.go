package script

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	shells = strings.Fields("sh bash dash ash ksh mksh zsh fish csh tcsh")
	// A wrapper runs the command among its arguments, with its own input.
	wrappers = strings.Fields("env exec sudo doas nice ionice nohup setsid stdbuf time timeout chroot unshare nsenter taskset " +
		"flock busybox xargs find docker podman kubectl")
	// The arguments of these are no command, whatever they look like.
	takesNoCommand = strings.Fields("echo printf grep egrep fgrep rg which type man")
	// These hand the word after -c to a shell.
	takesCommand = strings.Fields("su runuser sg flock script nix-shell")
)

// IsShell reports whether a program of this name is a shell.
func IsShell(name string) bool { return slices.Contains(shells, name) }

// call checks a simple command.
func (c *checker) call(words []*syntax.Word, env environment) {
	if len(words) == 0 {
		return
	}
	name, args := program(words[0]), words[1:]
	if c.functions[name] {
		c.pass(name, 1, args, env)
		c.taint(name+" stdin", env.stdin)
	}
	_, operands := options(args, "")
	switch name {
	case "command", "builtin":
		c.call(operands, env)
	case "eval", "alias":
		for _, arg := range args {
			c.code(asCode, arg, env, env)
		}
	case "trap":
		if len(operands) > 0 {
			c.code(asTrap, operands[0], env, env)
		}
	case "source", ".":
		if len(operands) > 0 {
			c.report(asSource, c.value(operands[0], env))
			c.scriptFile(operands[0], env)
		}
	case "let":
		for _, arg := range args {
			c.number(arg, env)
		}
	case "declare", "typeset", "local", "export", "readonly":
		decl := &syntax.DeclClause{Variant: &syntax.Lit{Value: name}}
		for _, arg := range args {
			decl.Args = append(decl.Args, &syntax.Assign{Value: arg})
		}
		c.declare(decl, env)
	case "set":
		c.pass(env.scope, 1, operands, env)
	case "shift":
		c.taint(env.scope+" any", c.variable("@", env))
	case "read":
		given, names := options(args, "adinNptu")
		c.store(append(names, given['a']), "REPLY", env.stdin, env)
	case "mapfile", "readarray":
		given, names := options(args, "dnOsuCc")
		c.store(names, "MAPFILE", env.stdin, env)
		c.code(asCode, given['C'], env, env)
	case "printf":
		given, rest := options(args, "v")
		c.store([]*syntax.Word{given['v']}, "", c.printed(append(words[:1:1], rest...), env), env)
		if len(args) > 1 && prefix(args[0]) == "" {
			c.report(asFormat, c.value(args[0], env))
		}
	case "getopts":
		if len(args) > 1 {
			c.report(asName, c.value(args[1], env))
			c.assign("OPTARG", cmp.Or(c.values(args[2:], env), c.variable("@", env)))
		}
	case "unset":
		c.report(asName, c.values(args, env))
	case "test", "[":
		c.report(asName, c.values(after(args, "-v", "-R"), env))
	case "wait":
		c.report(asName, c.values(after(args, "-p"), env))
	case "compgen":
		c.report(asCode, c.values(after(args, "-W", "-C", "-F"), env))
	default:
		c.external(words, env)
	}
}

// store checks a builtin that assigns to the named variables, or to fallback if there are none. Nil names are skipped.
func (c *checker) store(names []*syntax.Word, fallback string, o origin, env environment) {
	names = slices.DeleteFunc(slices.Clone(names), func(w *syntax.Word) bool { return w == nil })
	for _, name := range names {
		c.report(asName, c.value(name, env))
		c.assign(identifier().FindString(prefix(name)), o)
	}
	if len(names) == 0 {
		c.assign(fallback, o)
	}
}

// code checks a word, if not nil, that is run as a script in the environment inner. A fixed script is checked in turn.
func (c *checker) code(h hazard, word *syntax.Word, env, inner environment) {
	if word == nil {
		return
	}
	c.report(h, c.value(word, env))
	if text, whole := static(word); whole {
		if file, err := parse(text); err == nil {
			c.walk(file, inner)
		}
	}
}

// external looks for a shell in a command, wherever it stands: the programs that run others are too many to list.
func (c *checker) external(words []*syntax.Word, env environment) {
	wrapped := slices.Contains(wrappers, program(words[0]))
	var fed origin // what xargs puts into the command
	marker := ""   // and where
	for i, word := range words {
		name, args := program(word), words[i+1:]
		switch {
		case slices.Contains(takesNoCommand, name):
			return
		case i > 0 && !wrapped:
			if IsShell(name) {
				c.shell(args, environment{scope: env.scope}, origin{}, "")
			}
		case IsShell(name):
			c.shell(args, env, fed, marker)
			return
		case name == "xargs":
			fed, env.stdin, marker = env.stdin, origin{}, "{}"
			if given, _ := options(args, "IadELnPs"); given['I'] != nil {
				marker = strings.TrimPrefix(prefix(given['I']), "-I")
			}
		case name == "env":
			given, _ := options(args, "SuC")
			c.code(asCode, given['S'], env, env)
		case slices.Contains(takesCommand, name):
			c.report(asScript, c.values(after(args, "-c", "-lc", "-qc", "--command", "--run"), env))
		case name == "watch":
			given, command := options(args, "nq")
			if _, direct := given['x']; !direct {
				c.report(asScript, c.values(command, env))
			}
		case name == "ssh":
			c.ssh(args, env)
			return
		}
	}
}

// shell checks the arguments of a shell. Under xargs, fed replaces marker in them, or else follows them.
func (c *checker) shell(args []*syntax.Word, env environment, fed origin, marker string) {
	given, operands := options(args, "oO")
	_, inline := given['c']
	_, fromInput := given['s']
	switch {
	case inline && len(operands) == 0:
		c.report(asScript, fed)
	case inline:
		script := operands[0]
		if strings.Contains(prefix(script), marker) {
			c.report(asScript, fed)
		}
		inner := environment{env.scope + "/" + script.Pos().String(), env.stdin}
		c.pass(inner.scope, 0, operands[1:], env)
		c.taint(inner.scope+" any", fed)
		c.code(asScript, script, env, inner)
	case fromInput || len(operands) == 0:
		c.report(asScript, env.stdin)
	default:
		c.scriptFile(operands[0], env)
	}
}

// scriptFile checks the name of a file that a shell runs, which can stand for a pipe.
func (c *checker) scriptFile(file *syntax.Word, env environment) {
	if name := prefix(file); name == "-" || name == "/dev/stdin" || strings.HasPrefix(name, "/dev/fd/") {
		c.report(asScript, env.stdin)
	} else if is[*syntax.ProcSubst](file.Parts[0]) {
		c.report(asScript, c.value(file, env))
	}
}

// ssh joins the words after the host and gives them to a shell; with none, it gives that shell its input.
func (c *checker) ssh(args []*syntax.Word, env environment) {
	const valued = "BbcDEeFIiJLlmOopQRSWw"
	_, operands := options(args, valued)
	if len(operands) == 0 {
		return
	}
	_, command := options(operands[1:], valued)
	if len(command) == 0 {
		c.report(asRemote, env.stdin)
		return
	}
	c.report(asRemote, c.values(command, env))
	c.call(command, env)
	c.code(asRemote, command[0], env, env)
}

// after returns the words that follow any of the flags.
func after(args []*syntax.Word, flags ...string) (words []*syntax.Word) {
	for i := 1; i < len(args); i++ {
		if slices.Contains(flags, prefix(args[i-1])) {
			words = append(words, args[i])
		}
	}
	return words
}
