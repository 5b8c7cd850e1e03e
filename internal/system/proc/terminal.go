package proc

import (
	"errors"
	"io"
)

// ErrNoTerminal is wrapped by the error for a terminal that cannot be had.
var ErrNoTerminal = errors.New("no terminal is available")

// A Size is that of a terminal, in characters.
type Size struct{ Rows, Columns int }

// Reading says whether a command waits for input from its terminal.
type Reading int

// What can be known about that.
const (
	MayBeReading Reading = iota // the system does not tell
	NotReading
	ReadingLine
	// ReadingKeys is what an editor or a prompt does, but also a program that only passes keys on, such as ssh.
	ReadingKeys
)

// Input returns the keyboard of the command's terminal, or nil if it has none.
func (p *Process) Input() io.Writer {
	if p.pipes.keyboard == nil {
		return nil
	}
	return p.pipes.keyboard
}
