package main

// This file catches a write whose content is only a part of the file that it would replace.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/text/clip"
)

const partialAdvice = `use edit to change a part, or send all the text; "raw" stores it as it is`

var (
	// aside is a line that is only a comment, in most languages, or a remark in brackets or between dots.
	aside = regexp.MustCompile(`^(//|/\*|\{/\*|#|<!--|--|;|%|\(\*|\[|\(|\.\.\.|…)`)
	// onlyDots is a comment with nothing else in it. Bare dots are code, in Python and YAML.
	onlyDots = regexp.MustCompile(`^(//|/\*|\{/\*|#|<!--|--|;|%|\[|\()\s*(\.\.\.|…)\W*$`)
	// omission is how a writer says that text was left out.
	omission = regexp.MustCompile(`(?i)^\W*(\.\.\.|…)\s*\pL.*(\.\.\.|…)\W*$|` +
		`(\.\.\.|…).*\b(rest|existing|remaining|previous|other|more|unchanged|same|omitted|truncated)\b|` +
		`\b(rest|remainder|existing|remaining|previous|other|original|everything)\b.*` +
		`(\b(unchanged|the same|omitted|as before|as is|(go|goes) here)\b|\.\.\.|…)|` +
		`^\W*(the )?(rest|remainder) of (the |your )?\w+( \w+)?\W*$|\bfor brevity\b|^\W*(unchanged|same as before)\W*$`)
)

// checkIsWhole refuses content that plainly leaves out the rest of before.
// fromRead means that it came with read's line numbers, and room is the size of one of read's pages.
func checkIsWhole(before, content string, fromRead bool, room int) error {
	if before == "" {
		return nil
	}
	old, sent := filledLines(before), filledLines(content)
	wasThere, isSent := setOf(old), setOf(sent)
	dropped := 0
	for _, line := range old {
		if !isSent[line] {
			dropped++
		}
	}
	if dropped < 2 {
		return nil
	}
	for _, line := range sent {
		isNewAside := len(line) < 200 && !wasThere[line] && aside.MatchString(line)
		standsForText := isNewAside && (onlyDots.MatchString(line) || omission.MatchString(line))
		if standsForText && len(sent) < len(old) {
			return fmt.Errorf("the line %q seems to stand for text that would be lost; %s", clip.Abbreviate(line, 80), partialAdvice)
		}
	}
	// A short file may well be cut on purpose. These are the signs that its end was never seen.
	const fewLines = 20
	kept := reachOf(sent, old)
	isPage := len(before) > room/2 && len(content) > room/4
	lost := len(old) - kept
	endIsGone := kept > 0 && lost >= 2 && (isPage || fromRead || kept >= fewLines && lost > kept)
	if endIsGone {
		return fmt.Errorf(`"content" is only the start of the file, so the last %d lines of text would be lost; %s`, lost, partialAdvice)
	}
	return nil
}

func filledLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			lines = append(lines, trimmed)
		}
	}
	return lines
}

func setOf(lines []string) map[string]bool {
	set := make(map[string]bool, len(lines))
	for _, line := range lines {
		set[line] = true
	}
	return set
}

// reachOf returns how many of the old lines are covered by sent, if that is their start with a few changes, or else 0.
func reachOf(sent, old []string) int {
	const ending = 3 // lines, by which the place is known
	if len(sent) == 0 {
		return 0
	}
	end := sent[max(0, len(sent)-ending):]
	slack := ending + len(sent)/10
	for at := min(len(old), len(sent)+slack); at >= max(len(end), len(sent)-slack); at-- {
		if slices.Equal(old[at-len(end):at], end) && !slices.Equal(old[len(old)-len(end):], end) {
			return at
		}
	}
	return 0
}
