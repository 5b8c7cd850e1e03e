package document

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

// An openReader reads an OpenDocument file: a text, a spreadsheet, a presentation or a drawing.
type openReader struct {
	archive *archive
	out     *output
	options Options
	styles  map[string]*element
	lists   map[string]*element // list styles; that of the headings is ""
	counts  map[string]*[listLevels]int
	notes   []string // footnotes and comments, which follow the text
	objects []string // the folders of embedded charts and formulas
}

func readOpenDocument(ctx context.Context, a *archive, options Options, out *output) error {
	r := &openReader{
		archive: a, out: out, options: options,
		styles: map[string]*element{}, lists: map[string]*element{}, counts: map[string]*[listLevels]int{},
	}
	if err := a.checkSize("content.xml", "styles.xml"); err != nil {
		return err
	}
	kind, err := r.kind(ctx)
	if err != nil {
		return err
	}
	var margins []*element
	if a.has("styles.xml") {
		margins, err = a.all(ctx, "styles.xml", "style", "list-style", "outline-style", "master-page")
	}
	if err != nil {
		return err
	}
	margins = slices.DeleteFunc(margins, r.takeStyle)
	switch {
	case strings.Contains(kind, "spreadsheet"):
		return r.readSheets(ctx)
	case strings.Contains(kind, "presentation"), strings.Contains(kind, "graphics"):
		err = r.readSlides(ctx)
	case strings.Contains(kind, ".text"):
		err = r.readText(ctx, margins)
	default:
		err = fmt.Errorf("%w: it is of the kind %.80q", ErrUnsupported, kind)
	}
	return err
}

// kind returns the file's media type.
func (r *openReader) kind(ctx context.Context) (kind string, err error) {
	err = r.archive.each(ctx, "META-INF/manifest.xml", func(entry *element) error {
		if entry.child("encryption-data") != nil {
			return ErrEncrypted
		}
		if entry.attr("full-path") == "/" {
			kind = entry.attr("media-type")
		}
		return nil
	}, "file-entry")
	return kind, err
}

// takeStyle keeps an element that is a style, and reports whether it was one.
func (r *openReader) takeStyle(e *element) bool {
	switch e.name {
	case "style":
		r.styles[e.attr("name")] = e
	case "list-style":
		r.lists[e.attr("name")] = e
	case "outline-style":
		r.lists[""] = e
	default:
		return false
	}
	return true
}

func (r *openReader) readText(ctx context.Context, masters []*element) error {
	r.out.Kind = OpenText
	err := r.archive.each(ctx, "content.xml", func(e *element) error {
		if !r.takeStyle(e) {
			r.out.block(r.block(e))
		}
		return nil
	}, "style", "list-style", "p", "h", "list", "table", "frame", "custom-shape", "tracked-changes", "forms")
	if err != nil {
		return err
	}
	for _, master := range masters {
		for _, margin := range master.children {
			if text := r.blocks(margin); text != "" {
				r.notes = append(r.notes, "[In the margin]\n"+text)
			}
		}
	}
	return r.writeAppendix(ctx)
}

func (r *openReader) readSlides(ctx context.Context) error {
	r.out.Kind = Presentation
	count := 0
	pages := r.options.Pages
	err := r.archive.each(ctx, "content.xml", func(e *element) error {
		if r.takeStyle(e) {
			return nil
		}
		count++
		if count < pages.First || pages.Last > 0 && count > pages.Last {
			return nil
		}
		if r.styles[e.attr("style-name")].child("drawing-page-properties").attr("visibility") == "hidden" {
			r.out.mark("Slide %d, hidden", count)
		} else {
			r.out.mark("Slide %d", count)
		}
		for _, shape := range e.children {
			text := r.block(shape)
			if start := map[string]string{"title": "# ", "notes": "Notes: "}[cmp.Or(shape.attr("class"), shape.name)]; text != "" {
				r.out.block(start + text)
			}
		}
		return r.writeAppendix(ctx)
	}, "style", "list-style", "page")
	if err == nil {
		_, _, err = r.out.chooseSlides(pages, count)
	}
	return err
}

// writeAppendix writes the notes and the embedded charts that have been met.
func (r *openReader) writeAppendix(ctx context.Context) error {
	objects := r.objects
	for _, folder := range objects {
		part := path.Join(folder, "content.xml")
		if !r.archive.has(part) {
			r.out.omit("embedded files")
			continue
		}
		r.out.block(placeholder("content of", path.Base(folder)))
		err := r.archive.each(ctx, part, func(e *element) error {
			if e.name == "math" {
				r.out.block("$" + cmp.Or(e.firstBelow("annotation"), e).allText() + "$")
			} else {
				r.out.block(r.block(e))
			}
			return nil
		}, "p", "h", "table", "math")
		if err != nil {
			return err
		}
	}
	for _, text := range r.notes {
		r.out.block(text)
	}
	r.notes = nil
	r.objects = nil
	return nil
}

func (r *openReader) blocks(parent *element) string {
	var lines []string
	for _, e := range parent.orEmpty().children {
		if text := r.block(e); strings.TrimSpace(text) != "" {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}

func (r *openReader) block(e *element) string {
	switch e.name {
	case "p":
		return r.inline(e)
	case "h":
		level := min(max(e.number("outline-level"), 1), listLevels)
		label := ""
		if !e.flag("is-list-header") {
			label = r.label("", level-1, e.number("start-value"))
		}
		return strings.Repeat("#", min(level, 6)) + " " + label + r.inline(e)
	case "list":
		if !e.flag("continue-numbering") && e.attr("continue-list") == "" {
			delete(r.counts, e.attr("style-name"))
		}
		return r.list(e, e.attr("style-name"), 0)
	case "table":
		return r.table(e)
	case "tracked-changes":
		if len(e.children) > 0 {
			r.out.noteChanges()
		}
	case "annotation":
		r.notes = append(r.notes, "Comment by "+cmp.Or(e.child("creator").content(), "somebody")+": "+r.blocks(e))
	case "frame":
		return r.frame(e)
	case "control":
		r.out.omit("form controls")
	case "forms", "creator", "date", "creator-initials", "title", "desc":
	default:
		if strings.TrimSpace(e.content()) != "" {
			r.out.omitUnknown(e.name)
		}
		return r.blocks(e)
	}
	return ""
}

// frame reads the first thing in a frame. Any others are pictures of it, for programs that cannot show it.
func (r *openReader) frame(frame *element) string {
	description := cmp.Or(frame.child("desc").content(), frame.child("title").content())
	switch first := frame.firstBelow("text-box", "table", "object", "image"); {
	case first == nil:
		r.out.omit("objects that are not text")
		return placeholder("object", description)
	case first.name == "object":
		r.objects = append(r.objects, first.attr("href"))
		return placeholder("object", path.Base(first.attr("href"))+" "+description)
	case first.name == "image":
		r.out.omit("pictures")
		return placeholder("picture", description) + r.blocks(first)
	default:
		return r.block(first)
	}
}

func (r *openReader) list(list *element, style string, depth int) string {
	var lines []string
	for _, item := range list.children {
		for i, e := range item.children {
			switch {
			case e.name == "list":
				lines = append(lines, r.list(e, style, min(depth+1, listLevels-1)))
			case i == 0 && item.name == "list-item" && style != "":
				lines = append(lines, strings.Repeat("  ", depth)+r.label(style, depth, item.number("start-value"))+r.inline(e))
			default:
				lines = append(lines, strings.Repeat("  ", depth)+r.block(e))
			}
		}
	}
	return strings.Join(lines, "\n")
}

// label counts an item of a list or a heading, and returns its number or bullet with a space after it.
func (r *openReader) label(style string, depth, restart int) string {
	levels := r.lists[style].orEmpty().children
	if depth >= len(levels) || levels[depth].attr("num-format") == "" {
		if style == "" {
			return ""
		}
		return "- "
	}
	if r.counts[style] == nil {
		r.counts[style] = &[listLevels]int{}
	}
	counts := r.counts[style]
	for outer := range depth {
		counts[outer] = cmp.Or(counts[outer], levels[outer].number("start-value"), 1)
	}
	if counts[depth] == 0 {
		restart = cmp.Or(restart, levels[depth].number("start-value"))
	}
	counts[depth] = cmp.Or(restart, counts[depth]+1)
	clear(counts[depth+1:])
	var numbers []string
	formats := map[string]string{"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
	for outer := max(depth+1-max(levels[depth].number("display-levels"), 1), 0); outer <= depth; outer++ {
		numbers = append(numbers, numeral(counts[outer], formats[levels[outer].attr("num-format")]))
	}
	return r.out.repeat(levels[depth].attr("num-prefix") + strings.Join(numbers, ".") + levels[depth].attr("num-suffix") + " ")
}

func (r *openReader) table(e *element) string {
	var rows [][]string
	for row := range e.below("table-row") {
		var cells []string
		for cell := range row.below("table-cell", "covered-table-cell") {
			text := r.blocks(cell)
			for range min(max(cell.number("number-columns-repeated"), 1), maxColumnSpan) {
				cells = append(cells, r.out.repeat(text))
			}
		}
		rows = append(rows, cells)
	}
	return strings.Join(r.out.tableLines(rows), "\n")
}

func (r *openReader) inline(p *element) string {
	var text spans
	r.gather(p, look{}, "", &text)
	return strings.TrimSpace(r.out.markdown(text))
}

func (r *openReader) gather(parent *element, l look, font string, text *spans) {
	l, font = r.styled(parent.attr("style-name"), l, font)
	for before, e := range parent.mixed {
		text.add(inFont(before, font), l)
		if e == nil {
			break
		}
		switch e.name {
		case "s":
			text.add(" ", l)
		case "page-number", "page-count": // only a sample is stored
		case "tab":
			text.add("\t", l)
		case "line-break":
			text.add("\n", l)
		case "a":
			linked := l
			if address := e.attr("href"); !strings.HasPrefix(address, "#") {
				linked.link = address
			}
			r.gather(e, linked, font, text)
		case "note":
			mark := "[^" + e.child("note-citation").content() + "]"
			text.add(mark, look{})
			r.notes = append(r.notes, mark+": "+r.blocks(e.child("note-body")))
		case "fieldmark", "fieldmark-start":
			text.add(fieldmarkAnswer(e), l)
		case "annotation", "frame", "control", "custom-shape", "g", "rect":
			if inner := r.block(e); inner != "" {
				text.add("\n"+inner+"\n", look{})
			}
		case "p", "h":
			text.add("\n"+r.inline(e)+"\n", look{})
		default:
			r.gather(e, l, font, text)
		}
	}
}

// fieldmarkAnswer returns the tick or the choice in a form that came from Word.
func fieldmarkAnswer(mark *element) string {
	var entries []string
	chosen := -1
	ticked := false
	for parameter := range mark.below("param") {
		switch parameter.attr("name") {
		case "Checkbox_Checked":
			ticked = parameter.flag("value")
		case "Dropdown_ListEntry":
			entries = append(entries, parameter.attr("value"))
		case "Dropdown_Selected":
			chosen = parameter.number("value")
		}
	}
	switch {
	case strings.HasSuffix(mark.attr("type"), "FORMCHECKBOX"):
		return checkBox(ticked)
	case chosen >= 0 && chosen < len(entries):
		return entries[chosen]
	}
	return ""
}

// styled returns a look and a font as a style changes them.
func (r *openReader) styled(name string, l look, font string) (look, string) {
	setting := func(attribute string) string {
		style := r.styles[name]
		for i := 0; style != nil && i < maxBases; i++ {
			if value := style.child("text-properties").attr(attribute); value != "" {
				return value
			}
			style = r.styles[style.attr("parent-style-name")]
		}
		return ""
	}
	if line := setting("text-line-through-style"); line != "" {
		l.struck = line != "none"
	}
	if display := setting("display"); display != "" {
		l.hidden = display == "none"
	}
	if position, _, _ := strings.Cut(setting("text-position"), " "); position != "" {
		shift, _ := strconv.ParseFloat(strings.TrimSuffix(position, "%"), 64)
		l.raised = position == "super" || shift > 0
		l.lowered = position == "sub" || shift < 0
	}
	return l, cmp.Or(setting("font-name"), font)
}
