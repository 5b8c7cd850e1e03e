package command

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/system/terminal"
)

const (
	// readyTime is how long a program that has just started gets to ask for input. A password prompt discards what came before it.
	readyTime = 3 * time.Second
	// answerTime is how long send_input waits for the next prompt.
	answerTime = 5 * time.Second
	// maxTypedLine is what Linux's terminal keeps of a line, for a program that reads whole lines.
	maxTypedLine = 4095
	// maxOpenLine bounds what is remembered of a line, all of which CheckInput must see.
	maxOpenLine = 1 << 20
)

type inputArgs struct {
	jobArgs
	Text string   `json:"text,omitempty" alias:"input,chars" is:"secret" help:"Typed first"`
	Keys []string `json:"keys,omitempty" alias:"key" is:"secret" help:"Then pressed: Enter, ctrl+c, Up, Esc"`
}

func (s *Store) sendInput(ctx context.Context, args inputArgs) (JobResult, error) {
	keys, err := terminal.ParseKeys(args.Keys)
	switch {
	case err != nil:
		return JobResult{}, fmt.Errorf(`"keys": %w`, err)
	case args.Text == "" && len(keys) == 0:
		return JobResult{}, errors.New(`give "text" or "keys"; read_job only reads`)
	case len(args.Text) > terminal.MaxInput:
		return JobResult{}, fmt.Errorf(`"text" may have at most %d bytes; put more in a file`, terminal.MaxInput)
	}
	j, err := s.find(ctx, args.JobID)
	if err != nil {
		return JobResult{}, err
	}
	note, err := s.typeInto(ctx, j, args.Text, keys)
	if err != nil {
		return JobResult{}, err
	}
	seen := j.awaitNeed(ctx, answerTime)
	if ctx.Err() != nil { // nobody would see the output, so it stays unread
		return JobResult{}, context.Cause(ctx)
	}
	result, err := s.report(j, reading{room: s.Result.Room(), need: seen})
	if result.Status == running && seen == noInput {
		result.Note.Add("It is still at work; read_job waits for more.")
	}
	if result.Status == running && result.Screen == "" && len(keys) == 0 && !strings.ContainsAny(args.Text, "\r\n") {
		result.Note.Add(`Enter was not pressed; "keys" can do that.`)
	}
	if result.Status == running && seen != noInput && len(keys) == 0 && terminal.IsIndentedBlock(args.Text) {
		result.Note.Add("If a prompt has not run the block yet, press Enter again.")
	}
	result.Note.Add(note)
	return result, err
}

// typeInto types text and presses keys, if the job and the server let it. Calls take turns, so that they cannot mix.
func (s *Store) typeInto(ctx context.Context, j *job, text string, keys []terminal.Key) (note string, err error) {
	j.typing.Lock()
	defer j.typing.Unlock()
	var typed strings.Builder
	typed.WriteString(j.line + text)
	for _, key := range keys {
		typed.WriteString(key.Text())
	}
	whole := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(typed.String())
	if len(openLine(whole)) > maxOpenLine {
		return "", fmt.Errorf("nothing was typed: at most %d bytes may be typed without Enter", maxOpenLine)
	}
	if s.CheckInput != nil {
		if err := s.CheckInput(ctx, whole); err != nil {
			return "", err
		}
	}
	if j.terminal == nil {
		return "", fmt.Errorf("job %s has no terminal to type on; run its script again with terminal=true", j.id)
	}
	if wait := readyTime - time.Since(j.started); wait > 0 {
		j.awaitNeed(ctx, wait)
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if !j.Ended().IsZero() {
		return "", fmt.Errorf("job %s has ended, so nothing was typed; read_job gives its last output", j.id)
	}
	note, err = j.checkLineLengths(text)
	if err != nil {
		return "", err
	}
	if err := j.terminal.Send(text, keys); err != nil {
		return "", fmt.Errorf("nothing was typed: %w", err)
	}
	j.line = openLine(whole)
	return note, nil
}

// openLine returns the part of what was typed that no Enter or ctrl+c has ended. A backslash before Enter continues a line.
func openLine(typed string) string {
	start := 0
	for i := 0; i < len(typed); i++ {
		switch {
		case strings.HasPrefix(typed[i:], `\\`), strings.HasPrefix(typed[i:], "\\\n"):
			i++
		case typed[i] == '\n', typed[i] == '\x03':
			start = i + 1
		}
	}
	return typed[start:]
}

// checkLineLengths refuses a line whose end the terminal would drop, or warns where that cannot be known.
func (j *job) checkLineLengths(text string) (note string, err error) {
	for line := range strings.Lines(text) {
		if len(strings.TrimRight(line, "\r\n")) <= maxTypedLine {
			continue
		}
		switch j.process.Reading() {
		case proc.ReadingKeys:
			return "", nil
		case proc.ReadingLine:
			return "", fmt.Errorf("nothing was typed: the terminal keeps only %d bytes of a line; put the text in a file", maxTypedLine)
		default:
			return fmt.Sprintf("If the program reads whole lines, the terminal has kept only %d bytes of each.", maxTypedLine), nil
		}
	}
	return "", nil
}
