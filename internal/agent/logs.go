package agent

import (
	"context"
	"fmt"
	"strings"

	"github.com/mcps/mcps/internal/agent/runs"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

type logsArgs struct {
	sessionArgs
	Lines  int    `json:"lines,omitempty" default:"100" min:"1" help:"Most lines to return"`
	Format string `json:"format,omitempty" default:"auto" enum:"auto,readable,raw,stderr" help:"readable is a short transcript, raw the JSON events, stderr only that"`
	Offset *int64 `json:"offset,omitempty" min:"0" help:"Read from this byte on (0 or a next_offset), not the last lines"`
}

type logsResult struct {
	SessionID  string `json:"session_id"`
	Status     string `json:"status"`
	Stdout     string `json:"stdout"`
	Stderr     string `json:"stderr"`
	LineCount  int    `json:"line_count"`
	TotalLines int    `json:"total_lines"`
	Truncated  bool   `json:"truncated"`
	NextOffset int64  `json:"next_offset,omitempty"`
	Note       string `json:"note,omitempty"`
}

func (s *sessions) logsTool() tool.Tool {
	return tool.New(tool.Spec{
		Name: "get_session_logs", Description: "Get the last lines of a session's output, or page through it.", Effect: tool.Reads,
	}, s.logs)
}

func (s *sessions) logs(ctx context.Context, args logsArgs) (logsResult, error) {
	run, err := s.find(ctx, args.sessionArgs)
	if err != nil {
		return logsResult{}, err
	}
	record := run.Record()
	log := s.chooseLog(args.Format)
	room := s.limit.Room()
	var asked, stderr runs.Excerpt
	if args.Offset == nil && log != runs.Stderr {
		// stderr gets half, or more beside a short log, whose bytes may double when they are escaped.
		stderrRoom := max(clip.Half.Of(room), room-2*int(record.Logs[log].Bytes))
		stderr, err = run.Tail(runs.Stderr, args.Lines, stderrRoom)
		if err != nil {
			return logsResult{}, err
		}
	}
	if args.Offset == nil {
		asked, err = run.Tail(log, args.Lines, room-clip.Size(stderr.Text))
	} else {
		asked, err = run.Page(log, *args.Offset, args.Lines, room)
	}
	result := logsResult{
		SessionID: record.ID, Status: record.Status, Stdout: s.redactor.Text(asked.Text), Stderr: s.redactor.Text(stderr.Text),
		LineCount: asked.Lines, TotalLines: asked.Of.Lines, Truncated: asked.End < asked.Of.Bytes,
	}
	if log == runs.Stderr {
		result.Stderr = result.Stdout
		result.Stdout = ""
	}
	if result.Truncated || record.Status == runs.Running {
		result.NextOffset = asked.End
	}
	if args.Offset == nil && asked.Start+stderr.Start > 0 {
		result.Truncated = true
		result.Note = "Earlier lines are left out; offset 0 reads from the start (of stderr, with format=stderr). "
	}
	if asked.Of.Lost > 0 {
		result.Note += fmt.Sprintf("The last %d bytes were not kept: the log or the disk is full.", asked.Of.Lost)
	}
	result.Note = strings.TrimSpace(result.Note)
	return result, err
}

func (s *sessions) chooseLog(format string) runs.Log {
	switch {
	case format == "stderr":
		return runs.Stderr
	case format == "raw", format == "auto" && strings.HasSuffix(s.Format, "json"):
		return runs.Stdout
	}
	return runs.Readable
}
