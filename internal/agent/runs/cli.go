// Package runs starts a coding CLI in the background, follows what it reports,
// and keeps its logs for a while.
package runs

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/text/clip"
)

const maxDenied = 20

// A CLI is what differs between coding programs.
type CLI struct {
	Name string
	// Invoke returns the program's arguments, and the text for its stdin.
	Invoke func(Request) (args []string, prompt string, err error)
	// Read adds a line of stdout to the report, and returns it as a person would read it.
	Read func(line []byte, report *Report) string
}

// A Request asks for a run.
type Request struct {
	Message, Title, Model string
	Files                 []string // absolute, by the time that a CLI sees them
	Thinking              bool
	AllowedTools          string
	Resume                string // a run to continue; a CLI sees its own id for the conversation
	Continue              bool   // continue the latest conversation in Dir
	Dir                   string // absolute, by the time that a CLI sees it
	Worktree              bool
	Timeout               time.Duration
	ID                    string // set by the Manager
}

// A Report is what a CLI has said about its run.
type Report struct {
	Conversation string   `json:"conversation_id,omitempty"`
	Activity     string   `json:"activity,omitempty"`
	Answer       string   `json:"answer,omitempty"`
	Error        string   `json:"error,omitempty"`
	Cost         float64  `json:"cost_usd"`
	Tokens       Tokens   `json:"tokens"`
	Turns        int      `json:"turns"`
	Denied       []string `json:"denied_tools,omitempty"`
	// CutOff says that the model reached its token limit within the answer.
	CutOff bool `json:"cut_off,omitempty"`
	// Finished says that the CLI came to a final answer.
	Finished bool `json:"-"`
	// Turn names the model's latest message, for a CLI that prints one in parts.
	Turn string `json:"-"`
}

// Tokens are a run's totals.
type Tokens struct {
	Input      int `json:"input"`
	Output     int `json:"output"`
	CacheRead  int `json:"cache_read,omitempty"`
	CacheWrite int `json:"cache_write,omitempty"`
}

// Deny notes a tool that the agent was not allowed to use.
func (r *Report) Deny(name string) {
	name = Brief(name)
	if len(r.Denied) < maxDenied && !slices.Contains(r.Denied, name) {
		r.Denied = append(r.Denied, name)
	}
}

// Doing sets the activity, and returns it whole for the readable log.
func (r *Report) Doing(text string) string {
	if strings.TrimSpace(text) != "" {
		r.Activity = Brief(text)
	}
	return text
}

// Brief returns the start of a text, on one line.
func Brief(text string) string {
	return clip.Abbreviate(strings.Join(strings.Fields(clip.Abbreviate(text, 1000)), " "), 200)
}

// ToolCall describes a call in one line.
func ToolCall(name string, input json.RawMessage) string {
	return "[tool] " + Brief(name+" "+string(input))
}

// Flags returns --name=value for each pair of a name and a value that is not
// empty. In that form no value can be taken for a flag.
func Flags(pairs ...string) (flags []string) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			flags = append(flags, "--"+pair[0]+"="+pair[1])
		}
	}
	return flags
}
