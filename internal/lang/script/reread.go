package script

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillrun/internal/text/lazy"
)

// A hazard is a way in which a shell reads an expanded word again.
type hazard struct {
	what, cure string
	// runsCode is set where the shell executes the word. Only there is the output of a command that was given
	// a value refused too, since ordinary scripts often calculate with such output.
	runsCode bool
}

var (
	asArithmetic = hazard{
		what: "evaluated as arithmetic, which can run commands",
		cure: `calculate inside {{ }}, compare with [ … -lt … ], or make it a number first with $(printf %d …)`,
	}
	asName       = hazard{what: "read as a name", cure: "use a fixed name, and insert the value after its ="}
	asArray      = hazard{what: "read as an array's elements, which can run commands", cure: "put it in parentheses, as in a=({{ … }})"}
	asDescriptor = hazard{what: "expanded again after >&", cure: "write > FILE 2>&1"}
	asFormat     = hazard{what: "read by printf as an option or format", cure: "give a format first, as in printf '%s' {{ … }}"}
	asPrompt     = hazard{"expanded again, which can run commands", "use it as a plain variable under another name", true}
	asCode       = hazard{"run as shell code", "write the command itself, with the value as an argument", true}
	asTrap       = hazard{"run as shell code by trap", `assign it first and use single quotes, as in v={{ … }}; trap 'rm -- "$v"' EXIT`, true}
	asSource     = hazard{"used to choose the code that source runs", "name a fixed file, after a cd if its folder varies", true}
	asScript     = hazard{"run as code by another shell", `pass it as an argument, as in sh -c 'echo "$1"' _ {{ … }}`, true}
	asRemote     = hazard{"run as code by the remote shell", `send it as input, as in ssh HOST 'cat > file' <<< {{ … }}`, true}
)

func (h hazard) message(via string) string {
	subject := "this value"
	if via != "" {
		subject += ", by way of $" + via + ","
	}
	return subject + " would be " + h.what + "; " + h.cure
}

// A checker finds the hazards that inserted values reach.
type checker struct {
	flow
	evaluated map[string]hazard // variables whose assigned text is read again
	functions map[string]bool
	refused   refusals
}

// findRereading refuses each insertion that reaches a hazard. It walks the script again and again, until a walk
// learns nothing new, since a loop can use a variable above the line that sets it.
func findRereading(file *syntax.File, insertions int, refused refusals) {
	for _, pessimistic := range []bool{false, true} {
		c := checker{flow{map[string]origin{}, pessimistic}, map[string]hazard{
			"RANDOM": asArithmetic, "SRANDOM": asArithmetic, "OPTIND": asArithmetic, "HISTCMD": asArithmetic,
			"PS4": asPrompt, "BASH_ENV": asPrompt,
		}, map[string]bool{}, refused}
		for i := range insertions {
			c.taints[Variable(i)] = origin{found: true, insertion: i}
		}
		for known := 0; known < c.facts(); {
			known = c.facts()
			c.walk(file, environment{})
		}
	}
}

func (c *checker) facts() int { return len(c.taints) + len(c.evaluated) + len(c.functions) }

func (c *checker) report(h hazard, o origin) {
	if o.found && (h.runsCode || !c.pessimistic) {
		c.refused.add(o.insertion, h.message(o.via))
	}
}

func (c *checker) assign(name string, o origin) {
	c.taint(name, o)
	if h, ok := c.evaluated[name]; ok {
		c.report(h, o)
	}
}

func (c *checker) walk(root syntax.Node, env environment) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			for _, r := range node.Redirs {
				c.walk(r, env)
			}
			if node.Cmd != nil {
				c.walk(node.Cmd, c.redirected(node, env))
			}
			return false
		case *syntax.BinaryCmd:
			if isPipe(node) {
				c.walk(node.X, env)
				c.walk(node.Y, environment{env.scope, c.output(node.X, env)})
				return false
			}
		case *syntax.FuncDecl:
			if node.Name == nil { // the parser lets it pass; bash does not
				return true
			}
			name := node.Name.Value
			body := environment{name, c.taints[name+" stdin"]}
			c.functions[name] = true
			c.taint(name+" stdout", c.output(node.Body, body))
			c.walk(node.Body, body)
			return false
		}
		c.visit(node, env)
		return true
	})
}

func (c *checker) visit(node syntax.Node, env environment) {
	switch node := node.(type) {
	case *syntax.CallExpr:
		c.call(node.Args, env)
	case *syntax.DeclClause:
		c.declare(node, env)
	case *syntax.Assign:
		c.arithmetic(env, node.Index)
		if node.Name != nil {
			c.assign(node.Name.Value, c.value(node, env))
		}
	case *syntax.WordIter:
		c.assign(node.Name.Value, c.values(node.Items, env))
		if !node.InPos.IsValid() {
			c.assign(node.Name.Value, c.variable("@", env))
		}
	case *syntax.ParamExp:
		c.expansion(node, env)
	case *syntax.Redirect:
		if node.Op == syntax.DplOut {
			c.report(asDescriptor, c.value(node.Word, env))
		}
	case *syntax.ArithmExp:
		c.arithmetic(env, node.X)
	case *syntax.ArithmCmd:
		c.arithmetic(env, node.X)
	case *syntax.LetClause:
		c.arithmetic(env, node.Exprs...)
	case *syntax.CStyleLoop:
		c.arithmetic(env, node.Init, node.Cond, node.Post)
	case *syntax.ArrayElem:
		c.arithmetic(env, node.Index)
	case *syntax.UnaryTest:
		if node.Op == syntax.TsVarSet || node.Op == syntax.TsRefVar {
			c.report(asName, c.value(node.X, env))
		}
	case *syntax.BinaryTest:
		switch node.Op {
		case syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr:
			c.number(node.X, env)
			c.number(node.Y, env)
		case syntax.TsReMatch:
			c.assign("BASH_REMATCH", c.value(node.X, env))
		}
	}
}

func (c *checker) expansion(p *syntax.ParamExp, env environment) {
	c.arithmetic(env, p.Index)
	if p.Slice != nil {
		c.arithmetic(env, p.Slice.Offset, p.Slice.Length)
	}
	if p.Excl && !listsKeys(p) {
		c.report(asName, c.variable(p.Param.Value, env))
	}
	if p.Exp == nil || p.Exp.Word == nil {
		return
	}
	if assigns(p) {
		c.assign(p.Param.Value, c.value(p.Exp.Word, env))
	}
	if p.Exp.Op == syntax.OtherParamOps && p.Exp.Word.Lit() == "P" {
		c.report(asPrompt, c.variable(p.Param.Value, env))
	}
}

func (c *checker) arithmetic(env environment, exprs ...syntax.ArithmExpr) {
	for _, expr := range exprs {
		if expr != nil {
			c.number(expr, env)
		}
	}
}

var identifier = lazy.Regexp(`\b[A-Za-z_]\w*`)

// number checks text that is evaluated as arithmetic, where a variable needs no dollar sign.
func (c *checker) number(root syntax.Node, env environment) {
	syntax.Walk(root, func(node syntax.Node) bool {
		text := ""
		switch node := node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst:
			c.report(asArithmetic, c.value(node, env))
			return false
		case *syntax.Lit:
			text = node.Value
		case *syntax.SglQuoted:
			text = node.Value
		}
		for _, name := range identifier().FindAllString(text, -1) {
			c.report(asArithmetic, c.variable(name, env))
		}
		return true
	})
}

// declare checks declare, local, export and their kin.
func (c *checker) declare(decl *syntax.DeclClause, env environment) {
	var given []byte
	for _, arg := range decl.Args {
		var name string
		if arg.Name != nil {
			name = arg.Name.Value
		} else if text := prefix(arg.Value); strings.HasPrefix(text, "-") {
			given = append(given, text...)
			c.report(asName, c.value(arg.Value, env))
			continue
		} else if before, _, named := strings.Cut(text, "="); named {
			name = before
			c.assign(name, c.value(arg.Value, env))
		} else {
			c.report(asName, c.unknownName(arg.Value, env))
			continue
		}
		switch flags := string(given); {
		case strings.Contains(flags, "i"):
			c.evaluated[name] = asArithmetic
		case strings.Contains(flags, "n") && decl.Variant.Value != "export":
			c.evaluated[name] = asName
		case strings.ContainsAny(flags, "aA") && arg.Value != nil:
			c.report(asArray, c.value(arg.Value, env))
		}
	}
}

// unknownName is what a word of the form NAME or NAME=VALUE may hold in its name.
func (c *checker) unknownName(word *syntax.Word, env environment) (o origin) {
	for node := range syntax.Preorder(word) {
		if lit, ok := node.(*syntax.Lit); ok && strings.Contains(lit.Value, "=") {
			break
		}
		if is[*syntax.ParamExp](node) || is[*syntax.CmdSubst](node) {
			o = cmp.Or(o, c.value(node, env))
		}
	}
	return o
}
