package table

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// ask returns the lines and the notes of an answer, or the error.
func ask(ctx context.Context, content string, query Query) string {
	sheet, err := ParseCSV(ctx, content)
	if err != nil {
		return err.Error()
	}
	answer, err := Ask([]*Sheet{sheet}, query)
	if err != nil {
		return err.Error()
	}
	return strings.Join(append(answer.Lines, answer.Notes...), "\n")
}

func TestTablesAsPeopleSaveThemGiveTheSameTotals(t *testing.T) {
	for _, content := range []string{
		"City,Paid\nRome,1200.5\nOslo,-3\nRome,0.25\n",
		"Payments;2025\r\n\r\nCity;Paid\r\nRome;1.200,5\r\n;\r\nOslo;-3\r\nRome;0,25\r\n",
		"City,Paid,Note\n,,(optional)\nRome,１２００.５\nOslo,-3\nRome,0.25\n",
		"sep=|\ncity | PAID\nRome|1 200,50\nOslo|3-\nrome|,25",
		"City\tPaid\rRome\t1'200.50\rOslo\t−3\rRome\t2.5e-1\r",
		"City,Paid\nRome,\"$1,200.50\"\nOslo,($3.00)\nCity,Paid\nRome,0.25\nTotal,\"$1,197.75\"\n",
	} {
		servetest.Contains(t, ask(t.Context(), content, Query{Sum: "Paid", GroupBy: "City"}), "|\n| Rome | 2 | 1200.75 |\n| Oslo | 1 | -3 |")
		servetest.Contains(t, ask(t.Context(), content, Query{Sum: "Paid"}), "| 1197.75 | 3 | 399.25 | -3 | 1200.5 |")
	}
}

func TestWhatIsUnclearIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		"a;n\nx;1.234\ny;5":        `"1.234" in n may have a decimal mark or a thousands separator`,
		"a;n\nx;1.5\ny;2,5":        "both a decimal point",
		"a,n\nx,1,5\ny,2":          "line 2 has more values",
		"a,n\nx,$1\ny,€2":          "only some numbers",
		"a,n\nx,1k\ny,2":           "only some numbers",
		"a,n\nx,1 to 2\ny,2":       `"1 to 2" in row 2 of n is not a number`,
		"a,n\n\"x,1\ny,2":          "not sound CSV",
		"n,n\n1,2":                 "columns A and B are both called",
		"a,b\n1,2":                 "row 1 has: a | b",
		"a,n\nx,n/a\ny,2":          `left out: 1, first "n/a" in row 2`,
		"a,n\nx,1\ny,2\nz,3":       "| n | 6 | 3 |",
		"a,n\nx,.1\ny,.2\nz,-0.30": "| n | 0 | 3 |",
	} {
		servetest.Contains(t, ask(t.Context(), content, Query{Sum: "n"}), want)
	}
	servetest.Contains(t, ask(t.Context(), "a,b,n\nx,y,1\nSource: us", Query{Sum: "n", GroupBy: "b"}), "| y | 1 | 1 |\nRows with neither")
	servetest.Contains(t, ask(t.Context(), "a;n\nx;1.234\ny;5", Query{Sum: "n", Decimal: ","}), "| n | 1239 |")
}

func TestConditions(t *testing.T) {
	const content = "Name,Qty,Day,Code\nSalt and pepper,10,2025-01-31,007\nTea,9,2025-02-01,7\nO'Neil,,2024-12-31,x\n"
	for where, want := range map[string]string{
		"Qty > 9": "2", "qty <= 9.0": "3", "Qty != 9": "24", `Qty = ""`: "4", `Name = "salt and pepper"`: "2", "Name = O'Neil": "4",
		"Name contains E and Qty < 10 or Day < 2025-01-01": "34", "Day = 2025-01": "2", "Code = 007": "2", "B >= 9": "23",
	} {
		got := ""
		for _, line := range strings.Split(ask(t.Context(), content, Query{Where: where}), "\n")[2:] {
			if row, isRow := strings.CutPrefix(line, "| "); isRow {
				got += row[:1]
			}
		}
		servetest.Equal(t, where+": "+got, where+": "+want)
	}
	servetest.Contains(t, ask(t.Context(), content, Query{Where: "Name = Te"}), "0 of 3 rows fit", `"Tea"`)
	servetest.Contains(t, ask(t.Context(), content, Query{Where: "Name = Salt and pepper"}), `cannot read "pepper"`)
	servetest.Contains(t, ask(t.Context(), "Day\n01/02/2025", Query{Where: "Day > 2025-01-15"}), "its order is not known")
	servetest.Contains(t, ask(t.Context(), content, Query{Range: "B3:B3"}), "| 1 | Qty |\n| 3 | 9 |")
}

func TestASumIsThatOfTheCents(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		mark := rapid.SampledFrom([]string{".", ","}).Draw(t, "mark")
		content := "id;n\n"
		total := 0
		for i, cents := range rapid.SliceOfN(rapid.IntRange(0, 1e9), 1, 50).Draw(t, "amounts") {
			content += fmt.Sprintf("%d;%d%s%02d\n", i, cents/100, mark, cents%100)
			total += cents
		}
		if got := ask(t.Context(), content, Query{Sum: "n"}); !strings.Contains(got, "| n | "+showNumber(float64(total)/100)+" |") {
			t.Fatalf("%d cents gave %s", total, got)
		}
	})
}

func FuzzQuery(f *testing.F) {
	f.Add("a;b\n1,5;x\n", "a > 1 or b contains 'x'", "a", "A1:B9")
	f.Fuzz(func(t *testing.T, content, where, column, area string) {
		for _, query := range []Query{{Where: where, Range: area}, {Sum: column, Where: where}, {GroupBy: column, Range: area}} {
			if ask(t.Context(), content, query) == "" {
				t.Error("there is neither an answer nor an error")
			}
		}
	})
}
