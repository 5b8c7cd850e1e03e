package chunk

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

const samplesPath = "testdata/languages.txtar"

// samples returns the archive, in which each source is followed by its outline.
func samples(tb testing.TB) *txtar.Archive {
	return txtar.Parse([]byte(servetest.Read(tb, samplesPath)))
}

func outlineOf(l *Language, text string) string {
	var out strings.Builder
	for _, c := range l.Split(text) {
		if c.Kind != Loose {
			fmt.Fprintf(&out, "%s%d-%d %s %s\n", strings.Repeat("  ", c.Depth), c.Start, c.End, c.Kind, c.Title())
		}
	}
	return out.String()
}

func TestCatalogueOfOutlines(t *testing.T) {
	archive, languages, tested := samples(t), All(), map[*Language]bool{}
	for i := 0; i < len(archive.Files); i += 2 {
		l := languages.Of(archive.Files[i].Name)
		archive.Files[i+1].Data, tested[l] = []byte(outlineOf(l, string(archive.Files[i].Data))), true
	}
	servetest.Equal(t, len(tested), len(languages))
	servetest.Golden(t, samplesPath, string(txtar.Format(archive)))
}

func TestTheOutlinerAgreesWithTreeSitter(t *testing.T) {
	files := samples(t).Files
	for i := 0; i < len(files); i += 2 {
		if l := All().Of(files[i].Name); l.parse != nil && !l.Prose && l.Name != "go" {
			l.parse = nil
			t.Run(files[i].Name, func(t *testing.T) {
				servetest.Equal(t, outlineOf(l, string(files[i].Data)), string(files[i+1].Data))
			})
		}
	}
}

func TestKotlinThatEndsInAnAnnotation(t *testing.T) {
	for _, ending := range []string{"@Inject", "@Named(", "val a = 1\n@Named(1"} {
		checkCovers(t.Fatalf, All().Named("kotlin"), "class A\n"+ending)
	}
}

func TestDocstringsAreComments(t *testing.T) {
	c := All().Named("python").Split("# Above.\ndef f():\n    \"\"\"One.\n    Two.\"\"\"\n    return 1\n")[0]
	servetest.Equal(t, c.Doc, []string{"# Above.", `"""One.`, `Two."""`})
	servetest.Equal(t, c.Code, []string{"def f():", "return 1"})
}

func TestALongFunctionShowsThoseInside(t *testing.T) {
	text := "function factory() {\n  function inner() {\n  }\n" + strings.Repeat("  step();\n", longFunction) + "}\n"
	servetest.Equal(t, outlineOf(All().Named("js"), text), "1-84 function factory\n  2-3 function inner\n")
}

func TestDefinitionsOnOneLineStaySmall(t *testing.T) {
	text, size := strings.Repeat("function f(){};", 1000), 0
	for _, c := range All().Named("js").Split(text) {
		servetest.Equal(t, c.Depth, 0)
		size += len(c.Code[0])
	}
	servetest.Equal(t, size <= len(text)+1000*maxLabel, true)
}

// checkCovers fails unless the chunks lie within the text and hold each of its words.
func checkCovers(fatalf func(string, ...any), l *Language, text string) {
	lines, held := Lines(text), map[string]bool{}
	for _, c := range l.Split(text) {
		if c.Start < 1 || c.Start > c.Line || c.Line > c.End || c.End > len(lines) {
			fatalf("%s is at %d, %d, %d of %d lines", c.Name, c.Start, c.Line, c.End, len(lines))
		}
		for _, line := range append(c.Doc, c.Code...) {
			held[strings.TrimSpace(line)] = true
		}
	}
	for _, line := range lines {
		if strings.ContainsFunc(line, unicode.IsLetter) && !held[strings.TrimSpace(line)] {
			fatalf("no chunk has %q", line)
		}
	}
}

func TestDamagedSourceLosesNoLine(t *testing.T) {
	files, languages := samples(t).Files, All()
	servetest.Property(t, func(t *rapid.T) {
		file := files[2*rapid.IntRange(0, len(files)/2-1).Draw(t, "file")]
		text := string(file.Data)
		for range rapid.IntRange(0, 4).Draw(t, "edits") {
			from := rapid.IntRange(0, len(text)).Draw(t, "from")
			to := min(len(text), from+rapid.IntRange(0, 40).Draw(t, "length"))
			text = text[:from] + rapid.SampledFrom([]string{"", "{", "}", `"`, "/*", "\n", "'''", `\`}).Draw(t, "put") + text[to:]
		}
		checkCovers(t.Fatalf, languages.Of(file.Name), text)
	})
}

func FuzzSplit(f *testing.F) {
	files, languages := samples(f).Files, All()
	for i := 0; i < len(files); i += 2 {
		f.Add(files[i].Name, string(files[i].Data))
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		if l := languages.Of(name); l != nil {
			checkCovers(t.Fatalf, l, text)
		}
	})
}
