package session

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcps/mcps/internal/system/proc"
)

const (
	// maxReport keeps the variables well within the room that systems give them and a command's arguments together.
	maxReport = 512 << 10
	// MaxFile is the longest report. A shell may save three times.
	MaxFile = 3 * maxReport
	// maxVariable is what Linux takes in one.
	maxVariable = 128 << 10
)

// A Report is a private file in which a shell leaves its state: the folder, the variables and an empty entry, each ended by NUL.
// The variables are one entry each, or all in one as "export -p" prints them.
type Report struct{ file *os.File }

// NewReport returns an empty Report that a script of the given user can write. The caller closes it.
func NewReport(tempDir string, owner *proc.User) (*Report, error) {
	file, err := os.CreateTemp(tempDir, "mcps-session-*")
	if err != nil {
		return nil, fmt.Errorf("a session needs a temp file; set TMPDIR to a writable folder: %w", err)
	}
	r := &Report{file}
	if owner != nil {
		if err := file.Chown(owner.UID, owner.GID); err != nil {
			r.Close()
			return nil, err
		}
	}
	return r, nil
}

// Close removes the file.
func (r *Report) Close() {
	r.file.Close()
	_ = os.Remove(r.file.Name()) // the script may have emptied the temp folder
}

// Wrap returns a script that also fills the Report. Its lines keep their numbers, and its exit status is the same.
func (r *Report) Wrap(script string) string { return Wrap(script, r.file.Name()) }

// SaveFirst goes before a script that is given to Wrap, to report the state at its start too.
const SaveFirst = `{ mcps_save 0; } 2>/dev/null; `

// Wrap returns a script that also reports its state to a file that exists, on whichever machine it runs.
func Wrap(script, file string) string {
	const save = `{ mcps_save $?; } 2>/dev/null`
	// dash and BusyBox quote the output of their builtin in one simple way, which spares a process and half the time of a call.
	const variables = `case ${BASH_VERSION-}${KSH_VERSION-}${ZSH_VERSION-} in '') export -p; command printf '\0';; *) /usr/bin/env -0;; esac`
	path := proc.Quote(file)
	state := `command pwd; command printf '\0'; ` + variables + ` && command printf '\0'`
	// The file is opened only if it is still there: one that the shell made anew would be left behind, for anyone to read.
	function := `mcps_save() { [ ! -f ` + path + ` ] || { ` + state + `; } >>` + path + `; return "$1"; }`
	// A shell runs no EXIT trap when a signal kills it, so TERM, which a timeout sends, is made an exit.
	wrapped := `{ ` + function + `; trap '` + save + `' EXIT; trap 'exit 143' TERM; } 2>/dev/null; ` + script
	// A script with an EXIT trap of its own replaces ours, so the state is also saved after its last line.
	if strings.Contains(script, "trap") && endsCleanly(script) {
		wrapped += "\n" + save
	}
	return wrapped
}

// endsCleanly reports whether a line that is added to a script would be a command of its own.
func endsCleanly(script string) bool {
	const longest = 1 << 20
	if len(script) > longest || strings.HasSuffix(script, `\`) {
		return false
	}
	_, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	return err == nil
}

// A State is what a shell has reported.
type State struct {
	Dir       string
	variables map[string]string
}

// Read returns the State, or says why there is none.
func (r *Report) Read() (State, error) {
	// Through the open file, since the script could have put a link in its place.
	data, err := io.ReadAll(io.LimitReader(r.file, MaxFile+1))
	if err != nil {
		return State{}, err
	}
	return parse(data)
}

// KeepChanges takes over what a script that began with SaveFirst did to its folder and variables, given the file that it filled.
// The variables in given were set for the script, and are kept too.
func (s *Session) KeepChanges(report []byte, given map[string]string) error {
	const end = "\x00\x00"
	first, rest, _ := bytes.Cut(report, []byte(end))
	after, err := parse(rest)
	if err != nil {
		return err
	}
	before, err := parse(slices.Concat(first, []byte(end)))
	if err != nil {
		return err
	}
	if !strings.HasPrefix(after.Dir, "/") {
		return errors.New("the script ended in a folder that no longer exists")
	}
	var base []string
	for name, value := range before.variables {
		base = append(base, name+"="+value)
	}
	for name, value := range given {
		s.changes[name] = &value
	}
	s.Dir = after.Dir
	s.KeepVariables(base, after)
	return nil
}

// parse returns the last state in a report.
func parse(data []byte) (_ State, err error) {
	if len(data) == 0 {
		return State{}, errors.New("the shell ended without saving them, as after exec, a syntax error, a kill, or exit under its own trap")
	}
	text, complete := strings.CutSuffix(string(data), "\x00\x00")
	saves := strings.Split(text, "\x00\x00")
	last := saves[len(saves)-1]
	dir, variables, _ := strings.Cut(last, "\x00")
	environ := strings.Split(variables, "\x00")
	if strings.HasPrefix(variables, "export ") {
		environ, err = proc.Split(variables)
	}
	tooLong := slices.ContainsFunc(environ, func(entry string) bool { return len(entry) >= maxVariable })
	if err != nil || !complete || tooLong || len(last) > maxReport || len(data) > MaxFile {
		return State{}, fmt.Errorf("the variables could not be saved; they may have %d KiB in all, and %d each", maxReport>>10, maxVariable>>10)
	}
	return State{Dir: strings.TrimSuffix(dir, "\n"), variables: byName(environ)}, nil
}

func byName(environ []string) map[string]string {
	variables := make(map[string]string, len(environ))
	for _, entry := range environ {
		// A word without a value is "export" itself, or a name that was exported but never set.
		if name, value, ok := strings.Cut(entry, "="); ok {
			variables[name] = value
		}
	}
	return variables
}

// shellName matches the names that every shell passes on. dash drops the others, which is not the script's doing.
var shellName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// IsVariableName reports whether a shell can export a variable of that name.
func IsVariableName(name string) bool { return shellName.MatchString(name) }

// KeepVariables notes how the reported variables differ from those that the session gave the script, on top of base.
func (s *Session) KeepVariables(base []string, state State) {
	before := byName(s.Environ(base))
	for name, value := range state.variables {
		if old, ok := before[name]; (!ok || old != value) && !isAutomatic(name) {
			s.changes[name] = &value
		}
	}
	original := byName(base)
	for name := range before {
		if _, kept := state.variables[name]; kept || isAutomatic(name) || !shellName.MatchString(name) {
			continue
		}
		if _, inherited := original[name]; inherited {
			s.changes[name] = nil
		} else {
			delete(s.changes, name)
		}
	}
}

// isAutomatic reports whether a variable is set anew for each shell.
func isAutomatic(name string) bool {
	return name == "_" || name == "PWD" || name == "SHLVL" || strings.HasPrefix(name, proc.MarkerPrefix)
}
