package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/filesystem/internal/search"
	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/document"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/protect"
	"github.com/mcps/mcps/internal/system/walk"
	"github.com/mcps/mcps/internal/text/note"
)

const (
	// matchWidth is how many bytes of a long line are shown, and matchHeight how many lines of a long match.
	matchWidth  = 300
	matchHeight = 40
)

var errLinkNotFollowed = errors.New("a link to a folder, or to nothing that may be read")

// A searcher is one run of grep.
type searcher struct {
	*tree
	files     *files
	pattern   *search.Pattern
	filesOnly bool
	skipLinks bool
	// inDocuments searches their text, and phrase then takes the place of pattern in a PDF, unless it is nil.
	inDocuments bool
	phrase      *search.Pattern
	// indented keeps the white space around a line. Only a line that stands alone in JSON is trimmed, as programs expect.
	indented bool
	// Matches after pageEnd are only counted, and the search stops at enough.
	pageEnd, enough int

	binary, documents, links, tooLarge, protected, failed walk.Tally

	partial walk.Tally            // documents that have parts without text
	refused map[string]walk.Tally // documents, by the reason
}

type match struct {
	file       string
	line, last int
	lines      []string
	cut        bool           // lines are only a part of the match
	source     *document.Text // nil for a text file
}

// findings are what a few files held.
type findings struct {
	matches []match
	count   int
	skipped []skip
	partial []string
	err     error
}

type skip struct {
	path string
	why  error
}

// run returns the matches from offset to pageEnd, and how many it saw in all.
func (s *searcher) run(ctx context.Context, offset int) (page []match, seen int, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if _, info, err := s.files.existing(s.from); err != nil || !info.IsDir() {
		found, err := s.oneFile(ctx)
		s.tally(found)
		return found.matches[min(offset, len(found.matches)):], found.count, err
	}
	entries, err := s.files.walk(ctx, s.tree, ".")
	if err != nil {
		return nil, 0, err
	}
	newWorker := func() func([]walk.Entry) findings {
		scanner := search.NewScanner(s.pattern)
		return func(batch []walk.Entry) findings { return s.batch(ctx, scanner, batch) }
	}
	for found := range walk.InParallel(entries, newWorker) {
		for i, m := range found.matches {
			if offset <= seen+i && seen+i < s.pageEnd {
				page = append(page, m)
			}
		}
		s.tally(found)
		seen += found.count
		err = found.err
		if seen >= s.enough || err != nil {
			cancel()
			break
		}
	}
	return page, seen, err
}

func (s *searcher) oneFile(ctx context.Context) (found findings, err error) {
	if kind := documentKinds[extension(s.from)]; kind != "" && !s.inDocuments && !s.files.isMissing(s.from) {
		return found, s.files.explain("change", s.from, documentError{kind})
	}
	file, info, err := s.files.open(s.from)
	if err != nil {
		return found, err
	}
	defer file.Close()
	if s.inDocuments && (isDocument(s.from) || document.Likely(startOf(file))) {
		err = s.scanDocument(ctx, search.NewScanner(s.pattern), file, info, s.from, &found)
		return found, s.files.explain("search", s.from, err)
	}
	err = s.scan(ctx, search.NewScanner(s.pattern), withoutWaiting(file), func() string { return s.from }, &found)
	return found, s.files.explain("search", s.from, err)
}

func (s *searcher) batch(ctx context.Context, scanner *search.Scanner, batch []walk.Entry) (found findings) {
	defer background.Recover(s.files.log, &found.err)
	folder := filepath.Dir(batch[0].Place().Path) // a batch is from one folder
	hides := s.files.protected.HidesIn(folder)
	for _, entry := range batch {
		if found.count >= s.enough || ctx.Err() != nil {
			break
		}
		var file io.ReadCloser
		var err error
		switch {
		case hides(entry.Name()):
			err = protect.ErrProtected
		case s.inDocuments && isDocument(entry.Path):
			err = s.documentEntry(ctx, scanner, entry, &found)
		case documentKinds[extension(entry.Path)] != "":
			err = documentError{}
		case entry.Type()&fs.ModeSymlink != 0 && s.skipLinks:
			err = errLinkNotFollowed
		case entry.Type()&fs.ModeSymlink != 0:
			file, err = s.follow(entry)
		case !entry.Type().IsRegular():
			err = text.ErrBinary // a pipe or a device
		default:
			file, err = entry.Open()
		}
		if err == nil && file != nil {
			screened := s.files.protected.Screen(folder+string(filepath.Separator)+entry.Name(), file)
			err = s.scanEntry(ctx, scanner, entry, screened, &found)
			file.Close()
		}
		if err != nil {
			found.skipped = append(found.skipped, skip{entry.Path, err})
		}
	}
	return found
}

// scanEntry leaves out a hard link to a credential. Looking for that is worth it only after a match.
func (s *searcher) scanEntry(ctx context.Context, scanner *search.Scanner, entry walk.Entry, file io.Reader, found *findings) error {
	before := *found
	err := s.scan(ctx, scanner, file, func() string { return s.name(entry.Path) }, found)
	if len(found.matches) > len(before.matches) {
		if err := s.files.protected.CheckScreened(entry.Place()); err != nil {
			*found = before
			return err
		}
	}
	return err
}

func (s *searcher) follow(link walk.Entry) (io.ReadCloser, error) {
	place, err := s.files.readable(link.Place().Path)
	if errors.Is(err, protect.ErrProtected) {
		return nil, err
	}
	if err == nil {
		if file, _, err := place.OpenRegular(os.O_RDONLY); err == nil {
			return withoutWaiting(file), nil
		}
	}
	return nil, errLinkNotFollowed
}

// withoutWaiting reads by position, because a plain read of some files in /proc waits for ever.
func withoutWaiting(file *os.File) io.ReadCloser {
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, 0, math.MaxInt64), file}
}

func (s *searcher) scan(ctx context.Context, scanner *search.Scanner, file io.Reader, name func() string, found *findings) error {
	return scanner.Scan(ctx, file, func(number int, line []byte) bool {
		found.count++
		if found.count <= s.pageEnd {
			found.matches = append(found.matches, s.describe(name(), number, line))
		}
		return !s.filesOnly && found.count < s.enough
	})
}

func (s *searcher) describe(file string, number int, matched []byte) match {
	m := match{file: file, line: number, last: number + bytes.Count(matched, []byte("\n"))}
	if !s.indented {
		matched = bytes.TrimSpace(matched)
	}
	for line := range bytes.SplitSeq(matched, []byte("\n")) {
		if len(m.lines) == matchHeight {
			m.lines = append(m.lines, fmt.Sprintf("… [to line %d]", m.last))
			m.cut = true
			break
		}
		at := 0
		if len(line) > matchWidth {
			at = s.pattern.Index(line)
			m.cut = true
		}
		m.lines = append(m.lines, excerpt(line, at))
	}
	return m
}

// excerpt returns a line or, if it is long, the part around a position.
func excerpt(line []byte, at int) string { return text.Printable(text.Window(line, at, matchWidth)) }

func (s *searcher) tally(found findings) {
	for _, name := range slices.Compact(found.partial) {
		s.partial.Add(name)
	}
	for _, file := range found.skipped {
		_, isRefused := errors.AsType[documentSkip](file.why)
		switch {
		case errors.Is(file.why, protect.ErrProtected):
			s.protected.Add(file.path)
		case errors.Is(file.why, text.ErrBinary):
			s.binary.Add(file.path)
		case isRefused:
			if s.refused == nil {
				s.refused = map[string]walk.Tally{}
			}
			refused := s.refused[whyNotSearched(file.why)]
			refused.Add(file.path)
			s.refused[whyNotSearched(file.why)] = refused
		case errors.Is(file.why, documentError{}):
			s.documents.Add(file.path)
		case errors.Is(file.why, search.ErrTooLarge):
			s.tooLarge.Add(file.path)
		case errors.Is(file.why, errLinkNotFollowed):
			s.links.Add(file.path)
		default:
			s.failed.Add(file.path)
		}
	}
}

func (s *searcher) leftOut() note.List {
	said := s.tree.leftOut()
	s.tell(&said, s.protected, fmt.Sprintf("Credential files not searched (%d; see MCP_ALLOWED_FILES)", s.protected.Count))
	s.tell(&said, s.failed, "Files that could not be read")
	s.tell(&said, s.links, "Links not followed")
	s.tell(&said, s.tooLarge, "Files too large to search across lines")
	s.tell(&said, s.documents, fmt.Sprintf("Documents, which cannot be changed as text (%d)", s.documents.Count))
	for _, why := range slices.Sorted(maps.Keys(s.refused)) {
		s.tell(&said, s.refused[why], fmt.Sprintf("%s (%d)", why, s.refused[why].Count))
	}
	if s.partial.Count > 0 {
		said.Addf("Documents with scanned or blank pages, or attachments, which were not searched (%d): %s.",
			s.partial.Count, strings.Join(s.partial.First, ", "))
	}
	if s.binary.Count > 0 {
		said.Addf("Binary or special files skipped: %d.", s.binary.Count)
	}
	return said
}
