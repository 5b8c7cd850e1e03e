// Package sandbox confines commands with Linux's Landlock.
//
// The server starts a copy of itself, which gives up its rights and then
// becomes the command. So no thread of the server is ever inside the sandbox,
// where a command could trace it.
package sandbox

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/system/protect"
)

const (
	enterFlag = "--enter-sandbox"
	// inertPrefix goes before each variable's name until the sandbox is closed, so that none, such as LD_PRELOAD, acts outside it.
	inertPrefix = "SANDBOXED_"
)

// A Sandbox says what a command may still do.
type Sandbox struct {
	Writable []string
	TCP      bool
	// Hidden are the real paths that cannot be read. Wrap looks for them anew for each command.
	Hidden []string

	protected *protect.List
}

// New returns a sandbox, or says why this machine cannot enforce it.
func New(writable []string, tcp bool, protected *protect.List) (*Sandbox, error) {
	s := &Sandbox{TCP: tcp, protected: protected}
	for _, folder := range writable {
		// A link is followed once, now, so that a command cannot point it elsewhere.
		resolved, err := filepath.EvalSymlinks(folder)
		if err != nil {
			return nil, err
		}
		s.Writable = append(s.Writable, resolved)
	}
	if err := supports(kernelVersion(), tcp); err != nil {
		return nil, err
	}
	return s, nil
}

func supports(version int, tcp bool) error {
	const withTruncate, withTCP = 3, 4
	switch {
	case version < withTruncate:
		return fmt.Errorf("it needs Landlock %d (Linux 6.2 with Landlock enabled), and this machine has version %d", withTruncate, version)
	case version < withTCP && !tcp:
		return fmt.Errorf("denying TCP needs Landlock %d (Linux 6.7); SHELL_SANDBOX_TCP=true limits only writes", withTCP)
	}
	return nil
}

func (s *Sandbox) String() string {
	if s == nil {
		return "off"
	}
	return fmt.Sprintf("writes only in %s; TCP allowed: %t", strings.Join(s.Writable, " and "), s.TCP)
}

// Wrap returns a command that runs c inside the sandbox. A nil Sandbox leaves it as it is.
func (s *Sandbox) Wrap(c proc.Command) (proc.Command, error) {
	if s == nil {
		return c, nil
	}
	program, err := proc.LookPath(cmp.Or(c.Path, c.Args[0]), c.Dir, c.Env)
	if err != nil {
		return c, err
	}
	rules, err := json.Marshal(Sandbox{Writable: s.Writable, TCP: s.TCP, Hidden: s.protected.InHome()})
	c.Path = ""
	c.Args = append([]string{"/proc/self/exe", enterFlag, string(rules), program}, c.Args...)
	env := make([]string, len(c.Env))
	for i, entry := range c.Env {
		env[i] = inertPrefix + entry
	}
	c.Env = env
	return c, err
}

// readable returns the paths below a folder that together cover all but the hidden ones. Landlock can only allow.
func readable(folder string, hidden []string) (paths []string) {
	entries, _ := os.ReadDir(folder) // what cannot be listed stays closed
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case slices.Contains(hidden, path), entry.Type() == fs.ModeSymlink: // a link is judged by its target
		case slices.ContainsFunc(hidden, func(h string) bool { return strings.HasPrefix(h, path+"/") }):
			paths = append(paths, readable(path, hidden)...)
		default:
			paths = append(paths, path)
		}
	}
	return paths
}

// EnterIfAsked comes first in main. In a process that Wrap describes, it does not return.
func EnterIfAsked() {
	if len(os.Args) < 5 || os.Args[1] != enterFlag {
		return
	}
	env := os.Environ()
	for i, entry := range env {
		env[i] = strings.TrimPrefix(entry, inertPrefix)
	}
	var s Sandbox
	err := json.Unmarshal([]byte(os.Args[2]), &s)
	if err == nil {
		err = s.exec(os.Args[3], os.Args[4:], env)
	}
	fmt.Fprintf(os.Stderr, "cannot run %s in the sandbox: %v\n", os.Args[3], err)
	os.Exit(126)
}
