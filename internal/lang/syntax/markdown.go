package syntax

import (
	"slices"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"skillrun/internal/text/plaintext"
)

// FirstParagraph stands in for a missing description.
func FirstParagraph(body Text) string {
	source := []byte(body.Value)
	for node := parseBlocks(source).FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() == ast.KindParagraph {
			return plaintext.Squeeze(string(node.Lines().Value(source)))
		}
	}
	return ""
}

func parseBlocks(source []byte) ast.Node { return blockParser.Parse(text.NewReader(source)) }

// Only blocks matter here, so there are no inline parsers.
var blockParser = newBlockParser()

func newBlockParser() parser.Parser {
	parsers := parser.DefaultBlockParsers()
	for i, p := range parsers {
		block := p.Value.(parser.BlockParser)
		if nests := slices.Contains(block.Trigger(), '>') || slices.Contains(block.Trigger(), '+'); nests { // quotes and lists
			parsers[i].Value = shallowParser{block}
		}
	}
	return parser.NewParser(parser.WithBlockParsers(parsers...))
}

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
