package syntax

import (
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"

	"skillrun/internal/text/lazy"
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
	stepInfo  = lazy.Regexp(`(?i)^(ya?ml\s+)?step$`)
	yamlInfo  = lazy.Regexp(`(?i)^(ya?ml|steps|ya?ml\W+steps?)?$`)
	stepKey   = lazy.Regexp(`^(id|run|value|uses|skill|ask|stop|fail|for|when|until|context|agent|output):`)
	stepFence = lazy.Regexp("(?i)^ {0,3}(```+|~~~+)\\s*(ya?ml\\s+)?step\\s*$")
	nextBlock = lazy.Regexp("(?im)^(```+|~~~+)[ \t]*(ya?ml[ \t]+)?step[ \t]*$") // whose end would pass for that of the block before
	fenceLine = lazy.Regexp("^ {0,3}(```+|~~~+)[ \t]*(\n|$)")
)

// ReadSteps returns the tree of steps, and the text outside them.
func ReadSteps(body Text, problems *Problems) (preamble Text, steps []*Step) {
	if !mayHaveSteps(body) {
		return body.Trim(), nil
	}
	if refuseColoredFence(body, stepFence(), problems) {
		return body.With(""), nil
	}
	o := outline{body: body, source: []byte(body.Value), problems: problems}
	o.findSections()
	if !o.withinLimits() {
		return body.With(""), nil
	}
	return o.readUnder(-1, nil)
}

// mayHaveSteps spares most skills the parsing of their Markdown, which makes a list of them far quicker.
func mayHaveSteps(body Text) bool {
	for line := range strings.Lines(body.Value) {
		if (strings.Contains(line, "```") || strings.Contains(line, "~~~")) && strings.Contains(strings.ToLower(line), "step") {
			return true
		}
	}
	return false
}

// refuseColoredFence is refuseColors for the first line that would be the given fence without them.
func refuseColoredFence(t Text, fence *regexp.Regexp, problems *Problems) bool {
	at := 0
	for line := range strings.Lines(t.Value) {
		if strings.Contains(line, "\x1b[") && fence.MatchString(ansi.Strip(line)) {
			return refuseColors(t.From(at), problems)
		}
		at += len(line)
	}
	return false
}

// An outline is a Markdown body, divided at its headings.
type outline struct {
	body     Text
	source   []byte
	sections []section // that have not been read yet
	problems *Problems
}

// A section is a heading and what follows it, up to the next heading of any level.
type section struct {
	level                 int // 0 before the first heading
	heading               Text
	start, textStart, end int
	block                 *ast.FencedCodeBlock
}

// readUnder takes the next sections that are deeper than a level. It returns their
// steps, and the text that it is given with that of the other sections added.
func (o *outline) readUnder(level int, text []Text) (Text, []*Step) {
	var steps []*Step
	for len(o.sections) > 0 && o.sections[0].level > level {
		s := o.sections[0]
		o.sections = o.sections[1:]
		if s.block == nil {
			text = append(text, o.body.Slice(s.start, s.end))
			continue
		}
		keys, from, to := o.readBlock(s.block)
		aroundBlock := []Text{o.body.Slice(min(s.textStart, from), from), o.body.Slice(min(to, s.end), s.end)}
		step := &Step{Heading: s.heading, Keys: keys}
		step.Text, step.Steps = o.readUnder(s.level, aroundBlock)
		steps = append(steps, step)
	}
	return Concat(text...).Trim(), steps
}

func (o *outline) withinLimits() bool {
	steps, lines := 0, 0
	for _, s := range o.sections {
		if s.block == nil {
			continue
		}
		steps, lines = steps+1, lines+s.block.Lines().Len()
		if steps > MaxSteps {
			o.problems.Errorf(s.heading, "a skill may have at most 1,000 steps; move some into another skill and call it with `skill`")
			return false
		}
		if lines > maxKeyLines {
			o.problems.Errorf(s.heading, "the step blocks of a skill may have at most 50,000 lines together; move long scripts into files beside it")
			return false
		}
	}
	return true
}

func (o *outline) findSections() {
	root := parseBlocks(o.source)
	o.sections = []section{{end: len(o.source)}}
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		last := &o.sections[len(o.sections)-1]
		if heading, ok := node.(*ast.Heading); ok && entering && node.Parent() == root {
			next := o.section(heading)
			last.end = next.start
			o.sections = append(o.sections, next)
		} else if block, ok := node.(*ast.FencedCodeBlock); ok && entering {
			o.addBlock(last, block)
		}
		return ast.WalkContinue, nil
	})
}

// addBlock gives a section its step block, if this is one.
func (o *outline) addBlock(s *section, block *ast.FencedCodeBlock) {
	if block.Info == nil || !stepInfo().Match(block.Info.Segment.Value(o.source)) {
		o.warnIfUnmarked(block)
		return
	}
	switch info := o.body.From(block.Info.Segment.Start); {
	case block.Parent().Kind() != ast.KindDocument:
		o.problems.Errorf(info, "a step block cannot be part of a list or a quote; start it at the left margin")
	case s.level == 0:
		o.problems.Errorf(info, "this step block has no heading; put one above it, such as `## Collect`")
	case s.block != nil:
		o.problems.Errorf(info, "%.80q already has a step block; give this one a heading of its own", s.heading.Value)
	default:
		s.block = block
	}
}

// warnIfUnmarked finds a step block that lacks its mark. It would pass for text, and its gate would never fire.
func (o *outline) warnIfUnmarked(block *ast.FencedCodeBlock) {
	_, underHeading := block.PreviousSibling().(*ast.Heading)
	if !underHeading || block.Lines().Len() == 0 || block.Info != nil && !yamlInfo().Match(block.Info.Segment.Value(o.source)) {
		return
	}
	if first := block.Lines().At(0); stepKey().Match(first.Value(o.source)) {
		o.problems.Warnf(o.body.From(o.lineStart(o.lineStart(first.Start)-1)),
			"this block is only text; mark its fence `yaml step` to make it a step, or put a sentence above it if it is an example")
	}
}

func (o *outline) section(h *ast.Heading) section {
	s := section{level: h.Level, start: o.lineStart(h.Pos()), end: len(o.source)}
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
func (o *outline) readBlock(block *ast.FencedCodeBlock) (keys Fields, from, to int) {
	info := block.Info.Segment.Start
	from, to = o.lineStart(info), o.lineEnd(info)
	content := to
	if n := block.Lines().Len(); n > 0 {
		to = block.Lines().At(n - 1).Stop
	}
	if refuseColoredFence(o.body.Slice(content, to), fenceLine(), o.problems) { // which was to close the block
		return nil, from, to
	}
	closing := fenceLine().FindString(o.body.Value[to:])
	if closing == "" || nextBlock().MatchString(o.body.Value[content:to]) {
		o.problems.Errorf(o.body.From(from), "this step block is never closed; end it with a line of ```")
		return nil, from, to
	}
	keys, _ = splitBlock(o.body.Slice(content, to), func(line Text) (Field, bool) {
		f, ok := cutKey(line)
		if !ok && !refuseColors(line, o.problems) && !strings.ContainsAny(line.Trim().Value[:1], "-)]}") {
			o.problems.Errorf(line.Trim(), "expected `key: value`; indent a line that goes on with the key above it, and put prose after the block")
		}
		return f, ok
	})
	return keys, from, to + len(closing)
}

func (o *outline) lineStart(at int) int {
	return strings.LastIndexByte(o.body.Value[:max(at, 0)], '\n') + 1
}

func (o *outline) lineEnd(at int) int {
	if i := strings.IndexByte(o.body.Value[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(o.source)
}
