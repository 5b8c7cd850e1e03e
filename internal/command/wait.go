package command

import (
	"context"
	"time"

	"github.com/mcps/mcps/internal/system/proc"
)

// How long a terminal must have been quiet before its program counts as waiting. The less that is known, the longer.
const (
	quietWhileReading = 50 * time.Millisecond  // the kernel says that it reads a line
	quietAtPrompt     = 150 * time.Millisecond // it reads keys, and shows a prompt
	quietUnanswered   = 300 * time.Millisecond // the last input may not have reached it yet
	quietUnseen       = 600 * time.Millisecond // there is only what looks like a prompt
	quietNoPrompt     = 2 * time.Second        // it reads keys, but may only be passing them on
)

// The bounds on the pause between two looks at a job. It grows with the time waited.
const (
	shortestPoll = 10 * time.Millisecond
	longestPoll  = 200 * time.Millisecond
)

// A need is what a job is known to want from its terminal.
type need int

const (
	noInput need = iota
	likelyInput
	certainInput
)

func (j *job) need() need {
	if j.terminal == nil || !j.Ended().IsZero() {
		return noInput
	}
	a := j.terminal.Activity()
	if a.Quiet < quietWhileReading || a.Unanswered && a.Quiet < quietUnanswered {
		return noInput
	}
	switch j.process.Reading() {
	case proc.ReadingLine:
		return certainInput
	case proc.ReadingKeys:
		if a.AtPrompt && a.Quiet >= quietAtPrompt {
			return certainInput
		}
		if a.Quiet >= quietNoPrompt {
			return likelyInput
		}
	case proc.MayBeReading:
		if a.AtPrompt && a.Quiet >= quietUnseen {
			return likelyInput
		}
	case proc.NotReading:
	}
	return noInput
}

// await returns when over is closed, ctx has ended, or reached holds. That is given the time waited so far.
func await(ctx context.Context, over <-chan struct{}, reached func(waited time.Duration) bool) {
	start := time.Now()
	for !reached(time.Since(start)) {
		select {
		case <-over:
			return
		case <-ctx.Done():
			return
		case <-time.After(min(max(time.Since(start)/10, shortestPoll), longestPoll)):
		}
	}
}

// awaitNeed waits for at most limit until the job wants input or ends. It returns what it last saw.
func (j *job) awaitNeed(ctx context.Context, limit time.Duration) (seen need) {
	await(ctx, j.ended, func(waited time.Duration) bool {
		seen = j.need()
		return seen != noInput || waited >= limit
	})
	return seen
}
