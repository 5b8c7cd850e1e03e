package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/command/session"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/note"
	"github.com/mcps/mcps/ssh/internal/remote"
)

// collectTime is how long the host has to hand over a session's state, after the script.
const collectTime = 4 * time.Second

// executeInSession runs a script in the state that the session's last script left, and keeps the state that this one leaves.
func (c *client) executeInSession(ctx context.Context, args executeArgs, script remote.Script) (result executeResult, err error) {
	var notes note.List
	defer func() { result.Note.Add(notes...) }()
	if script.Shell == nil || !script.Shell.IsPOSIX() {
		return c.refused(args), errors.New(`a session needs a POSIX shell, and SSH_SHELL_CMD names none; leave "session" out`)
	}
	began := time.Now()
	limit := c.waitLimit(args.Timeout)
	waiting, cancel := context.WithTimeoutCause(ctx, limit, proc.TimeoutError{After: limit})
	defer cancel()
	target, err := c.resolve(waiting, args.destination)
	if err != nil {
		return c.refused(args), err
	}
	current, openNote, release, err := c.sessions.Open(waiting, args.Session)
	if err != nil {
		return c.refused(args), err
	}
	defer release()
	notes.Add(openNote)
	if current.Host != "" && current.Host != target.String() {
		return c.refused(args), fmt.Errorf("session %q is on %s, so nothing was run; give that host, or another name", args.Session, current.Host)
	}
	script.Env = append(current.Environ(nil), script.Env...)
	script.Unset = current.Unset()
	if current.Dir != "" && !path.IsAbs(script.Dir) && !strings.HasPrefix(script.Dir, "~") {
		script.Dir = path.Join(current.Dir, script.Dir)
	}
	file, err := c.askHost(waiting, target, `file=$(mktemp) && printf '\0%s' "$file"`, &notes)
	if err != nil {
		return c.refused(args), fmt.Errorf("the session's temp file was not made on the host, so nothing was run: %w", err)
	}
	current.Host = target.String()
	script.Text = session.Wrap(session.SaveFirst+script.Text, string(file))

	result, err = c.run(ctx, args, script, time.Since(began))
	// The file may hold secrets, so it goes even if the call was cancelled. A job that finds it gone saves nothing.
	collecting, cancel := context.WithTimeout(context.WithoutCancel(ctx), collectTime)
	defer cancel()
	report, problem := c.askHost(collecting, target, fmt.Sprintf(`printf '\0'; cat %s; rm -f %[1]s`, proc.Quote(string(file))), &notes)
	if result.Status != "" {
		notes.Add("A job starts from its session's state, but does not change it.")
	} else if problem := cmp.Or(problem, current.KeepChanges(report, args.Env)); problem != nil {
		notes.Addf("The session's folder and variables are as before this call: %v.", problem)
	}
	result.WorkingDir = current.Dir
	return result, err
}

// askHost returns what a script prints after its first NUL, which sets that apart from a login's greeting.
func (c *client) askHost(ctx context.Context, t *remote.Target, text string, notes *note.List) ([]byte, error) {
	printed := proc.NewCapture(2 * session.MaxFile)
	ok, err := c.succeeds(ctx, t, remote.Script{Text: text, Shell: &c.Shell, Stdout: printed}, notes)
	if !ok {
		return nil, cmp.Or(err, errors.New("the host needs mktemp and a writable temp folder"))
	}
	output, _ := printed.Bytes()
	_, answer, _ := bytes.Cut(output, []byte{0})
	return answer, nil
}

// AnyRunning implements serve.Jobs.
func (c *client) AnyRunning() bool { return c.jobs.AnyRunning() }

// End implements serve.Jobs. The sessions go too, as their variables may be private.
func (c *client) End(caller string) {
	c.sessions.Forget(caller)
	c.jobs.End(caller)
}
