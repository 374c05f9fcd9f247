package script

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/text/lazy"

	"mvdan.cc/sh/v3/syntax"
)

// An origin is the inserted value that some text may hold. The zero origin is none.
type origin struct {
	found     bool
	insertion int
	via       string // the variable that last held it
}

// A place is what a command inherits from those around it.
type place struct {
	scope string // whose $1 it sees: a function's, a nested script's, or with "" the command's
	stdin origin
}

// key is the name under which a flow knows a variable.
func (at place) key(name string) string {
	if name == "@" || name == "*" {
		return at.scope + " @"
	}
	if _, err := strconv.Atoi(name); err == nil {
		return at.scope + " " + name
	}
	return name
}

// A flow tracks where inserted values get to. It ignores the order of commands, as loops and functions do.
type flow struct {
	holds map[string]origin // by [place.key], by "FUNCTION stdin" and "FUNCTION stdout", and by "SCOPE any" for a value in any $N
	// wary takes any command to print what it is given, not only those known to.
	wary bool
}

var (
	printsArguments = strings.Fields("echo printf basename dirname realpath yes")
	printsInput     = strings.Fields("cat tee tr sed cut head tail sort uniq rev tac paste base64 xargs grep")
	numericFormat   = lazy.Regexp(`^([^%]|%[-+ 0-9.]*[diuxXof])*$`)
)

func (f *flow) hold(key string, o origin) {
	if o.found && !f.holds[key].found {
		f.holds[key] = o
	}
}

// pass makes args the positional parameters of a scope, from the given number on.
func (f *flow) pass(scope string, first int, args []*syntax.Word, at place) {
	for i, arg := range args {
		o := f.value(arg, at)
		f.hold(scope+" "+strconv.Itoa(first+i), o)
		f.hold(scope+" @", o)
	}
}

func (f *flow) variable(name string, at place) origin {
	o := f.holds[at.key(name)]
	if !o.found && at.key(name) != name {
		o = f.holds[at.scope+" any"]
	}
	if o.found && name != Variable(o.insertion) {
		o.via = name
	}
	return o
}

// value is what the expansion of node may hold.
func (f *flow) value(node syntax.Node, at place) (o origin) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ArithmExp:
			return false
		case *syntax.ParamExp:
			if node.Length || listsKeys(node) {
				return false
			}
			o = cmp.Or(o, f.variable(node.Param.Value, at))
		case *syntax.Stmt:
			o = cmp.Or(o, f.output(node, at))
			return false
		}
		return !o.found
	})
	return o
}

func (f *flow) values(words []*syntax.Word, at place) (o origin) {
	for _, word := range words {
		o = cmp.Or(o, f.value(word, at))
	}
	return o
}

// input is what a statement's own redirections feed it, if it has any.
func (f *flow) input(stmt *syntax.Stmt, at place) (o origin, redirected bool) {
	for _, r := range stmt.Redirs {
		switch {
		case r.Hdoc != nil:
			o = cmp.Or(o, f.value(r.Hdoc, at))
		case r.Op == syntax.WordHdoc, r.Op == syntax.RdrIn && is[*syntax.ProcSubst](r.Word.Parts[0]):
			o = cmp.Or(o, f.value(r.Word, at))
		case r.Op != syntax.RdrIn:
			continue
		}
		redirected = redirected || r.N == nil || r.N.Value == "0"
	}
	return o, redirected
}

// inside is the place of a statement's command.
func (f *flow) inside(stmt *syntax.Stmt, at place) place {
	if o, redirected := f.input(stmt, at); redirected || o.found {
		at.stdin = o
	}
	return at
}

// output is what a statement may print.
func (f *flow) output(stmt *syntax.Stmt, at place) (o origin) {
	if fed, _ := f.input(stmt, at); f.wary && fed.found {
		return fed
	}
	at = f.inside(stmt, at)
	switch cmd := stmt.Cmd.(type) {
	case nil:
		return origin{}
	case *syntax.CallExpr:
		return f.printed(cmd.Args, at)
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			at.stdin = f.output(cmd.X, at)
			if f.wary && at.stdin.found {
				return at.stdin
			}
			return f.output(cmd.Y, at)
		}
	}
	syntax.Walk(stmt.Cmd, func(node syntax.Node) bool {
		if inner, ok := node.(*syntax.Stmt); ok {
			o = cmp.Or(o, f.output(inner, at))
			return false
		}
		return !is[*syntax.Word](node)
	})
	return o
}

func (f *flow) printed(words []*syntax.Word, at place) origin {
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
	o := f.holds[name+" stdout"]
	if f.wary || slices.Contains(printsArguments, name) {
		o = cmp.Or(o, f.values(args, at))
	}
	if _, counts := given['c']; slices.Contains(printsInput, name) && (name != "grep" || !counts) {
		o = cmp.Or(o, at.stdin)
	}
	return o
}

func isPipe(cmd *syntax.BinaryCmd) bool { return strings.TrimSuffix(cmd.Op.String(), "&") == "|" }
