package proc

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/mcps/mcps/internal/mcp/settings"
)

func (c Command) prepare() (*exec.Cmd, error) {
	if len(c.Args) == 0 {
		return nil, errors.New("there is no program to run")
	}
	hasNUL := func(s string) bool { return strings.ContainsRune(s, 0) }
	if slices.ContainsFunc(c.Args, hasNUL) || slices.ContainsFunc(c.Env, hasNUL) {
		return nil, errors.New("an argument or variable holds a NUL character, which no program can be given")
	}
	dir, err := filepath.Abs(c.Dir)
	if err == nil {
		err = CheckDir(dir)
	}
	if err != nil {
		return nil, err
	}
	path, err := LookPath(cmp.Or(c.Path, c.Args[0]), dir, c.Env)
	if err != nil {
		return nil, err
	}
	return &exec.Cmd{Path: path, Args: c.Args, Dir: dir, Env: append(slices.Clone(c.Env), "PWD="+dir), ExtraFiles: c.ExtraFiles}, nil
}

// CheckDir reports why a command could not work in dir.
func CheckDir(dir string) error {
	switch info, err := os.Stat(dir); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the working folder %s does not exist", dir)
	case err != nil:
		return fmt.Errorf("the working folder cannot be used: %w", err)
	case !info.IsDir():
		return fmt.Errorf("the working folder %s is a file", dir)
	}
	return nil
}

// LookPath finds a program as a child in dir with the given environment would,
// except that it passes over the relative folders of PATH.
func LookPath(name, dir string, env settings.Environ) (string, error) {
	if filepath.Base(name) != name {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		name, _ = filepath.Abs(name) // an empty name is not found
		path, err := exec.LookPath(name)
		if err != nil {
			return "", startError(name, errors.Unwrap(err))
		}
		return path, nil
	}
	folders := env.Get("PATH")
	if folders == "" && runtime.GOOS != "windows" {
		folders = "/usr/local/bin:/usr/bin:/bin" // some clients start a server with no PATH
	}
	for _, folder := range filepath.SplitList(folders) {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(folder) {
			return path, nil
		}
	}
	return "", fmt.Errorf("cannot run %s: %w; install it or give its full path", name, exec.ErrNotFound)
}

func startError(program string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok && !errors.Is(err, ErrNoTerminal) {
		if pathError.Op == "fork/exec" && errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot run %s: the interpreter on its #! line is missing, or that line ends in CRLF", program)
		}
		err = pathError.Err
	}
	switch {
	case errors.Is(err, ErrNoTerminal):
		return err
	case errors.Is(err, syscall.E2BIG):
		return fmt.Errorf("cannot run %s: an argument or variable is too long (Linux takes 128 KiB in one); pass it in a file", program)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("cannot run %s: it is no program for this machine, and has no #! line", program)
	}
	return fmt.Errorf("cannot run %s: %w", program, err)
}
