package main

import (
	"context"
	"encoding/base64"
	"fmt"

	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/shell/internal/command"
)

type readOutputArgs struct {
	jobArgs
	Stream string `json:"stream,omitempty" enum:"stdout,stderr" default:"stdout" help:"Which output"`
	Offset int64  `json:"offset,omitempty" min:"0" help:"Bytes to skip"`
	Base64 bool   `json:"base64,omitempty" help:"Return the output as base64"`
}

type readOutputResult struct {
	Output     string `json:"output"`
	Offset     int64  `json:"offset"`
	Total      int64  `json:"total"`
	Truncated  bool   `json:"truncated"`
	NextOffset int64  `json:"next_offset,omitempty"`
	Binary     bool   `json:"binary,omitempty"`
	Note       string `json:"note,omitempty"`
}

func (s *shell) readOutput(ctx context.Context, args readOutputArgs) (readOutputResult, error) {
	job, err := s.jobs.Find(ctx, args.JobID)
	if err != nil {
		return readOutputResult{}, err
	}
	spool := job.Stdout
	running := job.State().Status == command.Running
	if args.Stream == "stderr" {
		spool = job.Stderr
	}
	page, err := spool.Page(args.Offset, proc.CaptureSize(s.env.Limit))
	if err != nil {
		return readOutputResult{}, err
	}
	if args.Offset > page.End {
		return readOutputResult{}, fmt.Errorf(`"offset" is past the end of %s, of which %d bytes are kept`, args.Stream, page.End)
	}
	data := page.Data
	room := s.env.Limit.Room()
	if !args.Base64 && (running || page.Offset+int64(len(data)) < page.End) {
		data = proc.Whole(data)
	}
	result := readOutputResult{Offset: page.Offset, Total: page.End}
	used := min(len(data), base64.StdEncoding.DecodedLen(room))
	if args.Base64 {
		result.Output = base64.StdEncoding.EncodeToString(data[:used])
	} else {
		result.Output, used = proc.Text(data, room)
		result.Binary = proc.IsBinary(data[:used])
		result.Note = proc.Output{Binary: result.Binary}.BinaryNote()
	}
	if next := page.Offset + int64(used); next < page.End {
		result.Truncated = true
		result.NextOffset = next
	}
	if page.Offset > args.Offset || page.Capped && !result.Truncated {
		result.Note = s.spoolNote()
	}
	return result, nil
}
