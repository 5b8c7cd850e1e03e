package search

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/mcps/mcps/filesystem/internal/text"
)

const (
	// bufferSize holds most files whole, and stays in the processor's cache.
	bufferSize = 64 << 10
	// longestLine is the longest that is searched whole. A longer one is searched in pieces that overlap.
	longestLine = 16 << 20
)

var newline = []byte{'\n'}

// A Scanner searches one file after another, reusing its memory.
type Scanner struct {
	pattern   *Pattern
	automaton *automaton
	buf       []byte
	longest   int
	next      []int // where each needle next occurs in the chunk
}

// NewScanner returns a Scanner for one goroutine.
func NewScanner(p *Pattern) *Scanner {
	return &Scanner{
		pattern: p, automaton: newAutomaton(p.program),
		buf: make([]byte, bufferSize, bufferSize+slack), longest: longestLine, next: make([]int, len(p.needles)),
	}
}

// Scan calls found with each matching line, without its line end, until that returns false. For a
// pattern that spans lines it may be given several. Lines count from 1. A binary file gives text.ErrBinary.
func (s *Scanner) Scan(ctx context.Context, file io.Reader, found func(number int, line []byte) bool) error {
	s.buf = s.buf[:min(len(s.buf), bufferSize)]
	filled, err := io.ReadFull(file, s.buf)
	if encoding := text.Detect(s.buf[:filled]); encoding != text.UTF8 {
		file = encoding.Reader(io.MultiReader(bytes.NewReader(bytes.Clone(s.buf[:filled])), file))
		filled, err = io.ReadFull(file, s.buf)
	}
	if text.IsBinary(s.buf[:filled]) {
		return text.ErrBinary
	}
	if s.pattern.spansLines {
		return s.scanWhole(io.MultiReader(bytes.NewReader(s.buf[:filled]), file), found)
	}
	// A line that is searched in pieces may match in several.
	reported := 0
	once := func(number int, line []byte) bool {
		repeated := number == reported
		reported = number
		return repeated || found(number, line)
	}
	for number := 1; ctx.Err() == nil; {
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			s.search(s.buf[:filled], number, once)
			return nil
		}
		if err != nil {
			return err
		}
		// Whole lines are searched. With none in the buffer, it grows or, at its limit, is searched as it is.
		searched := bytes.LastIndexByte(s.buf, '\n') + 1
		done := searched
		if searched == 0 && len(s.buf) < s.longest {
			s.buf = slices.Grow(s.buf, len(s.buf))[:2*len(s.buf)]
		} else if searched == 0 {
			searched = filled
			done = filled - filled/16 // the rest overlaps with the next piece
		}
		if !s.search(s.buf[:searched], number, once) {
			return nil
		}
		number += bytes.Count(s.buf[:done], newline)
		kept := copy(s.buf, s.buf[done:filled])
		filled, err = io.ReadFull(file, s.buf[kept:])
		filled += kept
	}
	return ctx.Err()
}

// search goes through whole lines, of which the first has the given number.
func (s *Scanner) search(chunk []byte, number int, found func(int, []byte) bool) bool {
	for i := range s.next {
		s.next[i] = -1
	}
	counted := 0
	for from := 0; from < len(chunk); {
		at := s.candidate(chunk, from)
		if at == len(chunk) {
			break
		}
		start := from + bytes.LastIndexByte(chunk[from:at], '\n') + 1
		rest, _, _ := bytes.Cut(chunk[at:], newline)
		from = at + len(rest) + 1
		// A line that was found by a literal or a run has yet to pass the automaton.
		isRough := len(s.next) > 0 || s.pattern.sieve != nil
		if whole := chunk[start:min(from, len(chunk))]; isRough && s.automaton.candidate(whole) == len(whole) {
			continue
		}
		if line := bytes.TrimSuffix(chunk[start:from-1], []byte{'\r'}); s.pattern.regexp.Match(line) {
			number += bytes.Count(chunk[counted:start], newline)
			counted = start
			if !found(number, line) {
				return false
			}
		}
	}
	return true
}

// candidate returns a position in the next line that may match, or len(chunk).
func (s *Scanner) candidate(chunk []byte, from int) int {
	if s.pattern.sieve != nil {
		return s.pattern.sieve.index(chunk, from)
	}
	if len(s.next) == 0 {
		return from + s.automaton.candidate(chunk[from:])
	}
	for i, at := range s.next {
		if at < from {
			s.next[i] = s.pattern.needles[i].index(chunk, from)
		}
	}
	return slices.Min(s.next)
}
