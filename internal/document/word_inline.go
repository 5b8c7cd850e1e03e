package document

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
)

// maxBases bounds a chain of styles, which can be based on each other in a ring.
const maxBases = 20

// A wordField is one that has begun and not yet ended. It may span paragraphs.
type wordField struct {
	code     strings.Builder
	link     string
	inResult bool
}

// inline returns the text of a paragraph.
func (w *wordReader) inline(ctx context.Context, p *element) string {
	var text spans
	w.gather(ctx, p, p, "", &text)
	return w.out.markdown(text)
}

// gather adds the text in a part of the paragraph p.
func (w *wordReader) gather(ctx context.Context, p, parent *element, link string, text *spans) {
	var l look
	font := ""
	if parent.name == "r" {
		l, font = w.lookOf(p, parent)
	}
	for _, e := range parent.children {
		visible := true
		l.link = link
		// A field inside the code of another is not shown.
		for _, field := range w.fields {
			visible = visible && field.inResult
			l.link = cmp.Or(field.link, l.link)
		}
		switch e.name {
		case "pPr", "rPr", "sdtPr", "sdtEndPr", "fldData":
		case "del", "moveFrom":
			w.out.noteChanges()
		case "ins", "moveTo":
			w.out.noteChanges()
			w.gather(ctx, p, e, link, text)
		case "hyperlink":
			w.gather(ctx, p, e, w.linkOf(e), text)
		case "fldSimple":
			w.gather(ctx, p, e, cmp.Or(fieldLink(e.attr("instr")), link), text)
		case "fldChar":
			text.add(w.fieldMark(e), l)
		case "instrText":
			if len(w.fields) > 0 {
				w.fields[len(w.fields)-1].code.Write(e.text)
			}
		case "sdt":
			w.gatherControl(ctx, p, e, link, text)
		case "ruby":
			w.gather(ctx, p, e.child("rubyBase").orEmpty(), link, text)
			text.add("("+w.inline(ctx, e.child("rt").orEmpty())+")", l)
		case "footnoteReference", "endnoteReference", "commentReference":
			text.add(noteMark(strings.TrimSuffix(e.name, "Reference"), e), look{})
		case "drawing", "pict", "object":
			text.add(w.drawing(ctx, e), look{hidden: l.hidden, link: l.link})
		case "oMath":
			text.add("$"+strings.TrimSpace(w.out.equation(e))+"$", l)
		default:
			if characters := w.characters(e, font); visible {
				text.add(characters, l)
			}
			w.gather(ctx, p, e, link, text)
		}
	}
}

// characters returns those that an element stands for itself.
func (w *wordReader) characters(e *element, font string) string {
	switch e.name {
	case "t":
		return inFont(e.content(), font)
	case "tab", "ptab":
		return "\t"
	case "br", "cr":
		return "\n"
	case "noBreakHyphen":
		return "-"
	case "sym", "symEx":
		code, err := strconv.ParseUint(e.attr("char"), 16, 21)
		if err != nil || code < ' ' {
			return "\ufffd"
		}
		return inFont(string(rune(code)), e.attr("font"))
	case "softHyphen", "lastRenderedPageBreak", "proofErr", "bookmarkStart", "bookmarkEnd", "permStart", "permEnd",
		"commentRangeStart", "commentRangeEnd", "annotationRef", "footnoteRef", "endnoteRef", "separator", "continuationSeparator",
		"r", "p", "sdtContent", "smartTag", "smartTagPr", "customXml", "customXmlPr", "attr", "Choice", "Fallback", "oMathParaPr", "jc":
	default:
		isRange := strings.HasSuffix(e.name, "RangeStart") || strings.HasSuffix(e.name, "RangeEnd")
		if !isRange && (len(e.children) == 0 || strings.TrimSpace(e.content()) != "") {
			w.out.omitUnknown(e.name)
		}
	}
	return ""
}

// gatherControl marks the prompt of a content control that nobody has filled in, which would pass for an answer.
func (w *wordReader) gatherControl(ctx context.Context, p, control *element, link string, text *spans) {
	settings := control.child("sdtPr")
	switch {
	case settings.child("checkbox") != nil:
		text.add(checkBox(settings.child("checkbox", "checked").isOn()), look{})
	case settings.child("showingPlcHdr").isOn():
		text.add("[not filled in: ", look{})
		w.gather(ctx, p, control, link, text)
		text.add("]", look{})
	default:
		w.gather(ctx, p, control, link, text)
	}
}

func (w *wordReader) linkOf(hyperlink *element) string {
	address := w.links[hyperlink.relationID()].target
	if anchor := hyperlink.attr("anchor"); address != "" && anchor != "" {
		return address + "#" + anchor
	}
	return address
}

// fieldMark begins, divides or ends a field, and returns the answer that a form keeps in the mark itself.
func (w *wordReader) fieldMark(mark *element) string {
	last := len(w.fields) - 1
	switch kind := mark.attr("fldCharType"); {
	case kind == "begin" && len(w.fields) < maxDepth:
		w.fields = append(w.fields, &wordField{})
		return formAnswer(mark.child("ffData"))
	case kind == "separate" && last >= 0:
		w.fields[last].inResult = true
		w.fields[last].link = fieldLink(w.fields[last].code.String())
	case kind == "end" && last >= 0:
		field := w.fields[last]
		w.fields = w.fields[:last]
		if !field.inResult {
			return w.withoutResult(strings.Fields(field.code.String()))
		}
	}
	return ""
}

// withoutResult returns the text of a field that Word draws from its code.
func (w *wordReader) withoutResult(code []string) string {
	if len(code) == 0 {
		return ""
	}
	switch strings.ToUpper(code[0]) {
	case "FORMCHECKBOX", "FORMDROPDOWN", "FORMTEXT", "XE", "TC", "TA", "RD", "SET", "PRIVATE", "ADVANCE", "PAGE", "ADDIN":
		return ""
	case "MACROBUTTON", "GOTOBUTTON":
		return strings.Join(code[min(2, len(code)):], " ")
	}
	w.out.omit("the values of fields that were saved without them")
	return placeholder("field", strings.Join(code, " "))
}

func formAnswer(data *element) string {
	if box := data.child("checkBox"); box != nil {
		return checkBox(cmp.Or(box.child("checked"), box.child("default")).isOn())
	}
	list := data.child("ddList")
	chosen := cmp.Or(list.child("result"), list.child("default")).number("val")
	for entry := range list.below("listEntry") {
		if chosen == 0 {
			return entry.attr("val")
		}
		chosen--
	}
	return ""
}

var linkPattern = regexp.MustCompile(`(?i)^\s*HYPERLINK\s+(?:"([^"]*)"|([^\s\\"]\S*))(?:.*\\l\s+"([^"]*)")?`)

// fieldLink returns the address in a field's code, or "" if it is not a link to something outside.
func fieldLink(code string) string {
	parts := linkPattern.FindStringSubmatch(code)
	if parts == nil || parts[1]+parts[2] == "" {
		return ""
	}
	return strings.TrimSuffix(parts[1]+parts[2]+"#"+parts[3], "#")
}

// lookOf finds each setting of a run in the run itself, its style, or the style of its paragraph.
func (w *wordReader) lookOf(p, run *element) (l look, font string) {
	setting := func(name string) *element {
		return cmp.Or(run.child("rPr", name),
			w.inherited(run.child("rPr", "rStyle").attr("val"), "rPr", name),
			w.inherited(p.child("pPr", "pStyle").attr("val"), "rPr", name))
	}
	// Text that was moved by hand, in half points, is as much an exponent as any other if it is moved this far.
	const leastShift = 6
	align := setting("vertAlign").attr("val")
	shift := run.child("rPr", "position").number("val")
	return look{
		struck: setting("strike").isOn() || setting("dstrike").isOn(), hidden: setting("vanish").isOn(),
		raised: align == "superscript" || shift >= leastShift, lowered: align == "subscript" || shift <= -leastShift,
	}, setting("rFonts").attr("ascii")
}

// inherited finds a setting in a style, or in one on which that is based.
func (w *wordReader) inherited(styleID string, path ...string) *element {
	style := w.styles[styleID]
	for i := 0; style != nil && i < maxBases; i++ {
		if found := style.child(path...); found != nil {
			return found
		}
		style = w.styles[style.child("basedOn").attr("val")]
	}
	return nil
}

func noteMark(kind string, note *element) string { return "[^" + kind + note.attr("id") + "]" }

// drawing returns the text boxes, charts and diagrams in a drawing, or else a mark in its place.
func (w *wordReader) drawing(ctx context.Context, e *element) string {
	var parts []string
	described := e.firstBelow("docPr")
	description := cmp.Or(described.attr("descr"), described.attr("title"), e.firstBelow("shape").attr("alt"))
	for part := range e.below("txbxContent", "textpath", "chart", "relIds") {
		switch part.name {
		case "txbxContent":
			outer := w.fields
			w.fields = nil
			parts = append(parts, w.paragraphs(ctx, part))
			w.fields = outer
		case "textpath": // WordArt, and watermarks
			parts = append(parts, part.attr("string"))
		default:
			text, err := drawingReader{w.archive, w.out, w.links}.graphic(ctx, part, description)
			w.err = cmp.Or(w.err, err)
			parts = append(parts, text)
		}
	}
	// A drawing's own text, as in a locked canvas.
	if len(parts) == 0 && e.firstBelow("txBody") != nil {
		parts = append(parts, drawingReader{w.archive, w.out, w.links}.paragraphs(e))
	}
	if len(parts) > 0 {
		return "\n" + strings.Join(parts, "\n") + "\n"
	}
	if e.name == "object" {
		return placeholder("embedded object", description)
	}
	return placeholder("picture", description)
}
