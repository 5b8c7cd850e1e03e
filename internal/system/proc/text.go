package proc

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/text/clip"
)

const (
	escape = 0x1b
	// maxEscape bounds a sequence, so that a stray ESC cannot swallow the output after it.
	maxEscape = 2048
)

// Text returns as much of raw output as takes at most room characters in a
// result, without terminal escapes and with U+FFFD for bytes that are not
// UTF-8. used is the number of bytes that it stands for.
func Text(raw []byte, room int) (text string, used int) {
	var out strings.Builder
	for used < len(raw) {
		r, width, size := next(raw[used:])
		room -= size
		if room < 0 && size > 0 {
			break
		}
		if size > 0 {
			out.WriteRune(r)
		}
		used += width
	}
	return out.String(), used
}

// Plain returns raw without terminal escapes.
func Plain(raw []byte) []byte {
	if bytes.IndexByte(raw, escape) < 0 {
		return raw
	}
	plain := make([]byte, 0, len(raw))
	for {
		start := bytes.IndexByte(raw, escape)
		if start < 0 {
			return append(plain, raw...)
		}
		width, _ := escapeWidth(raw[start:])
		plain = append(plain, raw[:start]...)
		raw = raw[start+width:]
	}
}

// tailText is Text for the end of raw.
func tailText(raw []byte, room int) (text string, used int) {
	for excess := textSize(raw) - room; excess > 0 && len(raw) > 0; {
		_, width, size := next(raw)
		raw = raw[width:]
		excess -= size
	}
	return Text(raw, room)
}

func textSize(raw []byte) int {
	total := 0
	for len(raw) > 0 {
		_, width, size := next(raw)
		raw = raw[width:]
		total += size
	}
	return total
}

// next reads one character or escape sequence. size is what it takes in a result: 0 for a sequence.
func next(raw []byte) (r rune, width, size int) {
	if raw[0] == escape {
		width, _ = escapeWidth(raw)
		return 0, width, 0
	}
	r, width = utf8.DecodeRune(raw)
	return r, width, clip.Size(string(r))
}

// escapeWidth measures the ECMA-48 sequence that raw starts with. open is set if raw ends inside it.
func escapeWidth(raw []byte) (width int, open bool) {
	if len(raw) == 1 {
		return 1, true
	}
	width = 1
	lowestFinal := byte('0')
	switch raw[1] {
	case '[':
		width = 2
		lowestFinal = '@'
	case ']', 'P', 'X', '^', '_':
		// A string runs to a BEL, or to an ESC that starts a sequence of its own.
		end := bytes.IndexAny(raw[2:min(len(raw), maxEscape)], "\a\x1b\n")
		switch {
		case end < 0 || raw[2+end] == '\n':
			return 2, end < 0 && len(raw) < maxEscape
		case raw[2+end] == escape:
			return 2 + end, false
		}
		return 2 + end + 1, false
	}
	for width < min(len(raw), maxEscape) && raw[width] >= ' ' && raw[width] < lowestFinal {
		width++
	}
	if width < len(raw) && raw[width] >= lowestFinal && raw[width] <= '~' {
		return width + 1, false
	}
	return width, width == len(raw)
}

// Whole returns raw without the unfinished character or escape sequence that it may end in.
func Whole(raw []byte) []byte {
	if i := bytes.LastIndexByte(raw, escape); i >= 0 {
		if _, open := escapeWidth(raw[i:]); open {
			return raw[:i]
		}
	}
	for i := len(raw) - 1; i >= max(0, len(raw)-utf8.UTFMax); i-- {
		if utf8.RuneStart(raw[i]) {
			if !utf8.FullRune(raw[i:]) {
				return raw[:i]
			}
			break
		}
	}
	return raw
}

// IsBinary reports whether raw holds a NUL or is not UTF-8.
func IsBinary(raw []byte) bool { return bytes.IndexByte(raw, 0) >= 0 || !utf8.Valid(raw) }

// isOpaque tells data that is no use as text from text with a few odd bytes, such as Latin-1.
func isOpaque(raw []byte) bool {
	// Latin-1 prose has well under 30% of such bytes, and compressed data about half.
	odd := bytes.Count(raw, []byte{0}) + len(raw) - len(bytes.ToValidUTF8(raw, nil))
	return len(raw) > 64 && odd*10 > len(raw)*3
}
