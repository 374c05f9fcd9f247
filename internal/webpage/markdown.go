package webpage

import (
	"html/template"
	"net/url"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"skillrun/internal/term"
)

// markdown renders what a model wrote. It knows no HTML, so a tag is shown as the text that it is.
type markdown struct{ goldmark.Markdown }

func newMarkdown() markdown {
	isHTML := func(p util.PrioritizedValue) bool {
		return p.Value == parser.NewHTMLBlockParser() || p.Value == parser.NewRawHTMLParser()
	}
	return markdown{goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(slices.DeleteFunc(parser.DefaultBlockParsers(), isHTML)...),
			parser.WithInlineParsers(slices.DeleteFunc(parser.DefaultInlineParsers(), isHTML)...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		)),
		goldmark.WithExtensions(extension.Strikethrough, extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
	)}
}

func (m markdown) render(written string) template.HTML {
	source := []byte(term.Clean(written))
	document := m.Parser().Parse(text.NewReader(source))
	disarm(document, source)
	var b strings.Builder
	_ = m.Renderer().Render(&b, source, document) // a Builder cannot fail
	return template.HTML(b.String())
}

// disarm makes a link of each image, and plain text of each link that does not lead to the web or to mail.
func disarm(parent ast.Node, source []byte) {
	for node := parent.FirstChild(); node != nil; {
		next := node.NextSibling()
		disarm(node, source)
		switch n := node.(type) {
		case *ast.Image:
			relink(n, n.Destination)
		case *ast.Link:
			relink(n, n.Destination)
		case *ast.AutoLink:
			if n.AutoLinkType == ast.AutoLinkURL && !isSafe(n.URL(source)) {
				parent.ReplaceChild(parent, n, ast.NewString(n.Label(source)))
			}
		}
		node = next
	}
}

func relink(old ast.Node, destination []byte) {
	parent := old.Parent()
	if !old.HasChildren() {
		old.AppendChild(old, ast.NewString(destination))
	}
	place := func(child ast.Node) { parent.InsertBefore(parent, old, child) }
	if isSafe(destination) {
		link := ast.NewLink()
		link.Destination, link.Title = destination, destination
		place(link)
		place = func(child ast.Node) { link.AppendChild(link, child) }
	}
	for old.HasChildren() {
		child := old.FirstChild()
		old.RemoveChild(old, child)
		place(child)
	}
	parent.RemoveChild(parent, old)
}

func isSafe(destination []byte) bool {
	u, err := url.Parse(string(destination))
	return err == nil && slices.Contains([]string{"http", "https", "mailto"}, u.Scheme)
}
