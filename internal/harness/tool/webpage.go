package tool

import (
	"fmt"
	"mime"
	"net/url"
	"slices"
	"strings"

	"skillrun/internal/text/plaintext"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/charmap"
)

// pageText returns what a model can read of a body.
func pageText(body []byte, contentType string, address *url.URL) (string, error) {
	kind, parameters, _ := mime.ParseMediaType(contentType) // a type that makes no sense is no HTML
	isHTML := kind == "text/html" || kind == "application/xhtml+xml"
	// For a page that declares nothing, the library guesses this very value.
	if encoding, name, _ := charset.DetermineEncoding(body, contentType); (isHTML || parameters["charset"] != "") && name != "utf-8" && encoding != charmap.Windows1252 {
		var err error
		if body, err = encoding.NewDecoder().Bytes(body); err != nil {
			return "", err
		}
	}
	if isBinary(body) || kind == "application/pdf" {
		return "", fmt.Errorf("it is %s, and only text can be fetched", kind)
	}
	if !isHTML {
		return string(body), nil
	}
	page, err := html.Parse(strings.NewReader(plaintext.Escape(string(body))))
	if err != nil {
		return "", err
	}
	limitExpansion(page, 0)
	text, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithNewlineBehavior(table.NewlineBehaviorPreserve)),
	)).ConvertNode(page, converter.WithDomain(address.String()))
	return string(text), err
}

// limitExpansion removes what would make the text many times the size of its page: deep indentation, a wide row that all others
// would be padded to, and images in attributes.
func limitExpansion(node *html.Node, indented int) {
	const maxDepth, maxColumns = 8, 64
	switch node.DataAtom {
	case atom.Blockquote, atom.Ul, atom.Ol, atom.Table:
		indented++
		if indented > maxDepth {
			node.Data, node.DataAtom = "div", atom.Div
		}
	case atom.Tr:
		if len(slices.Collect(node.ChildNodes())) > maxColumns {
			for above := range node.Ancestors() {
				if above.DataAtom == atom.Table {
					above.Data, above.DataAtom = "div", atom.Div
				}
			}
		}
	}
	node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool {
		return a.Key == "colspan" || a.Key == "rowspan" || strings.HasPrefix(a.Val, "data:")
	})
	for child := range node.ChildNodes() {
		limitExpansion(child, indented)
	}
}
