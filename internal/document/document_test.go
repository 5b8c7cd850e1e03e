package document

import (
	"archive/zip"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// shared compiles the PDF engine once for all the tests.
var shared = sync.OnceValue(func() *Reader { return NewReader("") })

func read(tb testing.TB, content string, pages Range) (Text, error) {
	return shared().Read(tb.Context(), strings.NewReader(content), int64(len(content)), pages)
}

func mustRead(tb testing.TB, content string) Text {
	tb.Helper()
	text, err := read(tb, content, Range{})
	servetest.Must(tb, err)
	return text
}

func sample(tb testing.TB, name string) string { return servetest.Read(tb, "testdata", name) }

// office makes a file whose main part is the given one.
func office(tb testing.TB, main string, parts map[string]string) string {
	tb.Helper()
	var file strings.Builder
	archive := zip.NewWriter(&file)
	parts["_rels/.rels"] = related("officeDocument", main)
	for name, content := range parts {
		part, err := archive.Create(name)
		servetest.Must(tb, err)
		_, err = io.WriteString(part, content)
		servetest.Must(tb, err)
	}
	servetest.Must(tb, archive.Close())
	return file.String()
}

// related makes a list of relations from pairs of a kind, which is also the id, and a target.
func related(pairs ...string) string {
	list := "<Relationships>"
	for i := 0; i < len(pairs); i += 2 {
		list += `<Relationship Id="` + pairs[i] + `" Type="x/` + pairs[i] + `" Target="` + pairs[i+1] + `"/>`
	}
	return list + "</Relationships>"
}

func wordFile(tb testing.TB, body, numbering string) string {
	return office(tb, "word/document.xml", map[string]string{
		"word/document.xml":            "<document><body>" + body + "</body></document>",
		"word/_rels/document.xml.rels": related("numbering", "numbering.xml", "footnotes", "/word/notes.xml"),
		"word/numbering.xml":           "<numbering>" + numbering + "</numbering>",
		"word/notes.xml":               `<footnotes><footnote id="0"><p/></footnote><footnote id="2"><p><t>Aside</t></p></footnote></footnotes>`,
	})
}

func workbookFile(tb testing.TB, rows, texts string) string {
	return office(tb, "xl/workbook.xml", map[string]string{
		"xl/workbook.xml":            `<workbook xmlns:r="x/relationships"><sheet name="S" r:id="worksheet"/></workbook>`,
		"xl/_rels/workbook.xml.rels": related("worksheet", "s.xml", "sharedStrings", "t.xml", "styles", "f.xml"),
		"xl/s.xml":                   "<worksheet>" + rows + "</worksheet>",
		"xl/t.xml":                   "<sst>" + texts + "</sst>",
		"xl/f.xml":                   `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
	})
}

func TestFilesSavedByLibreOffice(t *testing.T) {
	for name, kind := range map[string]Kind{"manual.docx": Word, "plan.pptx": Presentation, "sales.xlsx": Workbook} {
		text := mustRead(t, sample(t, name))
		servetest.Equal(t, text.Kind, kind)
		servetest.Equal(t, text.Markdown, sample(t, name+".md"))
	}
}

func TestAWorkbookThatWasNeverCalculated(t *testing.T) {
	text := mustRead(t, sample(t, "sales-openpyxl.xlsx"))
	servetest.Contains(t, text.Markdown, "| 2025-01-31 | 3.50 |", "| =SUM(C4:C5) |")
	servetest.Contains(t, strings.Join(text.Notes, " "), "saved without their results")
}

func TestFormatsShowAsInLibreOffice(t *testing.T) {
	shown, err := csv.NewReader(strings.NewReader(sample(t, "formats.csv"))).ReadAll()
	servetest.Must(t, err)
	// LibreOffice gives up on a large fraction, rounds 100.5% down, and drops a sign in a section without a condition.
	better := map[string]string{"#FMT": "5551234567", "0% 100%": "101%", `[>=1000]0.0,"k";0 1235`: "-1235"}
	rows := strings.Split(mustRead(t, sample(t, "formats.xlsx")).Markdown, "\n")[3:]
	for i, row := range shown {
		cells := strings.Split(rows[i], "|")[2:]
		for j, want := range row {
			want = strings.Join(strings.Fields(want), " ")
			shown, _, _ := strings.Cut(cells[j], "(stored")
			got := strings.Join(strings.Fields(shown), " ")
			if got != want && got != better[want] && got != better[row[0]+" "+want] || got == "" {
				t.Errorf("%s gave %q, want %q", row[0], got, want)
			}
		}
	}
}

func TestCellsAsOtherProgramsStoreThem(t *testing.T) {
	text := mustRead(t, workbookFile(t,
		`<row><c t="inlineStr"><is><r><t>a</t></r><r><t>_x0042__x005F_x0041_</t></r></is></c><c t="s"><v>0</v></c><c s="1"><v>45688</v></c></row>
		<row><c t="d" s="1"><v>2025-01-31T00:00:00Z</v></c><c><v>0.30000000000000004</v></c><c r="XFD2" t="s"><v>9</v></c></row>`,
		`<si><t>東京</t><rPh><t>トウキョウ</t></rPh></si>`))
	servetest.Contains(t, text.Markdown,
		"| | A | B | C | XFD |", "| 1 | aB_x0041_ | 東京 | 2025-01-31 | |", "| 2 | 2025-01-31 | 0.3 | | #MISSING |")
}

func TestWordNumbersChangesNotesAndTextBoxes(t *testing.T) {
	item := func(list, depth, text string) string {
		return `<p><pPr><numPr><ilvl val="` + depth + `"/><numId val="` + list + `"/></numPr></pPr><t>` + text + `</t></p>`
	}
	const box = `<txbxContent><p><t>Boxed</t></p></txbxContent>`
	text := mustRead(t, wordFile(t,
		item("1", "0", "A")+item("1", "1", "B")+item("1", "1", "C")+item("1", "0", "D")+item("1", "1", "E")+item("2", "0", "F")+
			`<p><t>Pay </t><del><delText>5</delText></del><ins><t>7</t></ins><instrText>PAGE</instrText><footnoteReference id="2"/></p>
			<p><AlternateContent><Choice><drawing>`+box+`</drawing></Choice><Fallback><pict>`+box+`</pict></Fallback></AlternateContent></p>`,
		`<abstractNum abstractNumId="0">
			<lvl ilvl="0"><start val="4"/><numFmt val="upperRoman"/><lvlText val="%1."/></lvl>
			<lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl>
		</abstractNum>
		<num numId="1"><abstractNumId val="0"/></num>
		<num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num>`))
	servetest.Equal(t, text.Markdown,
		"IV. A\n  IV(a) B\n  IV(b) C\nV. D\n  V(a) E\nI. F\n\nPay 7[^footnote2]\n\nBoxed\n\n[^footnote2]: Aside\n")
	servetest.Equal(t, text.Notes, []string{"Tracked changes are shown as if they had been accepted."})
}

func TestRefusalsAreNamed(t *testing.T) {
	word := sample(t, "manual.docx")
	manyParts := map[string]string{}
	for i := range 150 {
		manyParts[strings.Repeat("x", 60_000+i)+"/"] = ""
	}
	for name, c := range map[string]struct {
		content string
		want    error
	}{
		"text":            {"about %PDF-1.7", ErrUnknown},
		"other JSON":      {`{"cells": []}`, ErrUnknown},
		"binary workbook": {office(t, "xl/workbook.bin", map[string]string{}), ErrUnsupported},
		"locked workbook": {sample(t, "locked.xlsx"), ErrEncrypted},
		"cut short":       {word[:len(word)/2], ErrDamaged},
		"broken XML":      {wordFile(t, "<p>", ""), ErrDamaged},
		"broken notebook": {`{"cells": [{"cell_type": `, ErrDamaged},
		"bomb":            {wordFile(t, strings.Repeat("<p/>", 2<<20), ""), ErrTooLarge},
		"long listing":    {office(t, "a", manyParts), ErrTooLarge},
		"deep":            {wordFile(t, strings.Repeat("<p>", 1000), ""), ErrTooLarge},
		"one text, often": {
			workbookFile(t, strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 2000), "<si><t>"+strings.Repeat("x", 30_000)+"</t></si>"),
			ErrTooLarge,
		},
	} {
		if _, err := read(t, c.content, Range{}); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestAReaderTouchesNothingUntilItReadsAPDF(t *testing.T) {
	cache := filepath.Join(t.TempDir(), "cache")
	word := sample(t, "manual.docx")
	_, err := NewReader(cache).Read(t.Context(), strings.NewReader(word), int64(len(word)), Range{})
	servetest.Must(t, err)
	_, err = os.Stat(cache)
	servetest.Equal(t, errors.Is(err, os.ErrNotExist), true)
}

func FuzzOfficeXML(f *testing.F) {
	f.Add(`<tbl><tr><tc><tcPr><gridSpan val="2"/></tcPr><p><t>a</t></p></tc></tr></tbl><row r="3"><c r="B3" s="1"><v>1</v></c></row>`)
	f.Fuzz(func(t *testing.T, xml string) {
		for _, file := range []string{wordFile(t, xml, xml), workbookFile(t, xml, xml)} {
			if _, err := read(t, file, Range{}); err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrTooLarge) {
				t.Error(err)
			}
		}
	})
}
