package search

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	// symbols are the ASCII characters and one more, which stands for all the others.
	symbols     = utf8.RuneSelf + 1
	beyondASCII = utf8.RuneSelf
	// maxStates bounds an automaton at 2 MiB. Lines that need more states are left to package regexp.
	maxStates = 4096
)

// The entries of the table that are not states. Those of states are the offsets of their rows.
const (
	unexplored = -1
	mayMatch   = -2
)

// An automaton rules out lines at the cost of one look-up for each byte. It is a DFA
// whose states are made as they are needed. It never rules out a line that matches, but
// may pass one that does not, since it cannot tell characters beyond ASCII apart.
type automaton struct {
	program *syntax.Prog
	table   []int32
	states  []state
	rows    map[string]int32
}

// A state is the instructions that are waiting for the next character, and the kind of the one before.
type state struct {
	waiting  []uint32
	previous rune // -1 at the start of a line, 'a' after a letter or digit, and otherwise ' '
}

func newAutomaton(program *syntax.Prog) *automaton {
	a := &automaton{program: program, rows: map[string]int32{}}
	a.row(state{previous: -1}) // row 0 is the start of a line
	return a
}

// candidate returns a position in the first line of text that may match, or len(text).
func (a *automaton) candidate(text []byte) int {
	row := int32(0)
	table := a.table
	for i := 0; i < len(text); i++ {
		symbol := text[i]
		if symbol >= beyondASCII {
			_, width := utf8.DecodeRune(text[i:])
			i += width - 1
			symbol = beyondASCII
		}
		next := table[row+int32(symbol)]
		if next < 0 {
			if next == unexplored {
				next = a.explore(a.states[row/symbols], rune(symbol))
				table = a.table
				table[row+int32(symbol)] = next
			}
			if next == mayMatch {
				return i
			}
		}
		row = next
	}
	if row != 0 && a.explore(a.states[row/symbols], '\n') == mayMatch {
		return len(text) - 1 // the last line has no end
	}
	return len(text)
}

// explore works out one entry of the table.
func (a *automaton) explore(from state, symbol rune) int32 {
	if symbol == '\n' || symbol == '\r' { // which may be the start of \r\n
		if _, matched := a.follow(from, -1); matched {
			return mayMatch
		}
	}
	if symbol == '\n' {
		return 0
	}
	reading, matched := a.follow(from, symbol)
	if matched {
		return mayMatch
	}
	to := state{previous: ' '}
	if syntax.IsWordChar(symbol) {
		to.previous = 'a'
	}
	for _, instruction := range reading {
		if takes(instruction, symbol) {
			to.waiting = append(to.waiting, instruction.Out)
		}
	}
	slices.Sort(to.waiting)
	to.waiting = slices.Compact(to.waiting)
	return a.row(to)
}

// follow takes every step that reads nothing, given the next character or -1. A match may also start here.
func (a *automaton) follow(from state, next rune) (reading []*syntax.Inst, matched bool) {
	holds := syntax.EmptyOpContext(from.previous, next)
	seen := make([]bool, len(a.program.Inst))
	pending := append(slices.Clone(from.waiting), uint32(a.program.Start))
	for len(pending) > 0 {
		number := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[number] {
			continue
		}
		seen[number] = true
		switch instruction := &a.program.Inst[number]; instruction.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, instruction.Out, instruction.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, instruction.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(instruction.Arg)&^holds == 0 {
				pending = append(pending, instruction.Out)
			}
		default:
			reading = append(reading, instruction)
		}
	}
	return reading, false
}

func takes(instruction *syntax.Inst, symbol rune) bool {
	if symbol != beyondASCII {
		return instruction.MatchRune(symbol)
	}
	// The runes are the bounds of ranges in rising order, or one character that may have other cases.
	highest := slices.Max(append([]rune{0}, instruction.Rune...))
	if len(instruction.Rune) == 1 && syntax.Flags(instruction.Arg)&syntax.FoldCase != 0 {
		first := instruction.Rune[0]
		for other := unicode.SimpleFold(first); other != first; other = unicode.SimpleFold(other) {
			highest = max(highest, other)
		}
	}
	return highest >= beyondASCII
}

// row returns the offset of a state's row, which it adds if it is new.
func (a *automaton) row(s state) int32 {
	key := []byte{byte(s.previous)}
	for _, number := range s.waiting {
		key = binary.AppendUvarint(key, uint64(number))
	}
	if row, known := a.rows[string(key)]; known {
		return row
	}
	if len(a.states) == maxStates {
		return mayMatch
	}
	row := int32(len(a.table))
	a.rows[string(key)] = row
	a.states = append(a.states, s)
	a.table = append(a.table, slices.Repeat([]int32{unexplored}, symbols)...)
	return row
}
