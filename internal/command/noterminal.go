package command

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/command/output"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/clip"
)

// editorQuiet outlasts the two seconds for which Vim pauses after its warning, before it runs the commands of -c.
const editorQuiet = 3 * time.Second

var errEditor = errors.New("an editor was waiting for keys, and was stopped because the call has no terminal; " +
	"run it with terminal=true and type with send_input, or give the text in another way, as with git commit -m")

// An editorWatch notices an editor that has opened without a terminal. Most give up then, but some wait for ever.
//
// All of three signs are needed, since an editor may also be run as a batch tool: the command has begun to
// draw a screen, it has gone quiet, and an editor is running with no child at work.
type editorWatch struct {
	job     *job
	checked [2]int64 // how much had been written at the last check
}

func (w *editorWatch) stuck(ctx context.Context) bool {
	status := w.job.log.Status()
	if status.Quiet < editorQuiet || status.Written == w.checked || ctx.Err() != nil {
		return false
	}
	w.checked = status.Written
	return w.drawsScreen() && slices.ContainsFunc(w.job.process.Programs(), isEditor)
}

func (w *editorWatch) drawsScreen() bool {
	const lastScreen = 64 << 10
	signs := regexp.MustCompile(`is not (to|from) a terminal|\x1b\[(\?1049h|\d*;?\d*H)`)
	return slices.ContainsFunc([]output.Stream{output.Stdout, output.Stderr}, func(stream output.Stream) bool {
		page, _ := w.job.log.Page(stream, -lastScreen, lastScreen) // output that was not kept shows no sign
		return signs.Match(page.Data)
	})
}

func isEditor(program string) bool {
	// Debian starts an editor under the name "editor", and calls its builds of Vim vim.basic and the like.
	name, _, _ := strings.Cut(program, ".")
	return slices.Contains(strings.Fields("editor vi view vim vimdiff nvim nano pico emacs joe micro hx kak mcedit"), name)
}

// wantsTerminal reports whether the output of a command that failed complains of a missing terminal, or ends in a question.
func wantsTerminal(o proc.Output, hadInput bool) bool {
	const lastLines = 2000
	stderr := strings.ToLower(clip.Tail(o.Stderr, lastLines))
	complaints := []string{
		"not a terminal", "not a tty", "no tty", "/dev/tty", "tty get", "terminal is required", "terminal is dumb", "terminal prompts",
		"from a terminal", "opening terminal", "inappropriate ioctl", "can't read user input", "could not read username",
		"could not read password", "password:", "passphrase", "please try again", "problem with the editor",
	}
	if slices.ContainsFunc(complaints, func(text string) bool { return strings.Contains(stderr, text) }) {
		return true
	}
	isQuestion := func(text string) bool {
		last := text[strings.LastIndexByte(text, '\n')+1:]
		return strings.HasSuffix(last, " ") && strings.ContainsAny(last, ":?>")
	}
	return !hadInput && (isQuestion(o.Stdout) || isQuestion(o.Stderr))
}

// longSilence is how long a command that has printed something must be quiet before a buffer is suspected.
const longSilence = 10 * time.Second

// bufferHint explains the silence of a command, since that looks like a hang.
func (j *job) bufferHint() string {
	const advice = "Many programs hold output back in a pipe: try terminal=true, stdbuf -oL or grep --line-buffered."
	switch status := j.log.Status(); {
	case j.terminal != nil:
		return ""
	case status.Written == [2]int64{}:
		return "It has printed nothing. " + advice
	case status.Quiet >= longSilence:
		return "It has gone quiet. " + advice
	}
	return ""
}

// WithoutEditor returns the variables for a command that has no terminal. The user's editor would wait for a person,
// perhaps in a window of its own, so one that fails at once takes its place. A script can still name another.
// GIT_EDITOR is removed, not set, since it would override the editor of "git -c core.editor=true".
func WithoutEditor(environ []string) []string {
	kept := []string{"EDITOR=false"}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		namesEditor := slices.Contains([]string{"EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR"}, name)
		switch {
		case namesEditor && value != "true" && value != ":":
		case name == "EDITOR":
			kept[0] = entry
		default:
			kept = append(kept, entry)
		}
	}
	return kept
}
