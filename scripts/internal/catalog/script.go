// Package catalog finds out which scripts there are, from a list of entries or from a folder of self-describing ones.
package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/bom"
)

// A Script is something to offer as a tool. One of Content, Path and Command is set.
type Script struct {
	Name        string // as its author wrote it
	Description string
	Content     string
	Path        string // absolute
	Command     []string
	Interpreter []string
	Timeout     time.Duration // 0 for the default
	Dir         string
	Env         []string
	ReadOnly    bool
	// Typed is set if it takes Parameters, however few, in place of a list of arguments.
	Typed      bool
	Parameters Parameters
	HasState   bool
}

// ToolName returns the name with "_" for each character that some client would refuse.
func (s Script) ToolName() string {
	return regexp.MustCompile(`[^A-Za-z0-9_-]`).ReplaceAllString(s.Name, "_")
}

// Launcher returns the words that go before the path of the script's file, or a command's own words.
// env is the script's environment.
func (s Script) Launcher(env settings.Environ) ([]string, error) {
	if s.Command != nil {
		return slices.Concat(s.Interpreter, s.Command), nil
	}
	start, executable, err := s.peek()
	if err != nil {
		return nil, err
	}
	line, _, _ := strings.Cut(start, "\n")
	words := s.Interpreter
	if words == nil {
		words, err = shebang(string(bom.Decode([]byte(line))))
		if err != nil {
			return nil, err
		}
	}
	if words == nil {
		words = byExtension(filepath.Ext(s.Path))
	}
	switch {
	case words != nil:
	case executable && strings.ContainsRune(start, 0):
		return nil, nil // a compiled program
	default:
		words = []string{"bash"}
		if _, err := proc.LookPath("bash", "", env); err != nil {
			words = []string{"sh"}
		}
	}
	isShell := slices.Contains([]string{"sh", "bash", "dash", "zsh"}, filepath.Base(words[0]))
	hasMark := !bytes.Equal(bom.Decode([]byte(line)), []byte(line))
	if isShell && (strings.HasSuffix(line, "\r") || hasMark) {
		return nil, errors.New("the script has Windows line ends or a byte order mark, which a shell misreads; save it as plain UTF-8 with LF")
	}
	return words, nil
}

func (s Script) peek() (start string, executable bool, err error) {
	if s.Path == "" {
		return s.Content, false, nil
	}
	info, err := os.Stat(s.Path)
	if err != nil {
		return "", false, err
	} else if !info.Mode().IsRegular() {
		return "", false, fmt.Errorf("%s is not a file", s.Path)
	}
	file, err := os.Open(s.Path)
	if err != nil {
		return "", false, err
	}
	defer file.Close()
	var data bytes.Buffer
	_, err = data.ReadFrom(io.LimitReader(file, 1024))
	return data.String(), isExecutable(info), err
}

// shebang reads a #! line itself, so that flags work as with "env -S", and the file need not be executable.
func shebang(line string) ([]string, error) {
	line, ok := strings.CutPrefix(line, "#!")
	if !ok {
		return nil, nil
	}
	words, err := proc.Split(line)
	if err != nil {
		return nil, fmt.Errorf("the #! line: %w", err)
	}
	if len(words) < 2 || filepath.Base(words[0]) != "env" {
		return words, nil
	}
	words[1] = strings.TrimPrefix(words[1], "-S")
	if words[1] == "" {
		words = slices.Delete(words, 1, 2)
	}
	if len(words) > 1 && !strings.HasPrefix(words[1], "-") && !strings.Contains(words[1], "=") {
		return words[1:], nil // so that a missing interpreter is reported as one
	}
	return words, nil
}

func byExtension(extension string) []string {
	return map[string][]string{
		".bash": {"bash"}, ".zsh": {"zsh"}, ".py": {"python3"}, ".js": {"node"}, ".mjs": {"node"}, ".cjs": {"node"},
		".rb": {"ruby"}, ".pl": {"perl"}, ".php": {"php"}, ".lua": {"lua"},
		".ps1": {"pwsh", "-File"}, ".bat": {"cmd", "/c"}, ".cmd": {"cmd", "/c"},
	}[strings.ToLower(extension)]
}
