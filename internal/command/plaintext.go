package command

// This file lays results out for MCP_RESULT_FORMAT=text. The facts stand on the first line, where no output can imitate them.
// stdout follows as it is, then stderr below [stderr] and a terminal's screen below [screen]. The script is not sent back.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/mcp/plaintext"
)

// Fact words a field for the first line of a plain result, unless it is empty.
func Fact(name, value string) string {
	if value == "" {
		return ""
	}
	if strings.ContainsAny(value, ",\r\n") {
		value = strconv.Quote(value)
	}
	return name + ": " + value
}

// PlainText returns how the script ended, and its output.
func (r Result) PlainText() string { return r.PlainTextWith() }

// PlainTextWith is PlainText with a server's own facts.
func (r Result) PlainTextWith(facts ...string) string {
	state := State{JobID: r.JobID, Status: r.Status, Error: r.Error}
	if r.Status != running {
		state.ExitCode = &r.ExitCode
	}
	return r.layOut(append(state.facts(), facts...))
}

// PlainText returns the job's state, and its new output.
func (r JobResult) PlainText() string {
	r.JobID = "" // the caller gave it
	return r.layOut(append(r.facts(), Fact("match", r.Match)))
}

func (s State) facts() []string {
	facts := []string{Fact("job_id", s.JobID), Fact("status", s.Status)}
	if s.ExitCode != nil {
		facts = append(facts, Fact("exit_code", strconv.Itoa(*s.ExitCode)))
		if s.Error == fmt.Sprintf("exit status %d", *s.ExitCode) {
			return facts
		}
	}
	return append(facts, Fact("error", s.Error))
}

// layOut leaves out the flags that a note or a mark in the output already words.
func (o Output) layOut(facts []string) string {
	facts = append(facts, Fact("encoding", o.Encoding))
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	parts := []string{strings.Join(facts, ", ")}
	add := func(heading, text string) {
		if text == "" {
			return
		}
		text = strings.TrimSuffix(text, "\n")
		if strings.Contains(text, "[stderr]") || strings.Contains(text, "[screen]") {
			text = plaintext.Fenced(text)
		}
		parts = append(parts, heading+text)
	}
	add("", o.Stdout)
	add("[stderr]\n", o.Stderr)
	add("[screen]\n", o.Screen)
	return strings.Join(parts, "\n")
}
