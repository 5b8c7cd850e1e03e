package document

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/document/numfmt"
)

// A cellReader shows the cells of one workbook as its sheets do.
type cellReader struct {
	out      *output
	shared   []string         // the texts that cells refer to by number
	formats  []*numfmt.Format // by the number of a cell's style
	general  *numfmt.Format
	from1904 bool
}

func newCellReader(ctx context.Context, a *archive, related relations, out *output) (*cellReader, error) {
	r := &cellReader{out: out, general: numfmt.Parse("General")}
	err := a.each(ctx, related.first("sharedStrings"), func(item *element) error {
		r.shared = append(r.shared, richText(item))
		if len(r.shared) > maxText/len("| x ") { // more than a table within the limit could show
			return errTooMuchText
		}
		return nil
	}, "si")
	if err != nil {
		return nil, err
	}
	lists, err := a.all(ctx, related.first("styles"), "numFmts", "cellXfs")
	byID := map[int]*numfmt.Format{}
	for _, list := range lists {
		for e := range list.below("numFmt", "xf") {
			id := e.number("numFmtId")
			if e.name == "numFmt" {
				byID[id] = numfmt.Parse(e.attr("formatCode"))
				continue
			}
			if byID[id] == nil {
				byID[id] = numfmt.Parse(numfmt.BuiltIn(id))
			}
			r.formats = append(r.formats, byID[id])
		}
	}
	return r, err
}

func (r *cellReader) text(cell *element) string {
	format := r.general
	if style := cell.number("s"); style >= 0 && style < len(r.formats) {
		format = r.formats[style]
	}
	value := cell.child("v").content()
	kind := cell.attr("t")
	switch {
	case kind == "inlineStr":
		return format.Text(richText(cell.child("is")))
	case kind == "str" && cell.child("v") != nil:
		return format.Text(unescape(value))
	case value == "" && cell.child("f") != nil:
		r.out.Notes.Add("Cells that start with = are formulas that were saved without their results.")
		return "=" + cell.child("f").content()
	case value == "" || kind == "e":
		return value
	case kind == "b":
		return strings.ToUpper(strconv.FormatBool(value == "1" || value == "true"))
	case kind == "s":
		index, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil || index < 0 || index >= len(r.shared) {
			r.out.Notes.Add("The workbook is damaged: the text of the cells marked #MISSING is not in it.")
			return "#MISSING"
		}
		return format.Text(r.shared[index])
	case kind == "d":
		return showISODate(value, format)
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil {
		return value
	}
	return format.Number(number, r.from1904)
}

// showISODate is for the few programs that store a date as text and not as a count of days.
func showISODate(value string, format *numfmt.Format) string {
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly} {
		if at, err := time.Parse(layout, strings.TrimSuffix(value, "Z")); err == nil && format.IsDate() {
			return format.Number(numfmt.Serial(at), false)
		}
	}
	return value
}

// richText joins the runs of a text, without the readings above Japanese words.
func richText(e *element) string {
	var text strings.Builder
	for part := range e.below("t", "rPh") {
		if part.name == "t" {
			text.Write(part.text)
		}
	}
	return unescape(text.String())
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
