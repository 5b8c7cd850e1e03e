package text

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

// unknown is how a byte that is not UTF-8 is shown.
const unknown = string(utf8.RuneError)

// ErrUnknownByte is for a change that would store the sign for a byte in place of the byte.
var ErrUnknownByte = errors.New("the new text moves or adds a " + unknown +
	", which in this file stands for a byte that is not UTF-8; change only the text around it")

// A Document is a whole file in memory.
type Document struct {
	Encoding Encoding
	stored   string // decoded, but otherwise as on disk
	shown    string // with \n for \r\n, and unknown for each byte that is not UTF-8
}

// Parse fails for content that could not be saved again as it is.
func Parse(content string) (*Document, error) {
	d := &Document{Encoding: Detect([]byte(content[:min(len(content), len(MarkedUTF8))]))}
	stored := content[len(d.Encoding):]
	if d.Encoding.isUTF16() {
		decoded, err := io.ReadAll(d.Encoding.Reader(strings.NewReader(content)))
		if err != nil {
			return nil, err
		}
		stored = string(decoded)
	}
	d.set(stored)
	if IsBinary([]byte(d.stored[:min(len(d.stored), SampleSize)])) {
		return nil, ErrBinary
	}
	if d.Encoding.Encode(d.stored) != content[len(d.Encoding):] {
		return nil, errors.New("it is marked as UTF-16 but is not valid UTF-16, so saving it would change other text")
	}
	return d, nil
}

// New returns a document of text that is in no file.
func New(text string) *Document {
	d := &Document{}
	d.set(text)
	return d
}

func (d *Document) set(stored string) {
	d.stored = stored
	d.shown = Printable(strings.ReplaceAll(stored, "\r\n", "\n"))
}

// Printable returns s with U+FFFD for each byte that is not UTF-8.
func Printable(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return strings.Map(func(r rune) rune { return r }, s)
}

// Shown returns the text as a reader sees it.
func (d *Document) Shown() string { return d.shown }

// Stored returns the text with the line ends that it has in the file.
func (d *Document) Stored() string { return d.stored }

// ForDiff returns the file's bytes if a diff can carry them, and otherwise the text as it is shown.
func (d *Document) ForDiff() (text string, exact bool) {
	if d.Encoding.isUTF16() || !d.IsUTF8() {
		return d.shown, false
	}
	return d.Content(), true
}

// Content returns the file's bytes.
func (d *Document) Content() string { return string(d.Encoding) + d.Encoding.Encode(d.stored) }

// IsUTF8 reports whether every byte could be shown.
func (d *Document) IsUTF8() bool { return utf8.ValidString(d.stored) }

// Rewrite makes the document show content, keeping the bytes of whatever stays.
// Content with a \r\n has line ends of its own, and is taken as it is.
func (d *Document) Rewrite(content string) error {
	if d.Encoding != UTF8 {
		content = strings.TrimPrefix(content, string(MarkedUTF8))
	}
	if strings.Contains(content, "\r\n") && !strings.Contains(content, unknown) {
		d.set(content)
		return nil
	}
	return d.Replace(slices.Values([]Replacement{{0, len(d.shown), content}}))
}

// A Replacement puts New in place of the bytes from Start up to End.
type Replacement struct {
	Start, End int
	New        string
}

// Replace makes replacements in the shown text. They come in order, and do not overlap.
func (d *Document) Replace(replacements iter.Seq[Replacement]) error {
	valid := d.IsUTF8()
	var out strings.Builder
	at := cursor{stored: d.stored, plain: d.stored == d.shown}
	var before, after string // of the last replacement, since many are often alike
	var changes []udiff.Edit
	for r := range replacements {
		if old := d.shown[r.Start:r.End]; old != before || r.New != after {
			before, after = old, r.New
			changes = []udiff.Edit{{End: len(before), New: after}}
			if !at.plain {
				// What the two have in common may be stored in a way that neither shows.
				changes = differences(before, strings.ReplaceAll(after, "\r\n", "\n"))
			}
		}
		for _, change := range changes {
			if !valid && strings.Contains(change.New, unknown) {
				return ErrUnknownByte
			}
			out.WriteString(at.advance(r.Start + change.Start))
			if !at.plain && strings.Contains(change.New, "\n") && at.lineEndsInCRLF() {
				change.New = strings.ReplaceAll(change.New, "\n", "\r\n")
			}
			out.WriteString(change.New)
			at.advance(r.Start + change.End)
		}
		if out.Len() > MaxSize {
			return errTooLarge
		}
	}
	out.WriteString(d.stored[at.inStored:])
	d.set(out.String())
	return nil
}

// ReplaceStored is Replace for positions in the stored text, with line ends taken as they are given.
func (d *Document) ReplaceStored(replacements []Replacement) {
	var out strings.Builder
	copied := 0
	for _, r := range replacements {
		out.WriteString(d.stored[copied:r.Start])
		out.WriteString(r.New)
		copied = r.End
	}
	out.WriteString(d.stored[copied:])
	d.set(out.String())
}

// differences returns changes that leave in place each line's own end, and each unknown that stays.
func differences(before, after string) []udiff.Edit {
	var changes []udiff.Edit
	add := func(at int, old, replacement string) {
		if !strings.Contains(replacement, unknown) {
			changes = append(changes, udiff.Edit{Start: at, End: at + len(old), New: replacement})
			return
		}
		for _, c := range udiff.Strings(old, replacement) {
			changes = append(changes, udiff.Edit{Start: at + c.Start, End: at + c.End, New: c.New})
		}
	}
	for _, block := range udiff.Lines(before, after) {
		// Changed lines are paired off one by one, so that no change spans a line end that stays.
		old, replacement := before[block.Start:block.End], block.New
		for {
			oldLine, oldRest, oldEnds := strings.Cut(old, "\n")
			newLine, newRest, newEnds := strings.Cut(replacement, "\n")
			if !oldEnds || !newEnds || strings.Count(oldLine, unknown) != strings.Count(newLine, unknown) {
				break
			}
			add(block.End-len(old), oldLine, newLine)
			old, replacement = oldRest, newRest
		}
		add(block.End-len(old), old, replacement)
	}
	return changes
}

// A cursor moves through the shown and the stored text in step.
type cursor struct {
	stored            string
	plain             bool // the two are the same
	inStored, inShown int
	lineEnd           int // in stored, of the line that was last asked about
	crlf              bool
}

// advance moves to a position in the shown text, and returns the stored text that it passed.
func (c *cursor) advance(to int) string {
	from := c.inStored
	if c.plain {
		c.inStored, c.inShown = to, to
	}
	for c.inShown < to {
		r, width := utf8.DecodeRuneInString(c.stored[c.inStored:])
		if strings.HasPrefix(c.stored[c.inStored:], "\r\n") {
			width = len("\r\n")
		}
		c.inStored += width
		c.inShown += utf8.RuneLen(r)
	}
	return c.stored[from:c.inStored]
}

// lineEndsInCRLF goes by the line before if this one has no end.
func (c *cursor) lineEndsInCRLF() bool {
	if c.inStored >= c.lineEnd {
		rest, _, found := strings.Cut(c.stored[c.inStored:], "\n")
		c.lineEnd = c.inStored + len(rest) + 1
		end := c.lineEnd
		if !found {
			end = strings.LastIndexByte(c.stored, '\n') + 1
		}
		c.crlf = strings.HasSuffix(c.stored[:end], "\r\n")
	}
	return c.crlf
}
