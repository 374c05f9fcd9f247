package source

import (
	"slices"
	"strings"

	"skillrun/internal/lazy"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// MaxSteps is the most steps that a skill may have.
const MaxSteps = 1000

// A Step is a heading whose section holds a step block.
type Step struct {
	Heading Text
	Keys    Fields
	Text    Text // the section, without the block and the steps under it
	Steps   []*Step
}

var (
	// Only blocks matter here, so there are no inline parsers.
	blockParser = parser.NewParser(parser.WithBlockParsers(shallowParsers()...))
	stepInfo    = lazy.Regexp(`(?i)^(ya?ml\s+)?step$`)
	yamlInfo    = lazy.Regexp(`(?i)^(ya?ml|steps|ya?ml\W+steps?)?$`)
	stepKey     = lazy.Regexp(`^(id|run|value|uses|skill|ask|stop|fail|for|when|until|context|agent|output):`)
	fenceLine   = lazy.Regexp("^ {0,3}(```+|~~~+)[ \t]*(\n|$)")
)

// maxNesting bounds lists and quotes within one another, as every line costs time for each that is open.
const maxNesting = 16

// A shallowParser opens no block deeper than maxNesting; the line is then text.
type shallowParser struct{ parser.BlockParser }

func (p shallowParser) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	if depth > maxNesting && parent.Kind() != ast.KindList { // a list must get its items
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, context)
}

func shallowParsers() []util.PrioritizedValue {
	parsers := parser.DefaultBlockParsers()
	for i, p := range parsers {
		if block := p.Value.(parser.BlockParser); slices.Contains(block.Trigger(), '>') || slices.Contains(block.Trigger(), '+') {
			parsers[i].Value = shallowParser{block}
		}
	}
	return parsers
}

// A section is a heading and what follows it, up to the next heading of any level.
type section struct {
	level            int // 0 before the first heading
	heading          Text
	start, textStart int
	block            *ast.FencedCodeBlock
}

// An outline is a parsed Markdown body.
type outline struct {
	body     Text
	source   []byte
	root     ast.Node
	problems Reporter
}

func parseOutline(body Text, problems Reporter) outline {
	source := []byte(body.Value)
	return outline{body, source, blockParser.Parse(text.NewReader(source)), problems}
}

// FirstParagraph stands in for a missing description.
func FirstParagraph(body Text) string {
	o := parseOutline(body, nil)
	for node := o.root.FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() == ast.KindParagraph {
			var words []string
			for i := range node.Lines().Len() {
				line := node.Lines().At(i)
				words = append(words, strings.Fields(o.body.Value[line.Start:line.Stop])...)
			}
			return strings.Join(words, " ")
		}
	}
	return ""
}

// ReadSteps returns the tree of steps, and the text outside them. Most skills have
// none, and a list of them is far quicker if their Markdown is not parsed.
func ReadSteps(body Text, problems Reporter) (preamble Text, steps []*Step) {
	for line := range strings.Lines(body.Value) {
		if (strings.Contains(line, "```") || strings.Contains(line, "~~~")) && strings.Contains(strings.ToLower(line), "step") {
			return parseOutline(body, problems).steps()
		}
	}
	return body.Trim(), nil
}

func (o outline) steps() (preamble Text, steps []*Step) {
	type open struct {
		step  *Step
		level int
		text  []Text
	}
	stack := []*open{{step: &Step{}, level: -1}}
	closeTo := func(level int) {
		for len(stack) > 0 && stack[len(stack)-1].level >= level {
			top := stack[len(stack)-1]
			top.step.Text, stack = concat(top.text).Trim(), stack[:len(stack)-1]
		}
	}
	root, count, lines := stack[0].step, 0, 0
	sections := append(o.sections(), section{start: len(o.source)})
	for i, s := range sections[:len(sections)-1] {
		closeTo(s.level)
		parent, end := stack[len(stack)-1], sections[i+1].start
		if s.block == nil {
			parent.text = append(parent.text, o.body.Slice(s.start, end))
			continue
		}
		count++
		lines += s.block.Lines().Len()
		if count > MaxSteps {
			o.problems.Errorf(s.heading, "a skill may have at most 1,000 steps; move some into another skill and call it with `skill`")
			return s.heading.With(""), nil
		}
		if lines > maxKeyLines {
			o.problems.Errorf(s.heading, "the step blocks of a skill may have at most 50,000 lines together; move long scripts into files beside it")
			return s.heading.With(""), nil
		}
		keys, from, to := o.readBlock(s.block)
		step := &Step{Heading: s.heading, Keys: keys}
		parent.step.Steps = append(parent.step.Steps, step)
		stack = append(stack, &open{step, s.level, []Text{o.body.Slice(min(s.textStart, from), from), o.body.Slice(min(to, end), end)}})
	}
	closeTo(-1)
	return root.Text, root.Steps
}

func (o outline) sections() []section {
	sections := []section{{}}
	_ = ast.Walk(o.root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		last := &sections[len(sections)-1]
		switch node := node.(type) {
		case *ast.Heading:
			if entering && node.Parent() == o.root {
				sections = append(sections, o.section(node))
			}
		case *ast.FencedCodeBlock:
			if !entering {
				break
			}
			if node.Info == nil || !stepInfo().Match(node.Info.Segment.Value(o.source)) {
				o.warnIfUnmarked(node)
				break
			}
			switch info := o.body.From(node.Info.Segment.Start); {
			case node.Parent() != o.root:
				o.problems.Errorf(info, "a step block cannot be part of a list or a quote; start it at the left margin")
			case last.level == 0:
				o.problems.Errorf(info, "this step block has no heading; put one above it, such as `## Collect`")
			case last.block != nil:
				o.problems.Errorf(info, "%.80q already has a step block; give this one a heading of its own", last.heading.Value)
			default:
				last.block = node
			}
		}
		return ast.WalkContinue, nil
	})
	return sections
}

// warnIfUnmarked finds a step block that lacks its mark. It would pass for text, and its gate would never fire.
func (o outline) warnIfUnmarked(block *ast.FencedCodeBlock) {
	_, underHeading := block.PreviousSibling().(*ast.Heading)
	if !underHeading || block.Lines().Len() == 0 || block.Info != nil && !yamlInfo().Match(block.Info.Segment.Value(o.source)) {
		return
	}
	if first := block.Lines().At(0); stepKey().Match(first.Value(o.source)) {
		o.problems.Warnf(o.body.From(o.lineStart(o.lineStart(first.Start)-1)),
			"this block is only text; mark its fence `yaml step` to make it a step, or put a sentence above it if it is an example")
	}
}

func (o outline) section(h *ast.Heading) section {
	s := section{level: h.Level, start: o.lineStart(h.Pos())}
	from, to := s.start, s.start
	if n := h.Lines().Len(); n > 0 {
		from, to = h.Lines().At(0).Start, h.Lines().At(n-1).Stop
		s.start = o.lineStart(from)
	}
	s.heading, s.textStart = o.body.Slice(from, to).Trim(), o.lineEnd(max(from, to-1))
	if underlined := to > from && !strings.Contains(o.body.Value[s.start:from], "#"); underlined {
		s.textStart = o.lineEnd(s.textStart)
	}
	return s
}

// readBlock returns a step block's keys and its extent, fences included.
func (o outline) readBlock(block *ast.FencedCodeBlock) (keys Fields, from, to int) {
	info := block.Info.Segment.Start
	from, to = o.lineStart(info), o.lineEnd(info)
	content := to
	if n := block.Lines().Len(); n > 0 {
		to = block.Lines().At(n - 1).Stop
	}
	closing := fenceLine().FindString(o.body.Value[to:])
	if closing == "" {
		o.problems.Errorf(o.body.From(from), "this step block is never closed; end it with a line of ```")
		return nil, from, to
	}
	keys, _ = splitBlock(o.body.Slice(content, to), func(line Text) (Field, bool) {
		f, ok := cutKey(line)
		if !ok && !strings.ContainsAny(line.Trim().Value[:1], "-)]}") {
			o.problems.Errorf(line.Trim(), "expected `key: value`; indent a line that goes on with the key above it, and put prose after the block")
		}
		return f, ok
	})
	return keys, from, to + len(closing)
}

func (o outline) lineStart(at int) int {
	return strings.LastIndexByte(o.body.Value[:max(at, 0)], '\n') + 1
}

func (o outline) lineEnd(at int) int {
	if i := strings.IndexByte(o.body.Value[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(o.source)
}
