package command

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/command/output"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	maxPattern = 1000
	// gatherTime lets the rest of a burst of output, or the exit that follows it, into the same reply.
	gatherTime = 100 * time.Millisecond
	// askTime is how long a prompt must stand before it cuts short a wait for something else.
	askTime = 2 * time.Second
)

type readJobArgs struct {
	jobArgs
	Timeout   int    `json:"timeout,omitempty" alias:"wait" is:"literal" default:"25" min:"0" max:"3600" help:"Seconds"`
	Until     string `json:"until,omitempty" alias:"pattern,wait_for" help:"Regex to wait for"`
	UntilDone bool   `json:"until_done,omitempty" help:"Wait for its end"`
	Base64    bool   `json:"base64,omitempty" help:"For binary output"`
}

func (s *Store) readJob(ctx context.Context, args readJobArgs) (JobResult, error) {
	j, err := s.find(ctx, args.JobID)
	if err != nil {
		return JobResult{}, err
	}
	pattern, patternNote, err := compile("until", args.Until)
	if err != nil {
		return JobResult{}, err
	}
	timeout := time.Duration(args.Timeout) * time.Second
	defer tool.Heartbeat(ctx, timeout, "waiting")()
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	var match string
	var found bool
	switch {
	case pattern != nil:
		watch := j.log.Watch(pattern)
		check := func() bool {
			if !found {
				match, found = j.findNew(ctx, watch, pattern)
			}
			return found
		}
		await(waiting, j.ended, func(time.Duration) bool { return check() || j.asksAnew() })
		check() // what came with the job's end
	case args.UntilDone:
		await(waiting, j.ended, func(time.Duration) bool { return j.asksAnew() })
	default:
		j.awaitOutput(waiting)
	}
	if ctx.Err() != nil { // nobody would see the output, so it stays unread
		return JobResult{}, context.Cause(ctx)
	}

	match = clip.Head(match, clip.Echo.Of(s.Result.Room()))
	result, err := s.report(j, reading{room: s.Result.Room() - clip.Size(match), base64: args.Base64, need: j.need()})
	result.Match = match
	if pattern != nil && !found {
		result.Note.Add(`"until" has not matched the new output. read_output with a pattern searches the old too.`)
	}
	if result.Status == running && timeout > 0 && waiting.Err() != nil {
		result.Note.Add(j.bufferHint())
	}
	result.Note.Add(patternNote)
	return result, err
}

// compile returns no pattern for no text. One that is no regular expression is taken as plain text, and the note says so.
func compile(argument, text string) (pattern *regexp.Regexp, note string, err error) {
	switch {
	case text == "":
		return nil, "", nil
	case len(text) > maxPattern:
		return nil, "", fmt.Errorf("%q may have at most %d bytes", argument, maxPattern)
	case strings.Contains(text, "\n"):
		return nil, "", fmt.Errorf("%q is tested on one line at a time, so it cannot hold a line end; use ^ and $", argument)
	}
	pattern, invalid := regexp.Compile(text)
	if invalid != nil {
		note = fmt.Sprintf("%q was taken as plain text (%.100s).", argument, invalid)
		pattern, err = regexp.Compile(regexp.QuoteMeta(text))
	}
	return pattern, note, err
}

// findNew looks for a pattern in the unread output, and on the terminal.
func (j *job) findNew(ctx context.Context, watch *output.Watch, pattern *regexp.Regexp) (match string, found bool) {
	match, found = watch.Check(ctx)
	if found || j.terminal == nil {
		return match, found
	}
	for line := range strings.Lines(j.terminal.Unwritten()) {
		if match, found := output.Match(pattern, []byte(strings.TrimSuffix(line, "\n"))); found {
			return match, true
		}
	}
	return "", false
}

// asksAnew reports whether the job stands at a prompt that the caller has not seen, and so will get no further.
func (j *job) asksAnew() bool {
	if j.terminal == nil {
		return false
	}
	a := j.terminal.Activity()
	return a.Changed && a.AtPrompt && a.Quiet >= askTime && j.need() != noInput
}

// awaitOutput waits until there is new output, or there will be none without input.
func (j *job) awaitOutput(ctx context.Context) {
	gather := gatherTime
	if j.terminal != nil {
		gather += quietUnseen // long enough to tell whether the output ends in a prompt
	}
	var arrived time.Time
	await(ctx, j.ended, func(waited time.Duration) bool {
		if arrived.IsZero() && j.hasUnread() {
			arrived = time.Now()
		}
		if !arrived.IsZero() && time.Since(arrived) >= gather {
			return true
		}
		// A guess may be wrong, and must not turn a wait for output into a busy loop of calls.
		need := j.need()
		return need == certainInput || need == likelyInput && waited >= askTime
	})
}
