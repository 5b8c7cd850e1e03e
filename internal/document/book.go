package document

import (
	"context"
	"errors"
	"io"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mcps/mcps/internal/text/bom"
	"github.com/mcps/mcps/internal/web/dom"
	"github.com/mcps/mcps/internal/web/markdown"
)

// readBook reads an EPUB file, whose chapters are web pages.
func readBook(ctx context.Context, a *archive, out *output) error {
	out.Kind = Book
	roots, err := a.all(ctx, "META-INF/container.xml", "rootfile")
	if err != nil || len(roots) == 0 {
		return errors.Join(errors.New("it has no list of chapters"), err)
	}
	contents := roots[0].attr("full-path")
	listed, err := a.all(ctx, contents, "title", "creator", "item", "itemref")
	if err != nil {
		return err
	}
	files := map[string]string{}
	var chapters []string
	for _, e := range listed {
		switch e.name {
		case "title":
			out.block("# " + e.content())
		case "creator":
			out.block("By " + e.content())
		case "item":
			files[e.attr("id")] = partName(path.Dir(contents), e.attr("href"))
		default:
			chapters = append(chapters, files[e.attr("idref")])
		}
	}
	if err := errors.Join(a.checkSize(chapters...), checkUnlocked(ctx, a, chapters)); err != nil {
		return err
	}
	for i, chapter := range chapters {
		out.mark("Section %d", i+1)
		if err := writeChapter(ctx, a, chapter, out); err != nil {
			return err
		}
	}
	return nil
}

// checkUnlocked refuses a book with encrypted chapters. Many others encrypt only their fonts.
func checkUnlocked(ctx context.Context, a *archive, chapters []string) error {
	const list = "META-INF/encryption.xml"
	if !a.has(list) {
		return nil
	}
	sorted := slices.Sorted(slices.Values(chapters))
	return a.each(ctx, list, func(e *element) error {
		if _, found := slices.BinarySearch(sorted, partName("", e.attr("URI"))); found {
			return ErrEncrypted
		}
		return nil
	}, "CipherReference")
}

// emptyElement finds those that XHTML may close at once, but that HTML would leave open around all the rest.
var emptyElement = regexp.MustCompile(`<(title|script|style|a|span|div|p|iframe|textarea)(\s[^<>]*)?/>`)

func writeChapter(ctx context.Context, a *archive, name string, out *output) error {
	if !a.has(name) {
		out.omit("sections that are not in the file")
		return nil
	}
	content, err := a.open(name)
	if err != nil {
		return err
	}
	defer content.Close()
	source, err := io.ReadAll(bom.NewReader(content))
	if err != nil {
		return err
	}
	return out.html(ctx, emptyElement.ReplaceAllString(string(source), "<$1$2></$1>"))
}

func (o *output) html(ctx context.Context, source string) error {
	page, err := dom.Parse(ctx, source)
	if err != nil {
		return err
	}
	for range strings.Count(strings.ToLower(source), "<img") {
		o.omit("pictures")
	}
	for n := range page.Body.Descendants() {
		n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool {
			// An address inside the file leads nowhere that a reader could follow. And while classes
			// set spans apart on a web page, a word processor divides them in the middle of words.
			return (a.Key == "href" || a.Key == "src") && !strings.Contains(a.Val, ":") || n.DataAtom == atom.Span && a.Key == "class"
		})
	}
	text, err := markdown.Write(ctx, page.Body, &url.URL{})
	o.block(text)
	return err
}
