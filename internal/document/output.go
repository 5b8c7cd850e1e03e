package document

import (
	"fmt"
	"strings"
)

var errTooMuchText = fmt.Errorf("%w: its text is over the limit of %d MiB", ErrTooLarge, maxText>>20)

// An output gathers a document's text, and stops growing once that is over the limit.
type output struct {
	Text
	text strings.Builder
	// repeated counts the bytes that a file stores once and uses many times, before they are written.
	repeated int
}

func (o *output) full() bool { return o.text.Len() > maxText || o.repeated > maxText }

// repeat returns a text that the file refers to, or "" once there have been too many.
func (o *output) repeat(text string) string {
	o.repeated += len(text)
	if o.full() {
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
	o.line("[" + fmt.Sprintf(format, args...) + "]")
}

// table writes rows as a Markdown table, of which the first is the head.
func (o *output) table(rows [][]string) {
	if len(rows) == 0 {
		return
	}
	width := 0
	for _, row := range rows {
		width = max(width, len(row))
	}
	o.gap()
	o.tableHead(append(rows[0], make([]string, width-len(rows[0]))...))
	for _, row := range rows[1:] {
		o.tableRow(row)
	}
	o.gap()
}

func (o *output) tableHead(cells []string) {
	o.tableRow(cells)
	o.line(strings.Repeat("|---", len(cells)) + "|")
}

var inCell = strings.NewReplacer("|", `\|`, "\r\n", "<br>", "\n", "<br>", "\r", "<br>")

func (o *output) tableRow(cells []string) {
	for _, cell := range cells {
		if o.full() {
			return
		}
		o.text.WriteString("| ")
		if cell := strings.TrimSpace(cell); cell != "" {
			o.text.WriteString(inCell.Replace(cell) + " ")
		}
	}
	o.line("|")
}

// placeholder stands for something that is not text, with its author's description if there is one.
func placeholder(what, description string) string {
	if description := strings.Join(strings.Fields(description), " "); description != "" {
		return "[" + what + ": " + description + "]"
	}
	return "[" + what + "]"
}
