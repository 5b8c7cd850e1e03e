package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/mcps/mcps/internal/command/session"
	"github.com/mcps/mcps/internal/system/proc"
)

// executeInSession runs a script in the state that the session's last script left, and keeps the state that this one leaves.
func (s *shell) executeInSession(ctx context.Context, args executeArgs) (executeResult, error) {
	refused := executeResult{Result: s.jobs.Refused(args.Script)}
	if !s.Shell.IsPOSIX() {
		return refused, fmt.Errorf(`a session needs a POSIX shell, and SHELL_CMD is %s; give "working_dir" and "env" instead`, s.Shell.Program())
	}
	began := time.Now()
	waiting := ctx
	if limit := s.waitLimit(args); limit > 0 {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeoutCause(ctx, limit, proc.TimeoutError{After: limit})
		defer cancel()
	}
	current, openNote, release, err := s.sessions.Open(waiting, args.Session)
	if err != nil {
		return refused, err
	}
	defer release()
	refused.Note.Add(openNote)
	if err := s.checkFolder(current, args); err != nil {
		return refused, err
	}
	base := s.environ(s.policy, args.Terminal)
	l, err := s.prepare(ctx, args, cmp.Or(current.Dir, s.dir), current.Environ(base))
	if err != nil {
		return refused, err
	}
	var report *session.Report
	if !args.Background {
		report, err = session.NewReport(s.env.Environ.Get("TMPDIR"), s.policy.User)
		if err != nil {
			return refused, err
		}
		defer report.Close()
		l.script = report.Wrap(l.script)
	}

	result, err := s.run(ctx, args, l, time.Since(began))
	result.Note.Add(openNote)
	if args.Background || result.Status != "" {
		result.Note.Add("A job starts from its session's state, but does not change it.")
	} else if problem := s.keepState(current, report, base); problem != nil {
		result.Note.Add(fmt.Sprintf("The session's folder and variables are as before this call: %v.", problem))
	}
	result.WorkingDir = cmp.Or(current.Dir, s.dir)
	return result, err
}

// checkFolder sends a session whose folder has gone back to the default one, but runs no script there unasked.
func (s *shell) checkFolder(current *session.Session, args executeArgs) error {
	if current.Dir == "" || filepath.IsAbs(s.env.Environ.ExpandHome(args.WorkingDir)) {
		return nil
	}
	if err := proc.CheckDir(current.Dir); err != nil {
		current.Dir = ""
		return fmt.Errorf("%w, so nothing was run; the session is now in %s", err, s.dir)
	}
	return nil
}

func (s *shell) keepState(current *session.Session, report *session.Report, base []string) error {
	state, err := report.Read()
	if err != nil {
		return err
	}
	if !filepath.IsAbs(state.Dir) {
		return errors.New("the script ended in a folder that no longer exists")
	}
	if !s.policy.AllowsDir(state.Dir) {
		return fmt.Errorf("the policy keeps it inside %s", s.policy.Dir)
	}
	current.Dir = state.Dir
	if s.policy.AllowsVariables() {
		current.KeepVariables(base, state)
	}
	return nil
}

// AnyRunning implements serve.Jobs.
func (s *shell) AnyRunning() bool { return s.jobs.AnyRunning() }

// End implements serve.Jobs. The sessions go too, as their variables may be private.
func (s *shell) End(caller string) {
	s.sessions.Forget(caller)
	s.jobs.End(caller)
}
