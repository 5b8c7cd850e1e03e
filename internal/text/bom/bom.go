// Package bom reads text as editors save it, with or without a byte order mark.
package bom

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data without its mark, as UTF-8 if the mark named UTF-16. Data without a mark is unchanged.
func Decode(data []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // invalid UTF-16 is replaced, not refused
	return decoded
}

// NewReader is Decode for a stream.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
