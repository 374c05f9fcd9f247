package script

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillrun/internal/text/lazy"
)

const (
	cannotQuote  = `a value cannot be quoted safely here; assign it first, as in v={{ … }}, and write "$v" here`
	inBackquotes = "a value cannot be quoted safely here between backquotes; write $(…) instead of `…`"
	inDelimiter  = "a value cannot be the delimiter of a here-document; use a fixed word, such as EOF"
)

// Quote writes any text as one word, in single quotes.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// An edit replaces a range of the source.
type edit struct {
	start, end int
	text       string
}

// applyEdits returns the edited text. Insertions at one offset keep their order.
func applyEdits(text string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var b strings.Builder
	done := 0
	for _, e := range edits {
		b.WriteString(text[done:max(done, e.start)] + e.text)
		done = max(done, e.end)
	}
	return b.String() + text[done:]
}

// A filler replaces the holes of a source by references to variables.
type filler struct {
	source
	parents   []syntax.Node // of the current node, outermost first
	edits     []edit
	enclosed  map[*syntax.ParamExp]bool // those that the filler has put in quotes
	commented []bool
	refused   refusals
}

// fill returns the script, and for each insertion whether it stands in a comment.
func fill(src source, file *syntax.File, refused refusals) (script string, commented []bool) {
	f := filler{source: src, enclosed: map[*syntax.ParamExp]bool{}, commented: make([]bool, len(src.holes)), refused: refused}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node.(type) {
		case nil:
			f.parents = f.parents[:len(f.parents)-1]
			return true
		case *syntax.Lit, *syntax.SglQuoted, *syntax.Comment:
			first, end := f.next(offset(node.Pos())), f.next(offset(node.End()))
			for i := first; i < end; i++ {
				f.insert(i, node, i == first)
			}
		}
		f.parents = append(f.parents, node)
		return true
	})
	return applyEdits(src.text, f.edits), f.commented
}

var assignsToHole = lazy.Regexp(`^\w*` + hole + `[\w` + hole + `]*(\[.*\])?\+?=`)

// insert fills hole i, which lies in the text of leaf and may be its first.
func (f *filler) insert(i int, leaf syntax.Node, first bool) {
	ref := "${" + Variable(i) + "}"
	put := func(back int, text string) {
		f.edits = append(f.edits, edit{f.holes[i] - back, f.holes[i] + len(hole), text})
	}
	around := f.surroundings()
	if p := around.splits; p != nil && !f.enclosed[p] {
		f.enclosed[p] = true
		start, end := offset(p.Pos()), offset(p.End())
		f.edits = append(f.edits, edit{start, start, `"`}, edit{end, end, `"`})
	}
	backslash, dollar := dangling(f.literals[i])
	quotes, _ := leaf.(*syntax.SglQuoted)
	switch {
	case is[*syntax.Comment](leaf):
		f.commented[i] = true
		put(0, ref)
	case around.delimiter:
		f.refused.add(i, inDelimiter)
	case around.backquoted && (around.verbatim != nil || strings.HasSuffix(f.literals[i], `\`) || strings.HasSuffix(f.literals[i], "$")):
		f.refused.add(i, inBackquotes)
	case around.name:
		f.refused.add(i, asName.message(""))
	case around.verbatim != nil:
		if first {
			f.unquote(around.verbatim)
		}
		put(0, ref)
	case around.quoted && backslash:
		put(0, `\`+ref)
	case around.quoted && dollar:
		put(1, `\$`+ref)
	case around.quoted:
		put(0, ref)
	case quotes != nil && !quotes.Dollar:
		put(0, `'"`+ref+`"'`)
	case quotes != nil && backslash:
		put(0, `\'"`+ref+`"$'`)
	case quotes != nil:
		put(0, `'"`+ref+`"$'`)
	case backslash: // it would only have quoted the value's first character
		put(1, `"`+ref+`"`)
	case dollar:
		put(1, `\$"`+ref+`"`)
	default:
		put(0, `"`+ref+`"`)
	}
}

// quotingContext is what decides how a hole is filled.
type quotingContext struct {
	quoted     bool             // an expansion here is neither split nor a pattern
	verbatim   *syntax.Redirect // the here-document with a quoted delimiter that holds it
	splits     *syntax.ParamExp // a bare ${x/a/…} or ${x:=…}, which splits the value whatever quotes it has
	delimiter  bool
	backquoted bool
	name       bool // of a variable or a function
}

func (f *filler) surroundings() (around quotingContext) {
	bare := true // no quotes have opened in the innermost command
	for i, node := range f.parents {
		var child syntax.Node // nil for the leaf
		if i+1 < len(f.parents) {
			child = f.parents[i+1]
		}
		switch node := node.(type) {
		case *syntax.DblQuoted:
			around.quoted, bare = true, false
		case *syntax.CmdSubst:
			around.quoted, around.splits, bare = false, nil, true
			around.backquoted = around.backquoted || node.Backquotes
		case *syntax.ParamExp:
			if bare && (node.Repl != nil && child == node.Repl.With || assigns(node)) {
				around.splits, around.quoted, bare = node, true, false
			}
			// The word of ${x:-word} is within the quotes around it. A pattern needs its own.
			around.quoted = around.quoted && node.Exp != nil && strings.ContainsAny(node.Exp.Op.String(), "-+=?")
		case *syntax.Redirect:
			if node.Op != syntax.Hdoc && node.Op != syntax.DashHdoc {
				break
			}
			around.quoted, around.delimiter, bare = true, child == node.Word, false
			if strings.ContainsAny(f.text[offset(node.Word.Pos()):offset(node.Word.End())], `'"\`) {
				around.verbatim = node
			}
		case *syntax.CallExpr:
			around.name = len(node.Args) > 0 && child == node.Args[0] && assignsToHole().MatchString(f.text[offset(child.Pos()):offset(child.End())])
		case *syntax.WordIter, *syntax.FuncDecl:
			around.name = child == nil
		}
	}
	return around
}

// unquote turns a here-document with a quoted delimiter into one that expands its holes and nothing else.
func (f *filler) unquote(doc *syntax.Redirect) {
	fresh := "SKILLRUN_END"
	for strings.Contains(f.text, fresh) {
		fresh += fresh
	}
	f.edits = append(f.edits, edit{offset(doc.Word.Pos()), offset(doc.Word.End()), fresh})
	end := len(f.text)
	if doc.ClosePos.IsValid() {
		delimiter, _ := static(doc.Word)
		end = offset(doc.ClosePos)
		f.edits = append(f.edits, edit{end, end + len(delimiter), fresh})
	}
	// The parser's own position can be past a backslash that starts the body.
	start := strings.LastIndexByte(f.text[:offset(doc.Hdoc.Pos())], '\n') + 1
	for i := start; i < end; i++ {
		if c := f.text[i]; c == '\\' || c == '$' || c == '`' {
			f.edits = append(f.edits, edit{i, i, `\`})
		}
	}
}

// dangling reports whether text ends in a backslash or dollar sign that would act on what follows.
func dangling(text string) (backslash, dollar bool) {
	rest := strings.TrimRight(text, "$")
	dollars := len(text) - len(rest)
	escapes := (len(rest) - len(strings.TrimRight(rest, `\`))) % 2
	return dollars == 0 && escapes == 1, dollars > 0 && (dollars-escapes)%2 == 1
}

func offset(p syntax.Pos) int { return int(p.Offset()) }

func is[T syntax.Node](node syntax.Node) bool {
	_, ok := node.(T)
	return ok
}
