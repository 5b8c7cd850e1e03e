package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/system/roots"
)

const (
	worktreeFolder = ".agent-worktrees"
	gitTimeout     = 5 * time.Minute
)

// A Place is where a run works.
type Place struct {
	Dir      string `json:"directory"`
	Worktree string `json:"worktree,omitempty"`
	Branch   string `json:"branch,omitempty"`
}

// Directory returns the real path of dir, which must be the working directory or lie under it.
func (m *Manager) Directory(dir string) (string, error) {
	if err := proc.CheckDir(m.WorkDir); err != nil {
		return "", fmt.Errorf("%w; check %sWORK_DIR", err, m.Prefix)
	}
	top, err := filepath.EvalSymlinks(m.WorkDir)
	if err != nil {
		return "", err
	}
	place, err := roots.Anywhere(m.absolute(top, dir))
	if err != nil {
		return "", fmt.Errorf("directory: %w", err)
	}
	if !roots.Within(top, place.Path) {
		return "", fmt.Errorf("directory %s is outside %s, which %sWORK_DIR sets; choose one under it", dir, top, m.Prefix)
	}
	return place.Path, proc.CheckDir(place.Path)
}

func (m *Manager) absolute(dir, path string) string {
	path = m.Environ.ExpandHome(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// locate returns the absolute paths of files, which must exist.
func (m *Manager) locate(dir string, files []string) (paths []string, err error) {
	for _, file := range files {
		path := m.absolute(dir, file)
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("cannot attach %s: %w", path, errors.Unwrap(err))
		}
		if err := m.Protected.CheckPath(path); err != nil {
			return nil, fmt.Errorf("cannot attach it: %w", err)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// addWorktree checks out HEAD of the repository around dir, on a new branch. The
// worktree is kept apart from the logs, because work must not expire with them.
func (m *Manager) addWorktree(ctx context.Context, dir, id string) (Place, error) {
	prefix, err := m.git(ctx, dir, "rev-parse", "--show-prefix")
	if err == nil {
		_, err = m.git(ctx, dir, "rev-parse", "--verify", "HEAD")
	}
	if err != nil {
		return Place{}, fmt.Errorf("worktree needs %s to be in a git repository with a commit: %w", dir, err)
	}
	parent := filepath.Join(dir, worktreeFolder)
	branch := m.CLI.Name + "-" + id[:8]
	place := Place{Dir: filepath.Join(parent, branch, prefix), Worktree: filepath.Join(parent, branch), Branch: branch}
	if err := os.Mkdir(parent, 0o777); err == nil {
		if err := os.WriteFile(filepath.Join(parent, ".gitignore"), []byte("*\n"), 0o666); err != nil {
			return Place{}, err
		}
	}
	if _, err := m.git(ctx, dir, "worktree", "add", "-b", branch, place.Worktree, "HEAD"); err != nil {
		return Place{}, fmt.Errorf("worktree: %w", err)
	}
	return place, os.MkdirAll(place.Dir, 0o777) // dir may hold nothing that is committed
}

// dropWorktree undoes addWorktree for a run that never started.
func (m *Manager) dropWorktree(ctx context.Context, dir string, place Place) error {
	_, err := m.git(ctx, dir, "worktree", "remove", place.Worktree)
	if err == nil {
		_, err = m.git(ctx, dir, "branch", "-d", place.Branch)
	}
	return err
}

// redirectFiles points files under dir at their copies in a worktree, so that the agent edits those.
func redirectFiles(files []string, dir string, place Place) {
	for i, file := range files {
		if relative, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(relative) {
			if _, err := os.Stat(filepath.Join(place.Dir, relative)); err == nil {
				files[i] = filepath.Join(place.Dir, relative)
			}
		}
	}
}

func (m *Manager) git(ctx context.Context, dir string, args ...string) (string, error) {
	return m.Output(ctx, dir, gitTimeout, append([]string{"git"}, args...)...)
}

// Output runs a short command in the CLI's environment, and returns what it printed.
func (m *Manager) Output(ctx context.Context, dir string, timeout time.Duration, args ...string) (string, error) {
	stdout, stderr := proc.NewCapture(1<<16), proc.NewCapture(1<<16)
	exit, err := m.runner.Run(ctx, proc.Command{Args: args, Dir: dir, Env: m.Environ, Stdout: stdout, Stderr: stderr, Timeout: timeout})
	if err == nil && exit.Problem() != "" {
		err = errors.New(cmp.Or(strings.TrimSpace(stderr.Text(maxError).Text), exit.Problem()))
	}
	return strings.TrimSpace(stdout.Text(1 << 16).Text), err
}
