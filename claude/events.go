package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mcps/mcps/internal/agent/runs"
)

// An event is a line of --output-format=stream-json.
type event struct {
	Type, Subtype string
	SessionID     string          `json:"session_id"`
	Parent        string          `json:"parent_tool_use_id"` // set for a subagent
	Message       json.RawMessage // an object, or a string in a denial
	ToolName      string          `json:"tool_name"`
	Attempt       int
	Error         any

	Result     string
	Errors     []string
	IsError    bool    `json:"is_error"`
	StopReason string  `json:"stop_reason"`
	Turns      int     `json:"num_turns"`
	Cost       float64 `json:"total_cost_usd"`
	Usage      struct {
		Input      int `json:"input_tokens"`
		Output     int `json:"output_tokens"`
		CacheRead  int `json:"cache_read_input_tokens"`
		CacheWrite int `json:"cache_creation_input_tokens"`
	}
	Denials []struct {
		ToolName string `json:"tool_name"`
	} `json:"permission_denials"`
}

type message struct {
	ID      string
	Content []block
}

type block struct {
	Type, Text, Thinking, Name string
	Input, Content             json.RawMessage
	IsError                    bool `json:"is_error"`
}

func read(line []byte, report *runs.Report) string {
	var e event
	_ = json.Unmarshal(line, &e) // a field of an unforeseen type spoils only itself
	if e.Type == "" {
		return string(line)
	}
	report.Conversation = cmp.Or(e.SessionID, report.Conversation)
	switch {
	case e.Type == "assistant", e.Type == "user":
		return e.readMessage(report)
	case e.Type == "result":
		return e.readResult(report)
	case e.Subtype == "permission_denied":
		report.Deny(e.ToolName)
		return "[denied] " + e.ToolName
	case e.Subtype == "api_retry":
		return report.Doing(fmt.Sprintf("[retry %d] the model's API failed: %v", e.Attempt, e.Error))
	}
	return ""
}

func (e event) readMessage(report *runs.Report) string {
	var m message
	_ = json.Unmarshal(e.Message, &m) // content that is a plain string is the prompt, repeated
	isMain := e.Type == "assistant" && e.Parent == ""
	if isMain && m.ID != report.Turn {
		report.Turn = m.ID
		report.Turns++
	}
	var lines []string
	for _, b := range m.Content {
		switch {
		case b.Type == "text" && isMain:
			report.Answer = b.Text
			lines = append(lines, report.Doing(b.Text))
		case b.Type == "thinking" && b.Thinking != "":
			lines = append(lines, report.Doing("[thinking] "+b.Thinking))
		case b.Type == "tool_use":
			lines = append(lines, report.Doing(runs.ToolCall(b.Name, b.Input)))
		case b.Type == "tool_result" && b.IsError:
			lines = append(lines, "[tool error] "+b.output())
		case b.Type == "tool_result":
			lines = append(lines, "[tool result] "+b.output())
		}
	}
	return strings.Join(lines, "\n")
}

// output is the start of a tool's result, which is a string or a list of blocks.
func (b block) output() string {
	var text string
	var blocks []block
	if json.Unmarshal(b.Content, &text) != nil && json.Unmarshal(b.Content, &blocks) == nil && len(blocks) > 0 {
		text = blocks[0].Text
	}
	return runs.Brief(text)
}

func (e event) readResult(report *runs.Report) string {
	logged := report.Answer
	report.Finished = true
	report.Answer = e.Result
	report.Error = ""
	report.CutOff = e.StopReason == "max_tokens"
	report.Turns = e.Turns
	report.Cost = e.Cost
	report.Tokens = runs.Tokens(e.Usage)
	for _, denial := range e.Denials {
		report.Deny(denial.ToolName)
	}
	// A failure of the API has the subtype "success".
	if e.IsError || strings.HasPrefix(e.Subtype, "error") {
		report.Answer = ""
		report.Error = cmp.Or(strings.Join(e.Errors, "; "), e.Result, "Claude Code reported an error: "+e.Subtype)
		return "[error] " + report.Error
	}
	if e.Result == logged {
		return ""
	}
	return e.Result
}
