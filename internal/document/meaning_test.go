package document

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func run(text, settings string) string {
	return "<r><rPr>" + settings + "</rPr><t>" + text + "</t></r>"
}

func field(code, data, result string) string {
	if result != "" {
		result = `<r><fldChar fldCharType="separate"/></r>` + result
	}
	return `<r><fldChar fldCharType="begin"><ffData>` + data + `</ffData></fldChar></r><r><instrText>` + code + `</instrText></r>` +
		result + `<r><fldChar fldCharType="end"/></r>`
}

func TestWordShowsWhatAPersonSees(t *testing.T) {
	const up, down = `<vertAlign val="superscript"/>`, `<vertAlign val="subscript"/>`
	for want, paragraph := range map[string]string{
		"≥ 5 µm ✓": `<r><sym font="Symbol" char="F0B3"/><t> 5 </t></r>` + run("m", `<rFonts ascii="Symbol"/>`) +
			`<r><t>m </t><sym font="Wingdings" char="F0FC"/></r>`,
		"10⁻¹² CO₂ 2nd x^{n}": run("10", "") + run("-1", up) + run("2", up) + run(" CO", "") + run("2", down) +
			run(" 2", "") + run("nd", up) + run(" x", "") + run("n", up),
		"is ~~not~~ due": run("is", `<strike val="0"/>`) + run(" no", "<strike/>") + run("t ", "<dstrike/>") + run("due", ""),
		"a[hidden: b]":   run("a", "") + run("b", "<vanish/>"),
		"❌": `<r><AlternateContent><Choice Requires="w16se"><other/></Choice>` +
			`<Fallback><t>❌</t></Fallback></AlternateContent></r>`,
		"☐☒": field("FORMCHECKBOX", `<checkBox><default val="1"/><checked val="0"/></checkBox>`, "") +
			field("FORMCHECKBOX", `<checkBox><checked/></checkBox>`, ""),
		"Blue": field("FORMDROPDOWN",
			`<ddList><result val="1"/><listEntry val="Red"/><listEntry val="Blue"/></ddList>`, ""),
		"[map](http://a.example#b).": field(`HYPERLINK "http://a.example" \l "b"`, "", run("map", "")) + run(".", ""),
		"[not filled in: Your name]": `<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>` + run("Your name", "") + `</sdtContent></sdt>`,
		"$(a+b)/2 √(x^{3})$": `<oMath><f><num><t>a+b</t></num><den><t>2</t></den></f>` +
			`<rad><deg/><e><sSup><e><t>x</t></e><sup><t>3</t></sup></sSup></e></rad></oMath>`,
	} {
		text := mustRead(t, wordFile(t, "<p>"+paragraph+"</p>", ""))
		servetest.Equal(t, text.Markdown+text.Notes.String(), want+"\n\n[^footnote2]: Aside\n")
	}
}

func TestWhatIsNotUnderstoodIsCounted(t *testing.T) {
	text := mustRead(t, office(t, "word/d.xml", map[string]string{
		"word/d.xml":            `<body><p><r><novelty/><novelty>x</novelty><sym font="Runes" char="F041"/></r></p></body>`,
		"word/_rels/d.xml.rels": related("image", "a.png", "hologram", "h.bin", "theme", "t.xml"),
	}))
	servetest.Equal(t, text.Notes.String(),
		`Left out: parts of the kind "hologram" (1), parts of the kind "novelty" (2), pictures (1), `+
			`the meaning of characters in special fonts (1).`)
}

func TestClausesAreNumberedAsWordShowsThem(t *testing.T) {
	item := func(depth int, mark, text string) string {
		return fmt.Sprintf(`<p><pPr><numPr><ilvl val="%d"/><numId val="1"/></numPr><rPr>%s</rPr></pPr><t>%s</t></p>`, depth, mark, text)
	}
	text := mustRead(t, office(t, "word/d.xml", map[string]string{
		"word/d.xml": "<body>" + item(0, "", "Scope") + item(0, "<del/>", "Fixed ") + item(0, "", "term") +
			item(1, "", "Start") + "</body>",
		"word/_rels/d.xml.rels": related("numbering", "n.xml", "styles", "s.xml"),
		"word/s.xml":            `<styles><style styleId="Law"><pPr><numPr><numId val="2"/></numPr></pPr></style></styles>`,
		"word/n.xml": `<numbering><abstractNum abstractNumId="5"><numStyleLink val="Law"/></abstractNum><abstractNum abstractNumId="6">
			<lvl ilvl="0"><start val="1"/><numFmt val="upperRoman"/><lvlText val="Article %1"/></lvl>
			<lvl ilvl="1"><start val="1"/><numFmt val="decimalZero"/><isLgl/><lvlText val="%1.%2"/></lvl></abstractNum>
			<num numId="1"><abstractNumId val="5"/></num><num numId="2"><abstractNumId val="6"/></num></numbering>`,
	}))
	servetest.Equal(t, text.Markdown, "Article I Scope\nArticle II Fixed term\n  2.01 Start\n")
}

func TestAWorkbookGivesWhatIsBesideItsValues(t *testing.T) {
	file := office(t, "xl/w.xml", map[string]string{
		"xl/w.xml":            `<workbook xmlns:r="x/relationships"><sheet name="S" r:id="worksheet"/><sheet name="Module" r:id=""/></workbook>`,
		"xl/_rels/w.xml.rels": related("worksheet", "s.xml", "styles", "f.xml"),
		"xl/_rels/s.xml.rels": related("drawing", "d.xml"),
		"xl/d.xml":            `<wsDr><sp><txBody><p><r><t>Net of tax</t></r></p></txBody></sp></wsDr>`,
		"xl/f.xml": `<s><numFmts><numFmt numFmtId="170" formatCode=";;;"/></numFmts><fonts><font/><font><strike/></font></fonts>
			<cellXfs><xf/><xf numFmtId="1"/><xf numFmtId="170"/><xf fontId="1"/></cellXfs></s>`,
		"xl/s.xml": `<worksheet><row><c t="str"><v>East</v></c>
			<c s="1"><f t="shared" si="0">C1/$C$1+LOG10(2)&amp;"A1"</f><v>2.6</v></c><c s="2"><v>7</v></c></row>
			<row><c/><c s="1"><f t="shared" si="0"/><v>3</v></c><c s="3"><v>8</v></c></row>
			<mergeCell ref="A1:A2"/><hyperlink ref="C2" location="S!A1"/></worksheet>`,
	})
	text := mustRead(t, file)
	servetest.Contains(t, text.Markdown, "| 1 | East (merged A1:A2) | 3 (stored 2.6) | (stored 7) |",
		"| 2 | (as above) | 3 | 8 (struck out) (link #S!A1) |", "Net of tax")
	servetest.Contains(t, text.Notes.String(), "sheets of macros")
	servetest.Equal(t, text.Place(5, "| 2 | (as above) | "), "S!B2")

	text, err := shared().Convert(t.Context(), strings.NewReader(file), int64(len(file)), Options{Formulas: true})
	servetest.Must(t, err)
	servetest.Contains(t, text.Markdown, `| 3 (=C2/$C$1+LOG10(2)&"A1") |`)
}

func TestSlidesCanBeChosenAndHaveChartsAndComments(t *testing.T) {
	numbers := func(name, format, value string) string {
		return "<" + name + "><numCache><formatCode>" + format + `</formatCode><pt idx="0"><v>` + value + "</v></pt></numCache></" + name + ">"
	}
	series := func(name, x, y string) string {
		return "<ser><tx><v>" + name + "</v></tx>" + numbers("xVal", "yyyy-mm-dd", x) + numbers("yVal", "0", y) + "</ser>"
	}
	file := office(t, "ppt/p.xml", map[string]string{
		"ppt/p.xml":            `<p xmlns:r="x/relationships"><sldIdLst><sldId r:id="none"/><sldId r:id="slide"/></sldIdLst></p>`,
		"ppt/_rels/p.xml.rels": related("slide", "s.xml", "commentAuthors", "a.xml"),
		"ppt/_rels/s.xml.rels": related("chart", "c.xml", "comments", "m.xml"),
		"ppt/s.xml":            `<sld xmlns:r="x/relationships"><graphicFrame><chart r:id="chart"/></graphicFrame></sld>`,
		"ppt/a.xml":            `<l><cmAuthor id="3" name="Ann"/></l>`,
		"ppt/m.xml":            `<l><cm authorId="3"><text>Too low</text></cm></l>`,
		"ppt/c.xml": `<chartSpace><chart><title><tx><p><r><t>Rain</t></r></p></tx></title>` +
			series("North", "45688", "1.5") + series("South", "45689", "2") + `</chart></chartSpace>`,
	})
	text, err := read(t, file, Range{First: 2})
	servetest.Must(t, err)
	servetest.Equal(t, text.Markdown, "[Slide 2]\n\n[chart: Rain]\n\n| | 2025-01-31 |\n|---|---|\n| North | 1.5 |\n\n"+
		"| | 2025-02-01 |\n|---|---|\n| South | 2 |\n\nComment by Ann: Too low\n")
	_, err = read(t, file, Range{First: 3})
	servetest.Equal(t, errors.Is(err, ErrNoSuchPage), true)
}

func TestOtherFormatsSayWhatTheOfficeFilesDo(t *testing.T) {
	for name, want := range map[string][]string{
		"manual.odt":  {"Kettle manual", "Grüße, 東京.", "2. Switch on", "| Sum | | 12.50 |", "Comment by Ann: Check this", "Draft"},
		"manual.epub": {"[Section 1]", "Fill it halfway. Grüße, 東京.", "| Base \\| cord | 2000 | 12.50 |"},
		"plan.odp":    {"[Slide 2]", "Notes: Smile", "| 2025 | 40 |", "1.5"},
		"sales.ods":   {"| 5 (hidden) | Two<br>lines | 2024-02-29 | 1,200.00 | FALSE", "[Sheet 2, hidden: Far]", "Comment on A4: Organic"},
		"sales.xls":   {"| 5 (hidden) | Two<br>lines | 2024-02-29 | 1,200.00 |", "| 1,203.50 | #DIV/0! |", "Organic"},
	} {
		servetest.Contains(t, mustRead(t, sample(t, name)).Markdown, want...)
	}
	servetest.Contains(t, mustRead(t, office(t, "a", map[string]string{"notes/b.txt": "four"})).Markdown, "| notes/b.txt | 4 |")
}

func TestMail(t *testing.T) {
	const message = "From: ann@example.org\nSubject: =?iso-8859-1?q?Gr=FC=DFe?=\nContent-Type: multipart/mixed; boundary=a\n\n" +
		"--a\nContent-Type: multipart/alternative; boundary=b\n\n--b\n\nSee the other part.\n" +
		"--b\nContent-Type: text/html; charset=windows-1252\nContent-Transfer-Encoding: quoted-printable\n\n<p>Pay <s>=809</s> =808\n--b--\n" +
		"--a\nContent-Disposition: attachment; filename=bill.pdf\nContent-Transfer-Encoding: base64\n\nAAAA\n--a--\n"
	text, err := shared().Convert(t.Context(), strings.NewReader(message), int64(len(message)), Options{IsMail: true})
	servetest.Must(t, err)
	servetest.Equal(t, text.Markdown, "From: ann@example.org\nSubject: Grüße\n\nPay ~~€9~~ €8\n\n[attachment: bill.pdf, 3 bytes]\n")
	servetest.Equal(t, text.Notes.String(), "Left out: attachments (1).")
}

func saysAt(x, y float64, size int, text string) string {
	return fmt.Sprintf("BT /F %d Tf %g %g Td (%s) Tj ET\n", size, x, y, text)
}

func TestAPDFKeepsColumnsAndExponents(t *testing.T) {
	page := saysAt(50, 680, 12, "Fee") + saysAt(400, 680, 12, "75") + saysAt(50, 660, 12, "Pay") + saysAt(250, 660, 12, "12") +
		saysAt(50, 700, 12, "Item") + saysAt(250, 700, 12, "Out") + saysAt(400, 700, 12, "In") +
		saysAt(50, 500, 12, "10") + saysAt(63.4, 505, 7, "6")
	const want = "[Page 1]\n| Item | Out | In |\n|---|---|---|\n| Fee | | 75 |\n| Pay | 12 | |\n\n10⁶\n"
	servetest.Equal(t, mustRead(t, pdfWithPages(page)).Markdown, want)
}

func TestAFormsAnswersStandByTheirLabels(t *testing.T) {
	const widget = "<</Type/Annot/Subtype/Widget/F 4/P 3 0 R"
	file := pdfOf("<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[5 0 R 7 0 R 8 0 R]/DA(/Helv 12 Tf)>>>>",
		"<</Type/Pages/Count 1/Kids[3 0 R]>>",
		pageStart+withFont+"/Contents 4 0 R/Annots[6 0 R 7 0 R 8 0 R]>>",
		stream("", saysAt(50, 700, 12, "Town")+saysAt(50, 680, 12, "Car")+saysAt(50, 660, 12, "Bus")),
		"<</FT/Tx/T(town)/V(Leeds)/Kids[6 0 R]>>", widget+"/Parent 5 0 R/Rect[150 696 300 712]>>",
		widget+"/FT/Btn/T(car)/AS/Off/Rect[150 678 162 690]>>", widget+"/FT/Btn/T(bus)/V/On/AS/On/Rect[150 658 162 670]>>")
	servetest.Contains(t, mustRead(t, file).Markdown, "| Town | Leeds |", "| Car | ☐ |", "| Bus | ☒ |")
}

func FuzzOpenDocumentAndOldWorkbooks(f *testing.F) {
	f.Add(`<table name="a"><table-row number-rows-repeated="2"><table-cell value="1"><p>1<span>a</span></p></table-cell></table-row></table>`)
	f.Add("\x09\x08\x04\x00\x00\x06\x05\x00\x85\x00\x09\x00\x00\x00\x00\x00\x00\x00\x01\x00S" +
		"\x7e\x02\x0a\x00\x00\x00\x00\x00\x00\x00\x06\x00\x00\x00\x0a\x00\x00\x00")
	f.Fuzz(func(t *testing.T, content string) {
		for _, kind := range []string{"x.text", "x.spreadsheet"} {
			file := office(t, "a", map[string]string{
				"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": `<file-entry full-path="/" media-type="` + kind + `"/>`,
			})
			if _, err := read(t, file, Range{}); err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrTooLarge) {
				t.Error(err)
			}
		}
		out := &output{}
		if err := readOldWorkbook(t.Context(), []byte(content), Options{}, out); err == nil && len(out.Parts) != len(out.Sheets) {
			t.Errorf("%d sheets have %d marks", len(out.Sheets), len(out.Parts))
		}
	})
}
