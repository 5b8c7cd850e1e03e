package policy

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// This file refuses an entry of a block list that would block nothing.

// checkTyped refuses the characters that an editor, a web page or YAML's double quotes put in place of what was meant.
func checkTyped(entry string) error {
	for _, r := range entry {
		switch {
		case unicode.IsControl(r) && r != '\t':
			return fmt.Errorf(`%q holds the control character %q; in double quotes a backslash must be doubled, so use single ones`, entry, r)
		case r > unicode.MaxASCII && unicode.In(r, unicode.Z, unicode.Cf, unicode.Quotation_Mark, unicode.Dash):
			return fmt.Errorf("%q holds %#U, which no command has; type a plain quote, dash or space there", entry, r)
		}
	}
	return nil
}

func compilePattern(text string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(text)
	if err != nil {
		return nil, err
	}
	parsed, _ := syntax.Parse(text, syntax.Perl) // as Compile has just done
	program, _ := syntax.Compile(parsed.Simplify())
	if !canMatch(program) {
		return nil, fmt.Errorf(`%q can match nothing; put a backslash before a $ or ^ that is meant as text`, text)
	}
	return pattern, checkTyped(text)
}

// canMatch looks for a way through the program. Anchors and word boundaries depend only on the kinds
// of the characters before and after, so one character of each kind stands for all.
func canMatch(program *syntax.Prog) bool {
	const edge = -1
	kinds := []rune{edge, '\n', 'a', ' '}
	type place struct {
		step          uint32
		before, after rune
	}
	var open []place
	for _, before := range kinds {
		for _, after := range kinds {
			open = append(open, place{uint32(program.Start), before, after})
		}
	}
	for seen := map[place]bool{}; len(open) > 0; open = open[1:] {
		at := open[0]
		if seen[at] {
			continue
		}
		seen[at] = true
		switch step := &program.Inst[at.step]; step.Op {
		case syntax.InstMatch:
			return true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			open = append(open, place{step.Out, at.before, at.after}, place{step.Arg, at.before, at.after})
		case syntax.InstCapture, syntax.InstNop, syntax.InstEmptyWidth:
			if step.Op != syntax.InstEmptyWidth || step.MatchEmptyWidth(at.before, at.after) {
				open = append(open, place{step.Out, at.before, at.after})
			}
		default:
			if at.after != edge && takesKind(step, at.after) {
				for _, after := range kinds {
					open = append(open, place{step.Out, at.after, after})
				}
			}
		}
	}
	return false
}

// takesKind reports whether a step takes any character of the same kind as the given one.
func takesKind(step *syntax.Inst, kind rune) bool {
	candidates := slices.Clone(step.Rune) // the ends of its ranges, which cover what lies beyond ASCII
	for r := range rune(utf8.RuneSelf) {
		candidates = append(candidates, r)
	}
	return slices.ContainsFunc(candidates, func(r rune) bool {
		return step.MatchRune(r) && syntax.IsWordChar(r) == syntax.IsWordChar(kind) && (r == '\n') == (kind == '\n')
	})
}
