package script

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillrun/internal/text/lazy"
)

// An origin names the inserted value that some text may contain. The zero origin means none.
type origin struct {
	found     bool
	insertion int
	via       string // the variable that last held it
}

// An environment is what a command inherits from the commands around it.
type environment struct {
	scope string // owns the positional parameters: a function, a nested script, or "" for the script itself
	stdin origin
}

// key is the name under which a flow knows a variable.
func (env environment) key(name string) string {
	if name == "@" || name == "*" {
		return env.scope + " @"
	}
	if _, err := strconv.Atoi(name); err == nil {
		return env.scope + " " + name
	}
	return name
}

// A flow tracks which variables and streams the inserted values reach. It ignores the order of commands,
// since loops and functions can run them in any order.
type flow struct {
	taints map[string]origin // by [environment.key], by "FUNCTION stdin" and "FUNCTION stdout", and by "SCOPE any" for a value in any $N
	// pessimistic assumes that every command prints what it is given, not only those that are known to.
	pessimistic bool
}

var (
	printsArguments = strings.Fields("echo printf basename dirname realpath yes")
	printsInput     = strings.Fields("cat tee tr sed cut head tail sort uniq rev tac paste base64 xargs grep")
	numericFormat   = lazy.Regexp(`^([^%]|%[-+ 0-9.]*[diuxXof])*$`)
)

func (f *flow) taint(key string, o origin) {
	if o.found && !f.taints[key].found {
		f.taints[key] = o
	}
}

// pass makes args the positional parameters of a scope, from the given number on.
func (f *flow) pass(scope string, first int, args []*syntax.Word, env environment) {
	for i, arg := range args {
		o := f.value(arg, env)
		f.taint(scope+" "+strconv.Itoa(first+i), o)
		f.taint(scope+" @", o)
	}
}

func (f *flow) variable(name string, env environment) origin {
	o := f.taints[env.key(name)]
	if !o.found && env.key(name) != name {
		o = f.taints[env.scope+" any"]
	}
	if o.found && name != Variable(o.insertion) {
		o.via = name
	}
	return o
}

// value is what the expansion of node may hold.
func (f *flow) value(node syntax.Node, env environment) (o origin) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ArithmExp:
			return false
		case *syntax.ParamExp:
			if node.Length || listsKeys(node) {
				return false
			}
			o = cmp.Or(o, f.variable(node.Param.Value, env))
		case *syntax.Stmt:
			o = cmp.Or(o, f.output(node, env))
			return false
		}
		return !o.found
	})
	return o
}

func (f *flow) values(words []*syntax.Word, env environment) (o origin) {
	for _, word := range words {
		o = cmp.Or(o, f.value(word, env))
	}
	return o
}

// input is what a statement's own redirections feed it, if it has any.
func (f *flow) input(stmt *syntax.Stmt, env environment) (o origin, redirected bool) {
	for _, r := range stmt.Redirs {
		switch {
		case r.Hdoc != nil:
			o = cmp.Or(o, f.value(r.Hdoc, env))
		case r.Op == syntax.WordHdoc, r.Op == syntax.RdrIn && is[*syntax.ProcSubst](r.Word.Parts[0]):
			o = cmp.Or(o, f.value(r.Word, env))
		case r.Op != syntax.RdrIn:
			continue
		}
		redirected = redirected || r.N == nil || r.N.Value == "0"
	}
	return o, redirected
}

// redirected is the environment of a statement's command.
func (f *flow) redirected(stmt *syntax.Stmt, env environment) environment {
	if o, redirected := f.input(stmt, env); redirected || o.found {
		env.stdin = o
	}
	return env
}

// output is what a statement may print.
func (f *flow) output(stmt *syntax.Stmt, env environment) (o origin) {
	if fed, _ := f.input(stmt, env); f.pessimistic && fed.found {
		return fed
	}
	env = f.redirected(stmt, env)
	switch cmd := stmt.Cmd.(type) {
	case nil:
		return origin{}
	case *syntax.CallExpr:
		return f.printed(cmd.Args, env)
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			env.stdin = f.output(cmd.X, env)
			if f.pessimistic && env.stdin.found {
				return env.stdin
			}
			return f.output(cmd.Y, env)
		}
	}
	syntax.Walk(stmt.Cmd, func(node syntax.Node) bool {
		if inner, ok := node.(*syntax.Stmt); ok {
			o = cmp.Or(o, f.output(inner, env))
			return false
		}
		return !is[*syntax.Word](node)
	})
	return o
}

func (f *flow) printed(words []*syntax.Word, env environment) origin {
	if len(words) == 0 {
		return origin{}
	}
	name, args := program(words[0]), words[1:]
	given, operands := options(args, "")
	if name == "printf" && len(operands) > 0 {
		if format, whole := static(operands[0]); whole && numericFormat().MatchString(format) {
			return origin{}
		}
	}
	o := f.taints[name+" stdout"]
	if f.pessimistic || slices.Contains(printsArguments, name) {
		o = cmp.Or(o, f.values(args, env))
	}
	if _, counts := given['c']; slices.Contains(printsInput, name) && (name != "grep" || !counts) {
		o = cmp.Or(o, env.stdin)
	}
	return o
}

func isPipe(cmd *syntax.BinaryCmd) bool { return strings.TrimSuffix(cmd.Op.String(), "&") == "|" }
