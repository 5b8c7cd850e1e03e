package document

import (
	"fmt"
	"strings"

	"github.com/mcps/mcps/internal/document/table"
)

var errTooMuchText = fmt.Errorf("%w: its text is over %d MiB longer than what it stores", ErrTooLarge, maxText>>20)

// An output gathers a document's text, and stops growing once that is over the limit.
type output struct {
	Text
	text strings.Builder
	// repeated counts the bytes that a file stores once and uses many times, before they are written.
	repeated int
	// stored is the size of the XML that has been read. Text that is really in the file is bounded by the limit on that.
	stored  int
	lines   int
	omitted map[string]int
}

func (o *output) limit() int { return maxText + o.stored }

func (o *output) full() bool { return o.text.Len() > o.limit() || o.repeated > o.limit() }

// spend counts text or work that a few bytes of the file can ask for, and reports whether there is room for it.
func (o *output) spend(size int) bool {
	o.repeated += size
	return !o.full()
}

func (o *output) noteChanges() {
	o.Notes.Add("Tracked changes are shown as if they had been accepted.")
}

// repeat returns a text that the file refers to, or "" once there have been too many.
func (o *output) repeat(text string) string {
	if !o.spend(len(text)) {
		return ""
	}
	return text
}

func (o *output) link(text, address string) string {
	if address == "" || address == text || text == "" {
		return text
	}
	return "[" + text + "](" + o.repeat(address) + ")"
}

func (o *output) line(text string) {
	if !o.full() {
		o.text.WriteString(text)
		o.text.WriteByte('\n')
		o.lines += strings.Count(text, "\n") + 1
	}
}

// gap leaves one blank line after what has been written.
func (o *output) gap() {
	if o.text.Len() > 0 && !strings.HasSuffix(o.text.String(), "\n\n") {
		o.line("")
	}
}

// block writes text between blank lines, unless it is blank itself.
func (o *output) block(text string) {
	if strings.TrimSpace(text) != "" {
		o.gap()
		o.line(strings.TrimRight(text, " \n"))
		o.gap()
	}
}

// mark starts a page, sheet or slide.
func (o *output) mark(format string, args ...any) {
	o.gap()
	name := strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", " ")
	o.line("[" + name + "]")
	o.Parts = append(o.Parts, Part{Line: o.lines, Name: name})
}

// table writes rows as a Markdown table, of which the first is the head.
func (o *output) table(rows [][]string) { o.block(strings.Join(o.tableLines(rows), "\n")) }

func (o *output) tableLines(rows [][]string) []string {
	if len(rows) == 0 {
		return nil
	}
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	lines := []string{table.Line(append(rows[0], make([]string, width-len(rows[0]))...)), table.Rule(width)}
	for _, row := range rows[1:] {
		lines = append(lines, table.Line(row))
	}
	return lines
}

// placeholder stands for something that is not text, with its author's description if there is one.
func placeholder(what, description string) string {
	if description := strings.Join(strings.Fields(description), " "); description != "" {
		return "[" + what + ": " + description + "]"
	}
	return "[" + what + "]"
}
