package permission

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillrun/internal/lang/script"
	"skillrun/internal/sys/paths"
	"skillrun/internal/text/lazy"
)

const maxLineLength = 256 << 10 // bytes that are parsed

// A commandLine is the operation of Bash: all that a command line would run, write and read, at any depth.
type commandLine struct {
	*places
	expander
	text          string
	commands      []command
	writes, reads []word // by redirection
	hasValues     bool   // values are inserted into it, so its text does not say all that it does
	changesDir    bool   // it changes folder, so where a relative path leads is not certain
	whyOpaque     string // why no pattern can permit it
	incomplete    bool   // there may be more commands than those listed
	usesVariable  bool   // whose value is not known

	folders map[syntax.Node]string // in which each command and redirection runs, or "" if that cannot be told
	entered map[syntax.Node]bool   // the cd commands that stay in the workspace
	// whyNoLook, if it is set, returns nil for a command that needs no grant because it only looks.
	whyNoLook func(command) error
}

// A command is one run of a program. Without args it only assigns.
type command struct {
	assigns, args []word
	dir           string // in which it runs, or "" if that cannot be told
	enters        bool   // it is a cd that stays in the workspace
}

func newCommandLine(p places, scratch string, request Request) *commandLine {
	if scratch != "" {
		p.scratch = paths.Real(scratch)
	}
	p.dir = filepath.Join(p.workspace, request.Folder)
	vars := map[string]string{"HOME": os.Getenv("HOME")}
	for _, entry := range request.Env {
		name, value, _ := strings.Cut(entry, "=")
		vars[name] = value
	}
	for i, value := range request.Values {
		vars[script.Variable(i)] = value
	}
	l := parseLine(&p, expander{vars: vars}, request.Subject)
	l.hasValues = len(request.Values) > 0
	return l
}

// ambiguousSyntax finds what bash and the parser may read differently: control characters, and a line that is
// continued within a word or a comment.
var ambiguousSyntax = lazy.Regexp(`[\x00-\x08\x0b-\x1f]|[^ \t]\\\n|(^|[\s;&|()])#.*\\\n`)

func parseLine(p *places, e expander, text string) *commandLine {
	l := &commandLine{places: p, expander: e, text: text}
	if len(text) > maxLineLength {
		l.whyOpaque, l.incomplete = "it is too long to check", true
		return l
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		l.whyOpaque, l.incomplete = "it is not valid bash: "+err.Error(), true
		return l
	}
	if ambiguousSyntax().MatchString(text) {
		l.whyOpaque, l.incomplete = "it has a control character, or a backslash that joins two lines", true
	}
	if p.dir != "" {
		l.folders, l.entered = map[syntax.Node]string{}, map[syntax.Node]bool{}
		l.followAll(file.Stmts, p.dir)
	}
	syntax.Walk(file, l.visit)
	l.incomplete = l.incomplete || l.mayResetVariable()
	return l
}

// mayResetVariable reports whether the line reads a variable whose value we think we know, and may also set it.
func (l *commandLine) mayResetVariable() bool {
	for name := range l.vars {
		reads := strings.Count(l.text, "$"+name) + strings.Count(l.text, "${"+name)
		if reads > 0 && strings.Count(l.text, name) > reads {
			return true
		}
	}
	return false
}

func (l *commandLine) source(node syntax.Node) string {
	return l.text[min(int(node.Pos().Offset()), len(l.text)):min(int(node.End().Offset()), len(l.text))]
}

func (l *commandLine) markOpaque(node syntax.Node) {
	if l.whyOpaque == "" {
		l.whyOpaque = "no pattern covers " + shorten(l.source(node))
	}
}

// visit collects commands and redirections from the syntax that is understood.
// It gives up on all else, such as arithmetic, which can run what its text does not show.
func (l *commandLine) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case nil, *syntax.File, *syntax.BinaryCmd, *syntax.Subshell, *syntax.Block, *syntax.TimeClause,
		*syntax.IfClause, *syntax.WhileClause, *syntax.ForClause, *syntax.CaseClause, *syntax.CaseItem,
		*syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted, *syntax.ProcSubst:
	case *syntax.Stmt:
		if node.Cmd == nil { // $(< file) reads without a command
			l.markOpaque(node)
		}
	case *syntax.CallExpr:
		l.call(node)
	case *syntax.Redirect:
		l.redirect(node)
	case *syntax.Assign:
		if node.Index != nil || node.Array != nil || node.Append {
			l.markOpaque(node)
		}
	case *syntax.WordIter:
		if !l.isLocalVariable(node.Name.Value) {
			l.markOpaque(node)
		}
	case *syntax.ParamExp:
		if !onlyYieldsText(node) {
			l.markOpaque(node)
		} else if _, known := l.variable(node); !known && node.Param.Value != "?" {
			l.usesVariable = true
		}
	case *syntax.CmdSubst:
		if node.TempFile || node.ReplyVar || node.Backquotes && strings.ContainsAny(l.source(node), `\#'"`) {
			l.markOpaque(node)
		}
		if doc := catHeredoc(node); doc != nil {
			syntax.Walk(doc, l.visit)
			return false
		}
	default:
		l.markOpaque(node)
	}
	return true
}

// catHeredoc returns the here-document of $(cat <<EOF …), which is how models write a long argument.
func catHeredoc(subst *syntax.CmdSubst) *syntax.Redirect {
	if len(subst.Stmts) != 1 || len(subst.Stmts[0].Redirs) != 1 || subst.Stmts[0].Redirs[0].Hdoc == nil {
		return nil
	}
	call, ok := subst.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 || len(call.Args) != 1 || call.Args[0].Lit() != "cat" {
		return nil
	}
	return subst.Stmts[0].Redirs[0]
}

var lowerCase = lazy.Regexp(`^[a-z][a-z0-9_]*$`)

// isLocalVariable reports whether setting a variable matters neither to the shell nor to its children.
func (l *commandLine) isLocalVariable(name string) bool {
	_, exported := os.LookupEnv(name)
	_, given := l.vars[name]
	return lowerCase().MatchString(name) && !exported && !given
}

func (l *commandLine) call(call *syntax.CallExpr) {
	c := command{args: l.words(call.Args...), dir: l.folders[call], enters: l.entered[call]}
	for _, assign := range call.Assigns {
		if assign.Name == nil || len(c.args) == 0 && l.isLocalVariable(assign.Name.Value) {
			continue
		}
		var x expansion
		if assign.Value != nil {
			l.expand(&x, assign.Value.Parts, false)
		}
		c.assigns = append(c.assigns, word{text: assign.Name.Value + "=" + string(x.text)})
	}
	if len(c.args) == 2 && c.args[0].text == "cd" && (c.args[1].text == l.dir || c.args[1].text == ".") && !l.changesDir {
		return // the line starts in that folder
	}
	l.changesDir = l.changesDir || slices.ContainsFunc(c.args, word.changesFolder)
	l.commands = append(l.commands, c)
}

var (
	descriptor = lazy.Regexp(`^(\d+-?|-)$`)
	noFiles    = strings.Fields("/dev/null /dev/stdout /dev/stderr /dev/stdin")
)

func (l *commandLine) redirect(r *syntax.Redirect) {
	target := l.words(r.Word)[0]
	target.dir = l.folders[r]
	if r.N != nil && !descriptor().MatchString(r.N.Value) {
		l.markOpaque(r)
	}
	switch r.Op {
	case syntax.WordHdoc:
	case syntax.Hdoc, syntax.DashHdoc:
		if !target.known() || l.mayEndEarly(r, target.text) {
			l.whyOpaque = cmp.Or(l.whyOpaque, "the end of its here-document is unclear")
		}
	case syntax.RdrIn, syntax.DplIn:
		if !target.known() || strings.HasPrefix(target.text, "/dev/") && !slices.Contains(noFiles, target.text) { // /dev/tcp is the network
			l.markOpaque(r)
		}
		l.reads = append(l.reads, target)
	default:
		if r.Op == syntax.DplOut && descriptor().MatchString(target.text) || slices.Contains(noFiles, target.text) {
			return
		}
		if r.Op == syntax.DplOut { // its word is expanded twice
			l.markOpaque(r)
		}
		l.writes = append(l.writes, target)
	}
}

// mayEndEarly reports whether bash could end a here-document before the parser does: at lines that it
// joins, or at one that only starts with the delimiter.
func (l *commandLine) mayEndEarly(r *syntax.Redirect, delimiter string) bool {
	if r.Hdoc == nil {
		return false
	}
	body := l.source(r.Hdoc)
	if strings.ContainsAny(l.source(r.Word), `'"\`) {
		body = strings.ReplaceAll(r.Hdoc.Lit(), "\\\n", "\n") // a quoted delimiter keeps bash from joining lines
	}
	for line := range strings.Lines(body) {
		rest, ok := strings.CutPrefix(strings.TrimLeft(line, "\t"), delimiter)
		if strings.HasSuffix(line, "\\\n") || ok && strings.Contains(rest, ")") {
			return true
		}
	}
	return false
}
