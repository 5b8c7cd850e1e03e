package main

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/mcps/mcps/internal/agent/runs"
)

// An event is a line of --format=json.
type event struct {
	Type, SessionID string
	Part            part
	Error           struct {
		Name string
		Data struct{ Message string }
	}
}

type part struct {
	Text, Tool, Reason string
	State              struct {
		Status, Output, Error string
		Input                 json.RawMessage
	}
	Cost   float64
	Tokens struct {
		Input, Output, Reasoning int
		Cache                    struct{ Read, Write int }
	}
}

func read(line []byte, report *runs.Report) string {
	var e event
	_ = json.Unmarshal(line, &e) // a field of an unforeseen type spoils only itself
	report.Conversation = cmp.Or(e.SessionID, report.Conversation)
	switch e.Type {
	case "":
		return string(line)
	case "step_start": // the answer is the text of the last step
		report.Answer = ""
		report.Finished = false
		report.Activity = cmp.Or(report.Activity, "working")
	case "text":
		report.Answer = strings.TrimPrefix(report.Answer+"\n"+e.Part.Text, "\n")
		return report.Doing(e.Part.Text)
	case "reasoning":
		return report.Doing("[thinking] " + e.Part.Text)
	case "tool_use":
		return e.Part.readTool(report)
	case "step_finish":
		e.Part.readStep(report)
	case "error":
		report.Error = cmp.Or(e.Error.Data.Message, e.Error.Name, "opencode reported an error")
		return "[error] " + report.Error
	}
	return ""
}

func (p part) readTool(report *runs.Report) string {
	call := report.Doing(runs.ToolCall(p.Tool, p.State.Input))
	switch {
	case p.State.Status != "error":
		return call + "\n[tool result] " + runs.Brief(p.State.Output)
	// Only the wording tells a denial from another failure.
	case strings.Contains(p.State.Error, "rejected permission"), strings.Contains(p.State.Error, "specified a rule which prevents"):
		report.Deny(p.Tool)
		return call + "\n[denied] " + p.Tool
	}
	return call + "\n[tool error] " + runs.Brief(p.State.Error)
}

func (p part) readStep(report *runs.Report) {
	report.Finished = p.Reason != "tool-calls"
	report.CutOff = p.Reason == "length"
	report.Turns++
	report.Cost += p.Cost
	report.Tokens.Input += p.Tokens.Input
	report.Tokens.Output += p.Tokens.Output + p.Tokens.Reasoning
	report.Tokens.CacheRead += p.Tokens.Cache.Read
	report.Tokens.CacheWrite += p.Tokens.Cache.Write
}
