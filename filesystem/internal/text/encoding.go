// Package text shows a file as lines of UTF-8, and changes it without
// disturbing its encoding, its line ends or any byte that was not asked for.
package text

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// SampleSize is how much of a file's start decides whether it is binary.
const SampleSize = 8 << 10

// ErrBinary is for a file that is not text.
var ErrBinary = errors.New("it is binary: it has NUL bytes")

// IsBinary reports whether text that starts so, once decoded, is binary.
func IsBinary(start []byte) bool { return bytes.IndexByte(start[:min(len(start), SampleSize)], 0) >= 0 }

// An Encoding is named by the byte order mark that declares it. Nothing is guessed.
type Encoding string

// The encodings.
const (
	UTF8       Encoding = ""
	MarkedUTF8 Encoding = "\xef\xbb\xbf"
	UTF16LE    Encoding = "\xff\xfe"
	UTF16BE    Encoding = "\xfe\xff"
)

// Detect returns the encoding of a file that starts so.
func Detect(start []byte) Encoding {
	for _, e := range []Encoding{MarkedUTF8, UTF16LE, UTF16BE} {
		if bytes.HasPrefix(start, []byte(e)) {
			return e
		}
	}
	return UTF8
}

func (e Encoding) isUTF16() bool { return e == UTF16LE || e == UTF16BE }

func (e Encoding) codec() encoding.Encoding {
	switch e {
	case UTF16LE:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case UTF16BE:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop // which keeps bytes that are not UTF-8
}

// Reader decodes a file from its start, leaving out the mark.
func (e Encoding) Reader(file io.Reader) io.Reader {
	if e == UTF8 {
		return file
	}
	_, _ = io.CopyN(io.Discard, file, int64(len(e))) // the next read fails in the same way
	return e.codec().NewDecoder().Reader(file)
}

// Encode returns s in the encoding, without a mark.
func (e Encoding) Encode(s string) string {
	if !e.isUTF16() {
		return s
	}
	encoded, _ := e.codec().NewEncoder().String(s) // every character has a form in UTF-16
	return encoded
}
