package catalog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/configfile"
)

const (
	maxLevels  = 5
	maxEntries = 2000
	maxProbes  = 8 // at once
	probeTime  = 5 * time.Second
	probeSize  = 256 << 10
	// retryTime is when a probe that failed is tried again: the cause may lie outside the file.
	retryTime = time.Minute
)

// A Folder holds executables that describe themselves by mcpd's convention.
type Folder struct {
	Root   string // absolute
	Env    []string
	Runner *proc.Runner

	found []*Finding
}

// A Finding is one file of a Folder: a script, or the reason why it is none.
type Finding struct {
	Script
	Problem error

	info    fs.FileInfo
	checked time.Time
}

// ErrNotExecutable is the Problem of a file that may simply be something else, such as data.
var ErrNotExecutable = errors.New("it is not executable")

// Scan returns the folder's files in order of name, probing those that have changed since the last time.
// The error is about the folder itself; what could be read is still returned.
func (f *Folder) Scan(ctx context.Context) (found []*Finding, changed bool, err error) {
	budget := maxEntries
	found, err = f.walk("", 1, &budget)
	var probes background.Workers
	slots := make(chan struct{}, maxProbes)
	for i, file := range found {
		if j := slices.IndexFunc(f.found, file.isSameAs); j >= 0 {
			found[i] = f.found[j]
		} else if file.Problem == nil {
			slots <- struct{}{}
			probes.Go(func() {
				defer func() { <-slots }()
				file.Problem = f.probe(ctx, &file.Script)
				file.checked = time.Now()
			})
		}
	}
	probes.Wait()
	changed = !slices.Equal(found, f.found)
	f.found = found
	return found, changed, err
}

// isSameAs reports whether what was found out about old still holds for this file.
func (a *Finding) isSameAs(old *Finding) bool {
	if a.Name != old.Name || a.info == nil || old.info == nil {
		return a.Name == old.Name && a.info == old.info
	}
	unchanged := os.SameFile(a.info, old.info) && a.info.Size() == old.info.Size() && a.info.Mode() == old.info.Mode() &&
		a.info.ModTime().Equal(old.info.ModTime())
	probeFailed := old.Problem != nil && !old.checked.IsZero()
	dueAgain := probeFailed && time.Since(old.checked) >= retryTime
	return unchanged && !dueAgain
}

func (f *Folder) walk(folder string, level int, budget *int) (found []*Finding, err error) {
	entries, err := os.ReadDir(filepath.Join(f.Root, folder))
	for _, entry := range entries {
		// Git's sample hooks and editors' backups are executable too.
		if entry.Name() == ".git" || strings.HasSuffix(entry.Name(), "~") {
			continue
		}
		*budget--
		if *budget < 0 {
			return found, fmt.Errorf("%s has more than %d entries, and the rest were not read", f.Root, maxEntries)
		}
		name := path.Join(folder, entry.Name())
		file := &Finding{Script: Script{Name: name, Path: filepath.Join(f.Root, name), Typed: true}}
		file.info, file.Problem = os.Stat(file.Path)
		switch {
		case file.Problem != nil:
		case file.info.IsDir() && level < maxLevels:
			below, problem := f.walk(name, level+1, budget)
			found = append(found, below...)
			err = cmp.Or(err, problem)
			continue
		case file.info.IsDir():
			file.Problem = fmt.Errorf("only %d levels of folders are read", maxLevels)
		case !isExecutable(file.info):
			file.Problem = ErrNotExecutable
		}
		found = append(found, file)
	}
	return found, err
}

func isExecutable(info fs.FileInfo) bool {
	if runtime.GOOS == "windows" {
		return slices.Contains([]string{".exe", ".bat", ".cmd"}, strings.ToLower(filepath.Ext(info.Name())))
	}
	return info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// probe fills a script in from what it prints for --help.
func (f *Folder) probe(ctx context.Context, s *Script) error {
	launcher, err := s.Launcher(f.Env)
	if err != nil {
		return err
	}
	stdout, stderr := proc.NewCapture(probeSize), proc.NewCapture(probeSize)
	exit, err := f.Runner.Run(ctx, proc.Command{
		Args: append(launcher, s.Path, "--help"), Env: f.Env, Stdout: stdout, Stderr: stderr,
		Timeout: probeTime, Leftovers: proc.StopLeftovers,
	})
	if err != nil {
		return err
	}
	about, aboutIsWhole := stdout.Bytes()
	options, optionsAreWhole := stderr.Bytes()
	switch {
	case exit.Problem() != "":
		return fmt.Errorf("--help failed: %s", strings.TrimSpace(exit.Problem()+" "+stderr.Text(200).Text))
	case !aboutIsWhole || !optionsAreWhole:
		return fmt.Errorf("--help prints more than %d KiB", probeSize>>10)
	}
	var described struct {
		Description, Title string
		State              bool
		ReadOnly           bool `yaml:"read_only"`
	}
	if err := decodeObject("the stdout of --help", about, &described); err != nil {
		return err
	}
	s.Description = cmp.Or(described.Description, described.Title, path.Base(s.Name))
	s.HasState = described.State
	s.ReadOnly = described.ReadOnly
	if len(bytes.TrimSpace(options)) > 0 {
		return decodeObject("the stderr of --help", options, &s.Parameters)
	}
	return nil
}

// decodeObject reads what a script prints about itself. The convention asks for JSON, and a usage text can pass for YAML.
func decodeObject(source string, data []byte, into any) error {
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return fmt.Errorf("%s: not valid JSON: %w", source, err)
	}
	node, err := configfile.Parse(source, data)
	if err != nil {
		return err
	}
	if err := decode(node, into); err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	return nil
}
