package main

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func convertPage(t *testing.T, source string, whole bool) (webDocument, error) {
	return download{address: &url.URL{Scheme: "https", Host: "example.org", Path: "/"}}.convertHTML(t.Context(), source, whole)
}

// prose returns paragraphs that each differ, as those of a real article do.
func prose(from, to int) (source, text string) {
	for i := from; i < to; i++ {
		sentence := fmt.Sprintf("Paragraph %d says at some length, and in ordinary words, what ducks eat and where they find it.", i)
		source += "<p>" + sentence + "</p>"
		text += sentence + "\n\n"
	}
	return source, text
}

// checkPages converts each NAME.html of an archive, after wrap has completed it, and compares it with NAME.md.
func checkPages(t *testing.T, path string, wrap func(source, want string) (string, string)) {
	archive, err := txtar.ParseFile(path)
	servetest.Must(t, err)
	for i := 0; i < len(archive.Files); i += 2 {
		t.Run(archive.Files[i].Name, func(t *testing.T) {
			source, want := wrap(string(archive.Files[i].Data), strings.TrimSpace(string(archive.Files[i+1].Data)))
			doc, err := convertPage(t, source, false)
			servetest.Must(t, err)
			if doc.text != want {
				t.Errorf("got:\n%s\nwant:\n%s", doc.text, want)
			}
		})
	}
}

func TestMeaningSurvivesInAnArticle(t *testing.T) {
	before, beforeText := prose(0, 20)
	after, afterText := prose(20, 21)
	checkPages(t, "testdata/pages/meaning.txtar", func(source, want string) (string, string) {
		source = "<nav><a href=/>Home</a></nav><main><article>" + before + source + after + "</article></main>"
		return source, beforeText + want + "\n\n" + strings.TrimSpace(afterText)
	})
}

func TestEachKindOfPage(t *testing.T) {
	const top = `<header><a href=/>Pond</a><nav><a href=/shop>Shop</a> <a href=/forum>Forum</a></nav></header>`
	const bottom = `<div class=cookie-bar>We use cookies to measure how this site is used, and to show you things to buy.</div>
		<footer>Pond Ltd is registered in England and Wales, and has its office at 1 Mill Lane.</footer>`
	checkPages(t, "testdata/pages/kinds.txtar", func(source, want string) (string, string) { return top + source + bottom, want })
}

func TestTheLeadStaysWithATextThatIsApartFromIt(t *testing.T) {
	lead, leadText := prose(0, 1)
	body, bodyText := prose(1, 30)
	doc, err := convertPage(t, "<div><h1>Ducks</h1><p>Updated today</p>"+lead+"</div><div>Print</div><div>"+body+"</div>", false)
	servetest.Must(t, err)
	servetest.Equal(t, doc.text, strings.TrimSpace("# Ducks\n\n"+leadText+bodyText))
}

func TestTheWholePageKeepsEveryWord(t *testing.T) {
	tags := strings.Fields("p div ul ol li b i a blockquote h2 table tr td pre code sup span nav aside br font dl dt dd caption button")
	servetest.Property(t, func(rt *rapid.T) {
		var source strings.Builder
		count := rapid.IntRange(1, 40).Draw(rt, "words")
		for i := range count {
			form := rapid.SampledFrom([]string{"<%s>", "</%s>", "<%s class=menu href=/x rowspan=2>"}).Draw(rt, "form")
			fmt.Fprintf(&source, form, rapid.SampledFrom(tags).Draw(rt, "tag"))
			fmt.Fprintf(&source, " w%dw ", i)
		}
		doc, err := convertPage(t, source.String(), true)
		for i := range count {
			if err != nil || strings.Count(doc.text, fmt.Sprintf("w%dw", i)) != 1 {
				rt.Fatalf("word %d of %s (%v) in:\n%s", i, source.String(), err, doc.text)
			}
		}
	})
}

func FuzzConvertHTML(f *testing.F) {
	for _, path := range []string{"testdata/pages/meaning.txtar", "testdata/pages/kinds.txtar"} {
		archive, err := txtar.ParseFile(path)
		servetest.Must(f, err)
		for i := 0; i < len(archive.Files); i += 2 {
			f.Add(string(archive.Files[i].Data))
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, whole := range []bool{false, true} {
			// A table of 200 columns is the most that one short tag can add.
			if doc, _ := convertPage(t, source, whole); len(doc.text) > 200*len(source) {
				t.Errorf("%d bytes became %d", len(source), len(doc.text))
			}
		}
	})
}
