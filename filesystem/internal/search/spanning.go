package search

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/mcps/mcps/filesystem/internal/text"
)

// maxMatches bounds the matches in one line or, for a pattern that spans lines, in one file.
const maxMatches = 1_000_000

// ErrTooLarge is for a file that cannot be searched across lines.
var ErrTooLarge = fmt.Errorf("a search across lines takes files of at most %d MiB and a million matches", text.MaxSize>>20)

// scanWhole calls found with the whole lines of each match. Matches that share a line are given as one.
func (s *Scanner) scanWhole(file io.Reader, found func(number int, lines []byte) bool) error {
	content, err := io.ReadAll(io.LimitReader(file, text.MaxSize+1))
	if err != nil {
		return err
	}
	if len(content) > text.MaxSize {
		return ErrTooLarge
	}
	if bytes.IndexByte(content, '\r') >= 0 {
		content = bytes.ReplaceAll(content, []byte("\r\n"), newline)
	}
	occurs := func(n needle) bool { return n.index(content, 0) < len(content) }
	if len(s.pattern.needles) > 0 && !slices.ContainsFunc(s.pattern.needles, occurs) {
		return nil
	}
	matches := s.pattern.regexp.FindAllIndex(content, maxMatches+1)
	if len(matches) > maxMatches {
		return ErrTooLarge
	}
	number := 1
	counted := 0
	for len(matches) > 0 {
		start := bytes.LastIndexByte(content[:matches[0][0]], '\n') + 1
		if start == len(content) {
			break // an empty match after the last line
		}
		end := matches[0][0]
		for ; len(matches) > 0 && matches[0][0] <= end; matches = matches[1:] {
			end = max(end, matches[0][1]-1)
			rest, _, _ := bytes.Cut(content[end:], newline)
			end += len(rest)
		}
		number += bytes.Count(content[counted:start], newline)
		counted = start
		if !found(number, content[start:end]) {
			break
		}
	}
	return nil
}
