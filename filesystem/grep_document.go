package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/mcps/mcps/filesystem/internal/search"
	"github.com/mcps/mcps/internal/document"
	"github.com/mcps/mcps/internal/system/walk"
)

// A documentSkip is why a document in a tree was not searched.
type documentSkip struct{ error }

func (e documentSkip) Unwrap() error { return e.error }

// isDocument goes by the name, since opening each file of a tree twice would cost too much.
func isDocument(path string) bool {
	return documentKinds[extension(path)] != "" || extension(path) == ".eml"
}

var plainWords = regexp.MustCompile(`^[\pL\pN'’&,-]+(?: [\pL\pN'’&,-]+)+$`)

// acrossLines returns a pattern for a phrase wherever its lines break, or nil if the pattern is more than words.
// A PDF's lines end anywhere.
func acrossLines(args grepArgs) *search.Pattern {
	if !plainWords.MatchString(args.Pat) && (!args.Literal || !strings.Contains(args.Pat, " ")) {
		return nil
	}
	expression := strings.ReplaceAll(regexp.QuoteMeta(args.Pat), " ", `[ \n]`)
	pattern, _ := search.Compile(expression, search.Options{IgnoreCase: args.IgnoreCase, Multiline: true}) // quoted text always compiles
	return pattern
}

func (s *searcher) documentEntry(ctx context.Context, scanner *search.Scanner, entry walk.Entry, found *findings) error {
	before := *found
	place := entry.Place()
	if entry.Type()&fs.ModeSymlink != 0 {
		var err error
		place, err = s.files.readable(place.Path)
		if err != nil {
			return errLinkNotFollowed
		}
	}
	file, info, err := place.OpenRegular(os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	err = s.scanDocument(ctx, scanner, file, info, s.name(entry.Path), found)
	// As for any file, a hard link to a credential is looked for only after a match.
	if found.count > before.count {
		if err := s.files.protected.CheckRead(place.Path, place); err != nil {
			*found = before
			return err
		}
	}
	if err != nil {
		return documentSkip{err}
	}
	return nil
}

// scanDocument searches the text that read shows, a PDF in the same runs of pages.
func (s *searcher) scanDocument(
	ctx context.Context, scanner *search.Scanner, file *os.File, info fs.FileInfo, name string, found *findings,
) error {
	options := document.Options{IsMail: extension(name) == ".eml"}
	if extension(name) == ".pdf" {
		options.Pages = document.Range{First: 1, Last: pagesAtOnce}
	}
	before := found.count
	for {
		converted, err := s.files.documents.Text(ctx, file, info, options)
		if errors.Is(err, document.ErrUnknown) { // it is only named as one
			content := s.files.protected.Screen(file.Name(), io.NewSectionReader(file, 0, info.Size()))
			return s.scan(ctx, scanner, content, func() string { return name }, found)
		}
		if err != nil {
			return err
		}
		if err := s.scanText(ctx, scanner, converted, name, found); err != nil {
			return err
		}
		if converted.HasGaps {
			found.partial = append(found.partial, name)
		}
		isEnough := found.count >= s.enough || s.filesOnly && found.count > before
		if isEnough || converted.Kind != document.PDF || converted.LastPage >= converted.Pages {
			return nil
		}
		options.Pages = document.Range{First: converted.LastPage + 1, Last: converted.LastPage + pagesAtOnce}
	}
}

func (s *searcher) scanText(ctx context.Context, scanner *search.Scanner, converted *document.Text, name string, found *findings) error {
	if converted.Kind == document.PDF && s.phrase != nil {
		scanner = search.NewScanner(s.phrase)
	}
	return scanner.Scan(ctx, strings.NewReader(converted.Markdown), func(number int, line []byte) bool {
		found.count++
		if found.count <= s.pageEnd {
			m := s.describe(name, number, line)
			m.source = converted
			before := ""
			if converted.Kind == document.Workbook {
				before = string(line[:max(s.pattern.Index(line), 0)])
			}
			if place := converted.Place(number, before); place != "" {
				m.lines[0] = "[" + strings.Join(strings.Fields(place), " ") + "] " + m.lines[0]
			}
			found.matches = append(found.matches, m)
		}
		return !s.filesOnly && found.count < s.enough
	})
}

// whyNotSearched is the start of the sentence that lists the documents with that fault.
func whyNotSearched(err error) string {
	switch {
	case errors.Is(err, document.ErrScanned):
		return "Scans not searched, which read_image can show"
	case errors.Is(err, document.ErrEncrypted):
		return "Encrypted documents not searched"
	case errors.Is(err, document.ErrTooLarge):
		return "Documents too large to search"
	case errors.Is(err, document.ErrUnsupported):
		return "Documents in a format that is not searched"
	}
	return "Damaged documents not searched"
}
