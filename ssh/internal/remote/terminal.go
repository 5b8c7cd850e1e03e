package remote

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/system/terminal"
)

// A terminalRequest is the "pty-req" of RFC 4254, section 6.2.
type terminalRequest struct {
	Type                         string
	Columns, Rows, Width, Height uint32
	Modes                        string
}

func (e *Execution) startOnTerminal(ctx context.Context) error {
	s := e.session
	const defaultModes = "\x00"
	wanted := terminalRequest{Type: terminal.Type, Columns: terminal.Columns, Rows: terminal.Rows, Modes: defaultModes}
	err := s.request(ctx, "pty-req", ssh.Marshal(wanted))
	if errors.Is(err, errRefused) {
		return fmt.Errorf("%w: %s refuses one, as with PermitTTY no or a key that is marked no-pty", proc.ErrNoTerminal, e.target)
	}
	if err != nil {
		return fmt.Errorf("the script could not be started: %w", err)
	}
	if e.script.Shell == nil {
		// Routers and switches take one command by "exec", and a conversation only in a login.
		err = s.request(ctx, "shell", nil)
	} else {
		var path string
		path, err = e.stage(ctx)
		if err != nil {
			return err
		}
		err = s.request(ctx, "exec", stringPayload("exec sh "+path))
	}
	if err != nil {
		return fmt.Errorf("the script could not be started: %w", err)
	}
	stdout, stderr := follow(s, e.script.Stdout, nil), follow(s.Stderr(), e.script.Stdout, nil)
	background.Go(func() { e.supervise(stdout, stderr) })
	return nil
}

// stage saves the script on the host through a session of its own, and returns a path that any login shell reads as it is.
func (e *Execution) stage(ctx context.Context) (path string, err error) {
	const room = 2000
	stdout, stderr := proc.NewCapture(room), proc.NewCapture(room)
	save := sh(`file=$(mktemp) && cat >"$file" && printf '\n%s' "$file"`, stdout, stderr)
	save.Stdin = e.script.terminalProgram(e.mark)
	save.Dir = e.script.Dir // to hear now if it is missing
	exit, notes, err := e.pool.Run(ctx, e.target, save)
	e.Notes = append(e.Notes, notes...)
	if err != nil {
		return "", err
	}
	printed := stdout.Text(room).Text // after any greeting
	path = printed[strings.LastIndexByte(printed, '\n')+1:]
	if exit.Problem() != "" || !regexp.MustCompile(`^/[\w./+-]+$`).MatchString(path) {
		return "", fmt.Errorf("%w: the host needs mktemp, and a writable temp folder with a plain name: %s",
			proc.ErrNoTerminal, strings.TrimSpace(path+" "+stderr.Text(room).Text))
	}
	return path, nil
}
