package command

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/command/output"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// maxContext bounds the lines that a search holds in memory.
const maxContext = 100

type readOutputArgs struct {
	jobArgs
	Stream  string `json:"stream,omitempty" enum:"stdout,stderr,both" help:"Default stdout; a search takes both"`
	Offset  int64  `json:"offset,omitempty" help:"In bytes; negative for the tail"`
	Pattern string `json:"pattern,omitempty" alias:"filter,regex,grep" help:"Regex to find"`
	Context int    `json:"context,omitempty" alias:"-C,context_lines" min:"0" help:"Lines around a match"`
	Base64  bool   `json:"base64,omitempty" help:"For binary output"`
}

// A PageResult is a part of a job's output, or the lines of it that match.
type PageResult struct {
	Output     string    `json:"output"`
	Offset     int64     `json:"offset"`
	Total      int64     `json:"total"`
	Matches    *int      `json:"matches,omitempty"`
	Truncated  bool      `json:"truncated"`
	NextOffset int64     `json:"next_offset,omitempty"`
	Binary     bool      `json:"binary,omitempty"`
	Note       note.List `json:"note,omitempty"`
}

func (s *Store) readOutput(ctx context.Context, args readOutputArgs) (PageResult, error) {
	j, err := s.find(ctx, args.JobID)
	if err != nil {
		return PageResult{}, err
	}
	if j.terminal != nil {
		j.terminal.Flush()
	}
	var result PageResult
	if args.Pattern != "" {
		result, err = s.search(ctx, j, args)
	} else {
		result, err = s.page(j, args)
	}
	if err == nil && j.log.Status().Capped && !result.Truncated {
		result.Note.Add(s.cappedNote())
	}
	return result, err
}

func (s *Store) page(j *job, args readOutputArgs) (PageResult, error) {
	stream := map[string]output.Stream{"stderr": output.Stderr, "both": output.Both}[args.Stream] // Stdout otherwise
	mayGrow := j.Ended().IsZero()
	page, err := j.log.Page(stream, args.Offset, proc.CaptureSize(s.Result))
	if err != nil {
		return PageResult{}, err
	}
	if args.Offset > page.End {
		return PageResult{}, fmt.Errorf(`"offset" is past the end of %s, of which %d bytes are kept`, stream, page.End)
	}
	result := PageResult{Total: page.End}
	if page.Offset > startOf(args.Offset, page.End) {
		result.Note.Add(s.lostNote())
	}
	room := s.Result.Room()
	var used int
	if args.Base64 {
		used = min(len(page.Data), base64.StdEncoding.DecodedLen(room))
		result.Output = base64.StdEncoding.EncodeToString(page.Data[:used])
	} else {
		if args.Offset < 0 {
			page = fromWholeCharacter(page)
		}
		if mayGrow || page.Next() < page.End {
			page.Data = proc.Whole(page.Data)
		}
		result.Output, used = proc.Text(page.Data, room)
		result.Binary = proc.IsBinary(page.Data[:used])
		result.Note.Add(proc.Output{Binary: result.Binary}.BinaryNote())
	}
	result.Offset = page.Offset
	if next := page.Offset + int64(used); next < page.End {
		result.Truncated = true
		result.NextOffset = next
	}
	if written := j.log.Status().Written; stream == output.Both && written[output.Stdout] > 0 && written[output.Stderr] > 0 {
		result.Note.Add("This is the order of arrival, in which writes of the same moment can swap; merge=true at the start keeps it exact.")
	}
	if args.Context > 0 {
		result.Note.Add(`"context" has no effect without a "pattern".`)
	}
	return result, nil
}

// startOf turns an offset that may count from the end into one from the start.
func startOf(offset, end int64) int64 {
	if offset < 0 {
		return max(0, end+offset)
	}
	return offset
}

func fromWholeCharacter(page output.Page) output.Page {
	for i := 1; i < utf8.UTFMax && page.Offset > 0 && len(page.Data) > 0 && !utf8.RuneStart(page.Data[0]); i++ {
		page.Data = page.Data[1:]
		page.Offset++
	}
	return page
}

// search looks in both streams unless one is named. It takes them in turn, since a write to one can split a line of the other.
func (s *Store) search(ctx context.Context, j *job, args readOutputArgs) (PageResult, error) {
	pattern, patternNote, err := compile("pattern", args.Pattern)
	switch {
	case err != nil:
		return PageResult{}, err
	case args.Base64:
		return PageResult{}, errors.New(`"pattern" finds lines of text; leave "base64" out`)
	case args.Context > maxContext:
		return PageResult{}, fmt.Errorf(`"context" must be at most %d`, maxContext)
	}
	result := PageResult{Matches: new(0)}
	written := j.log.Status().Written
	streams := searched(args.Stream, written)
	room := s.Result.Room()
	for i, stream := range streams {
		heading := ""
		if len(streams) > 1 || stream == output.Stderr && args.Stream != "stderr" {
			heading = "[" + stream.String() + "]\n"
		}
		share := room
		if i < len(streams)-1 {
			share = clip.Half.Of(room)
		}
		offset := startOf(args.Offset, written[stream])
		found, err := j.log.Search(ctx, output.Search{
			Stream: stream, Offset: offset, Pattern: pattern, Context: args.Context, Room: share - clip.Size(heading),
		})
		if err != nil {
			return PageResult{}, err
		}
		if i == 0 {
			result.Offset = offset
		}
		result.Total += written[stream]
		*result.Matches += found.Matches
		if found.Matches > 0 {
			result.Output += heading + found.Text
			room -= clip.Size(heading + found.Text)
		}
		if found.Lost {
			result.Note.Add(s.lostNote())
		}
		if found.Shown < found.Matches {
			result.Truncated = true
			more := found.Matches - found.Shown
			result.Note.Add(fmt.Sprintf("%d more match in %s: go on with stream=%[2]s and offset=%d.", more, stream, found.Next))
			if len(streams) == 1 {
				result.NextOffset = found.Next
			}
		}
	}
	if *result.Matches > 0 {
		result.Note.Add("Each line starts with its offset.")
	}
	result.Note.Add(patternNote)
	return result, nil
}

// searched returns the stream that is named, or else those that have any output.
func searched(name string, written [2]int64) []output.Stream {
	switch {
	case name == "stdout", name != "stderr" && written[output.Stderr] == 0:
		return []output.Stream{output.Stdout}
	case name == "stderr", written[output.Stdout] == 0:
		return []output.Stream{output.Stderr}
	}
	return []output.Stream{output.Stdout, output.Stderr}
}
