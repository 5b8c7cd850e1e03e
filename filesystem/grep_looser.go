package main

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/search/words"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// looserTime bounds each further search after one that found nothing.
const looserTime = time.Second

// grepOrHint is grep, which after finding nothing says what a looser search finds. Small models seldom search a second time.
func (f *files) grepOrHint(ctx context.Context, args grepArgs) (grepResult, error) {
	result, err := f.grep(ctx, args)
	isWords := !strings.ContainsFunc(args.Pat, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != ' ' })
	if err != nil || result.Count > 0 || args.Offset > 0 || !isWords {
		return result, err
	}
	if found, how := f.grepLoosely(ctx, args); found.Count > 0 {
		lines := clip.Abbreviate(strings.Join(found.Matches[:min(found.Count, 5)], "; "), 600)
		result.Note = note.Join(result.Note, fmt.Sprintf("Nothing matches as given. %s: %s", how, lines))
	}
	return result, nil
}

// grepLoosely takes the pattern as plain text in any letter case, and then looks for its single words. It says which it was.
func (f *files) grepLoosely(ctx context.Context, args grepArgs) (found grepResult, how string) {
	ctx, cancel := context.WithTimeout(ctx, looserTime)
	defer cancel()
	triedCase := args.IgnoreCase
	args.IgnoreCase = true
	args.Literal = true
	if !triedCase {
		if found, err := f.grep(ctx, args); err == nil && found.Count > 0 {
			return found, "In any letter case"
		}
	}
	var stemmer words.Stemmer
	var starts []string
	for _, w := range words.Query(args.Pat) {
		// A stem such as "batteri" is not always the start of its word.
		start := stemmer.Stem(w)
		for !strings.HasPrefix(strings.ToLower(w.Text), start) {
			start = start[:len(start)-1]
		}
		if len(start) > 2 && utf8.ValidString(start) && !strings.EqualFold(start, args.Pat) {
			starts = append(starts, regexp.QuoteMeta(start))
		}
	}
	if len(starts) == 0 {
		return grepResult{}, ""
	}
	args.Literal = false
	args.Pat = strings.Join(starts, "|")
	found, _ = f.grep(ctx, args) // a search that ran out of time has found nothing
	return found, "With any of " + strings.Join(starts, ", ")
}
