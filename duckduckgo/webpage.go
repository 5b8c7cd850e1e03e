package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/mcps/mcps/duckduckgo/internal/extract"
	"github.com/mcps/mcps/internal/web/dom"
	"github.com/mcps/mcps/internal/web/markdown"
)

const (
	// littleText is the most bytes of content in a page that may be waiting for its scripts.
	littleText = 300
	// A page is only a signpost to another if it has at most stubText bytes of content and forwards within stubDelay seconds.
	stubText, stubDelay = 1500, 30
	// muchLeftOut is the percentage of a page's text from which a note says that it was left out.
	muchLeftOut = 5
)

func (d download) convertHTML(ctx context.Context, source string, whole bool) (webDocument, error) {
	page, err := dom.Parse(ctx, source)
	if err != nil {
		return webDocument{}, err
	}
	if len(page.Base) > dom.MaxAddress {
		return webDocument{}, fmt.Errorf("the page's <base> address is too long: the limit is %d bytes", dom.MaxAddress)
	}
	base := d.address
	if declared, err := d.address.Parse(strings.TrimSpace(page.Base)); err == nil {
		base = declared
	}

	content := extract.Whole(page)
	if !whole {
		content, err = extract.Main(ctx, page)
		if err != nil {
			return webDocument{}, err
		}
	}
	doc := webDocument{title: page.Title}
	doc.text, err = markdown.Write(ctx, content.Root, base)
	if err != nil {
		return webDocument{}, err
	}

	target, delay := parseRefresh(cmp.Or(d.header.Get("Refresh"), page.Refresh), base)
	switch {
	case target == nil || withoutFragment(*target) == withoutFragment(*d.address):
	case content.Kept <= stubText && delay <= stubDelay:
		doc.forward = target.String()
	default:
		doc.notes.Addf("A browser would go on to %.200s.", target.Redacted())
	}
	doc.noteLeftOut(content)
	if needsScripts(page, content, doc.text, len(source)) {
		doc.notes.Addf("The page has little text and may need JavaScript, which fetch does not run; the cua server's browser can read it.")
		doc.addSummary(ctx, page.Schema.Summary, base)
	}
	return doc, nil
}

func (d *webDocument) noteLeftOut(content extract.Content) {
	percent := 100 * content.LeftOut / max(content.Kept+content.LeftOut, 1)
	switch {
	case content.LeftOutComments:
		d.notes.Addf("Comments or reviews and any menus were left out, %d%% of the page's text; whole_page=true keeps them.", max(percent, 1))
	case percent >= muchLeftOut:
		d.notes.Addf("%d%% of the page's text was left out as menus and the like; whole_page=true keeps it.", percent)
	}
}

// needsScripts is true of a page with scripts that has next to no text, or that is short and asks for them.
func needsScripts(page *dom.Page, content extract.Content, text string, size int) bool {
	const bytesPerByteOfText = 1000 // ordinary pages have up to a few hundred
	switch {
	case !page.Scripted || content.Kept > stubText:
		return false
	case content.Kept <= littleText, size > bytesPerByteOfText*content.Kept:
		return true
	}
	return strings.Contains(strings.ToLower(text), "enable javascript")
}

// addSummary adds what a page tells search engines of itself, if that is more than it shows.
func (d *webDocument) addSummary(ctx context.Context, summary string, base *url.URL) {
	page, err := dom.Parse(ctx, summary)
	if err != nil {
		return
	}
	text, err := markdown.Write(ctx, page.Body, base)
	if err == nil && len(text) > len(d.text) {
		d.text = strings.TrimSpace(d.text + "\n\n" + text)
		d.notes.Addf("The content ends with the page's description of itself.")
	}
}

// parseRefresh reads a value such as "0; url=/moved". The target is nil if it names none.
func parseRefresh(value string, base *url.URL) (target *url.URL, seconds float64) {
	value = strings.TrimSpace(value)
	rest := strings.TrimLeft(value, "0123456789.")
	seconds, _ = strconv.ParseFloat(value[:len(value)-len(rest)], 64) // no delay is none
	rest = strings.TrimLeft(rest, ";, \t\n")
	if key, address, ok := strings.Cut(rest, "="); ok && strings.EqualFold(strings.TrimSpace(key), "url") {
		rest = address
	}
	rest = strings.Trim(rest, "'\" \t\n")
	target, err := base.Parse(rest)
	if rest == "" || len(value) > dom.MaxAddress || err != nil {
		return nil, 0
	}
	return target, seconds
}

func withoutFragment(address url.URL) string {
	address.Fragment = ""
	return address.String()
}
