package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestALongTableIsAskedInOneShortCall(t *testing.T) {
	var content strings.Builder
	content.WriteString("Orders\nId;City;Paid\n")
	for i := range 50_000 {
		fmt.Fprintf(&content, "%d;%s;0,10\n", i, []string{"Rome", "Oslo"}[i%2])
	}
	c, _ := start(t, servetest.Files{"o.csv": content.String()})
	for want, question := range map[string]args{
		"| Paid | 5000 | 50000 |": {"sum": "Paid"},
		"| Oslo | 25000 | 2500 |": {"sum": []string{"Paid"}, "group_by": "City"},
		"25000 of 50000 rows fit": {"where": "City = Rome"},
	} {
		question["path"] = "o.csv"
		got := c.OK("read", question)
		servetest.Contains(t, got, want)
		servetest.Equal(t, len(got) < 2000, true)
	}
	first := servetest.Get[readResult](c, "read", args{"path": "o.csv"})
	servetest.Equal(t, first.Tables, []string{"3 columns, 50000 rows below row 2: Id | City | Paid"})
	servetest.Equal(t, servetest.Get[readResult](c, "read", args{"path": "o.csv", "offset": first.NextOffset}).Header, "Id;City;Paid")
}

func TestSheetsAreListedAndCanBeChosen(t *testing.T) {
	c, _ := start(t, sampleDocuments(t))
	servetest.Equal(t, servetest.Get[readResult](c, "read", args{"path": "sales.xlsx", "limit": 1}).Tables, []string{
		"Sheet 1, Sales: 4 columns, 3 rows below row 3: Item | Day | Price | Paid",
		"Sheet 2, Far (hidden): 1 columns, 0 rows below row 100000: corner", "Sheet 3, Empty: no values",
	})
	servetest.Contains(t, servetest.Get[readResult](c, "read", args{"path": "sales.xlsx", "offset": 6}).Header, "| 3 | Item | Day |")
	servetest.Contains(t, c.OK("read", args{"path": "sales.xlsx", "sum": "price"}),
		"| Price | 1203.5 | 2 |", "totals themselves", "Hidden rows")
	servetest.Contains(t, c.OK("read", args{"path": "sales.xlsx", "range": "Sales!C6", "formulas": true}), "| 6 | 1,203.50 (=SUM(C4:C5)) |")
	c.Fail("read", args{"path": "sales.xlsx", "sheet": "Costs"}, "Sheet 1, Sales")
}

func TestGrepNamesThePlaceInADocument(t *testing.T) {
	files := sampleDocuments(t)
	files["plain.doc"] = "Smile\n"
	c, _ := start(t, files)
	for pattern, want := range map[string]string{
		"Smile":     `"plain.doc:1:Smile","plan.pptx:8:[Slide 1] Notes: Smile"`,
		"1,200":     "sales.xlsx:7:[Sales!C5] | 5 (hidden) |",
		"Steps 1":   `manual.pdf:5:[Page 1] Steps\nmanual.pdf:6:1. Plug in`,
		"nothing.*": "Encrypted documents not searched (1): locked.xlsx",
	} {
		servetest.Contains(t, c.OK("grep", args{"pat": pattern}), want)
	}
	servetest.Contains(t, c.OK("grep", args{"pat": "Switch", "path": "manual.docx", "context": 1}), "manual.docx-7-1. Plug in")
	servetest.Contains(t, c.OK("read_image", args{"path": "manual.pdf"}), "Page 1 of 1")
	c.Fail("read_image", args{"path": "manual.pdf", "page": 2}, "the last is page 1")
}

func TestAnEncodingIsGivenAndNeverGuessed(t *testing.T) {
	c, _ := start(t, servetest.Files{"a.csv": "Caf\xe9;n\nx;\x802\n", "db": "SQLite format 3\x00"})
	c.Fail("read", args{"path": "a.csv", "sum": "n"}, "not UTF-8")
	servetest.Contains(t, c.OK("read", args{"path": "a.csv", "sum": "n", "encoding": "cp1252"}), "| n (€) | 2 |")
	servetest.Contains(t, c.OK("read", args{"path": "a.csv", "encoding": "Latin1"}), "1| Café;n")
	c.Fail("read", args{"path": "a.csv", "encoding": "ansi?"}, "windows-1252")
	c.Fail("read", args{"path": "db"}, "sqlite")
}
