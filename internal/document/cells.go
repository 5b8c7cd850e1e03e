package document

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/document/numfmt"
	"github.com/mcps/mcps/internal/document/table"
)

// A cellReader shows the cells of one workbook as its sheets do.
type cellReader struct {
	out      *output
	shared   []string         // the texts that cells refer to by number
	formats  []*numfmt.Format // by the number of a cell's style
	general  *numfmt.Format
	struck   map[int]bool // the styles that strike a cell out
	from1904 bool

	showFormulas   bool
	sharedFormulas map[string]sharedFormula // of the current sheet
}

func newCellReader(ctx context.Context, a *archive, related relations, out *output) (*cellReader, error) {
	r := &cellReader{out: out, general: numfmt.Parse("General"), struck: map[int]bool{}}
	err := a.each(ctx, related.first("sharedStrings"), func(item *element) error {
		r.shared = append(r.shared, out.richText(item))
		if len(r.shared) > maxText/len("| x ") { // more than a table within the limit could show
			return errTooMuchText
		}
		return nil
	}, "si")
	if err != nil {
		return nil, err
	}
	lists, err := a.all(ctx, related.first("styles"), "numFmts", "fonts", "cellXfs")
	var struckFonts []bool
	byID := map[int]*numfmt.Format{}
	for _, list := range lists {
		for e := range list.below("numFmt", "font", "xf") {
			if e.name == "font" {
				struckFonts = append(struckFonts, e.child("strike").isOn())
				continue
			}
			id := e.number("numFmtId")
			if e.name == "numFmt" {
				byID[id] = numfmt.Parse(e.attr("formatCode"))
				continue
			}
			if byID[id] == nil {
				byID[id] = numfmt.Parse(numfmt.BuiltIn(id))
			}
			if font := e.number("fontId"); font >= 0 && font < len(struckFonts) && struckFonts[font] {
				r.struck[len(r.formats)] = true
			}
			r.formats = append(r.formats, byID[id])
		}
	}
	return r, err
}

// read returns a cell, without its column.
func (r *cellReader) read(stored *element, column, row int) table.Cell {
	cell := r.value(stored)
	f := stored.child("f")
	if f == nil {
		return cell
	}
	formula := r.formula(f, column, row)
	isTotal := addsUpColumn(formula, column)
	switch {
	case stored.child("v") == nil && stored.child("is") == nil, stored.child("v").content() == "" && stored.attr("t") == "":
		r.out.Notes.Add("Cells that start with = are formulas that were saved without their results.")
		cell = table.Cell{Text: "=" + formula, Kind: table.Uncalculated}
		if isTotal {
			cell.Kind = table.Total
		}
		return cell
	case isTotal && cell.Kind == table.Number:
		cell.Kind = table.Total
	}
	if r.showFormulas {
		cell.AddRemark("=" + formula)
	}
	return cell
}

func (r *cellReader) value(stored *element) table.Cell {
	format := r.general
	style := stored.number("s")
	if style >= 0 && style < len(r.formats) {
		format = r.formats[style]
	}
	cell := r.formatted(stored, format)
	if r.struck[style] && strings.TrimSpace(cell.Text) != "" && !strings.Contains(cell.Text, "~~") {
		cell.AddRemark("struck out")
	}
	return cell
}

func (r *cellReader) formatted(stored *element, format *numfmt.Format) table.Cell {
	value := stored.child("v").content()
	switch kind := stored.attr("t"); {
	case kind == "inlineStr" && stored.child("is") != nil:
		return textCell(r.out.richText(stored.child("is")), format)
	case value == "" || kind == "e":
		return table.Cell{Text: value}
	case kind == "str" || kind == "inlineStr":
		return textCell(unescape(value), format)
	case kind == "b":
		return booleanCell(value == "1" || value == "true")
	case kind == "s":
		index, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil {
			index = -1
		}
		return r.sharedCell(index, format)
	case kind == "d":
		return isoDateCell(value, format)
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil {
		return table.Cell{Text: value}
	}
	return numberCell(number, format, r.from1904)
}

func (r *cellReader) sharedCell(index int, format *numfmt.Format) table.Cell {
	if index < 0 || index >= len(r.shared) {
		r.out.Notes.Add("The workbook is damaged: the text of the cells marked #MISSING is not in it.")
		return table.Cell{Text: "#MISSING"}
	}
	return textCell(r.shared[index], format)
}

func booleanCell(value bool) table.Cell {
	return table.Cell{Text: strings.ToUpper(strconv.FormatBool(value))}
}

// isoDateCell is for the few programs that store a date as text and not as a count of days.
func isoDateCell(value string, format *numfmt.Format) table.Cell {
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly} {
		if at, err := time.Parse(layout, strings.TrimSuffix(value, "Z")); err == nil && format.IsDate() {
			return numberCell(numfmt.Serial(at), format, false)
		}
	}
	return table.Cell{Text: value}
}

// richText joins the runs of a text, without the readings above Japanese words.
func (o *output) richText(e *element) string {
	if e.child("r") == nil {
		return unescape(e.child("t").content())
	}
	var text spans
	text.add(e.child("t").content(), look{})
	for run := range e.below("r") {
		settings := run.child("rPr")
		align := settings.child("vertAlign").attr("val")
		l := look{struck: settings.child("strike").isOn(), raised: align == "superscript", lowered: align == "subscript"}
		text.add(inFont(run.child("t").content(), settings.child("rFont").attr("val")), l)
	}
	return unescape(o.markdown(text))
}

// unescape reads _x000D_, which is how a workbook stores a character that XML cannot hold.
func unescape(text string) string {
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, "_x")
		plain.WriteString(before)
		if !found {
			return plain.String()
		}
		code, err := strconv.ParseUint(after[:min(len(after), 4)], 16, 16)
		if err != nil || len(after) < 5 || after[4] != '_' {
			plain.WriteString("_x")
			text = after
			continue
		}
		if code != 0 {
			plain.WriteRune(rune(code))
		}
		text = after[5:]
	}
}
