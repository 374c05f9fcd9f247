package webpage

import (
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"skillrun/internal/text/term"
)

// markdown renders what a model wrote. It knows no HTML, so a tag is shown as the text that it is.
func markdown(written string) template.HTML {
	var b strings.Builder
	_ = converter().Convert([]byte(term.Clean(written)), &b) // a Builder cannot fail
	return template.HTML(b.String())
}

var converter = sync.OnceValue(func() goldmark.Markdown {
	isHTML := func(p util.PrioritizedValue) bool {
		return p.Value == parser.NewHTMLBlockParser() || p.Value == parser.NewRawHTMLParser()
	}
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(slices.DeleteFunc(parser.DefaultBlockParsers(), isHTML)...),
			parser.WithInlineParsers(slices.DeleteFunc(parser.DefaultInlineParsers(), isHTML)...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		)),
		goldmark.WithExtensions(extension.Strikethrough, extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(links{}, 0))),
	)
})

// links renders an image as a link, and a link that does not lead to the web or to mail as plain text.
type links struct{}

func (links) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	registry.Register(ast.KindLink, renderLink)
	registry.Register(ast.KindImage, renderLink)
	registry.Register(ast.KindAutoLink, renderLink)
}

func renderLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	var scheme string
	var written []byte
	switch n := node.(type) {
	case *ast.Link:
		written = n.Destination
	case *ast.Image:
		written = n.Destination
	case *ast.AutoLink:
		if written = n.URL(source); n.AutoLinkType == ast.AutoLinkEmail {
			scheme = "mailto:"
		}
	}
	address := scheme + string(util.URLEscape(written, true))
	u, err := url.Parse(address)
	switch safe := err == nil && slices.Contains([]string{"http", "https", "mailto"}, u.Scheme); {
	case safe && entering:
		fmt.Fprintf(w, `<a href="%s" title="%[1]s">`, template.HTMLEscapeString(address))
	case safe:
		fmt.Fprint(w, "</a>")
	}
	if entering && !node.HasChildren() {
		html.DefaultWriter.Write(w, written)
	}
	return ast.WalkContinue, nil
}
