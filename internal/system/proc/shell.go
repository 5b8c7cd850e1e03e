package proc

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// MaxArgument is the longest text that is safe to pass as one argument. Linux takes 128 KiB.
const MaxArgument = 100_000

// A Shell is a command line that runs scripts, such as "sh -c" or "bash -x".
type Shell struct {
	Inline string // to be followed by the text of a script
	File   string // to be followed by the path of one
}

// UnmarshalText reads a command line, with or without the flag that introduces a script.
func (s *Shell) UnmarshalText(text []byte) error {
	line := strings.TrimSpace(string(text))
	words, err := Split(line)
	if err != nil {
		return err
	}
	if len(words) == 0 {
		return errors.New("it names no program")
	}
	last := words[len(words)-1]
	rest := strings.TrimSpace(strings.TrimSuffix(line, last))
	switch flag := strings.ToLower(last); {
	case len(words) == 1:
		*s = Shell{line + " -c", line}
	case flag == "-c", flag == "-command", flag == "--command":
		*s = Shell{line, rest}
	case flag == "/c":
		*s = Shell{line, line}
	case strings.HasPrefix(last, "-") && !strings.HasPrefix(last, "--") && strings.Contains(last, "c"):
		*s = Shell{line, rest + " " + strings.Replace(last, "c", "", 1)}
	default:
		*s = Shell{line + " -c", line}
	}
	return nil
}

// Program returns the first word of the command line.
func (s Shell) Program() string { return s.InlineArgs("")[0] }

// IsMinimal reports whether the shell is sh, or one that usually stands behind that name and has little more than POSIX asks.
func (s Shell) IsMinimal() bool {
	return slices.Contains([]string{"sh", "dash", "ash"}, strings.TrimSuffix(filepath.Base(s.Program()), ".exe"))
}

// IsPOSIX reports whether the shell is known to run POSIX scripts.
func (s Shell) IsPOSIX() bool {
	return s.IsMinimal() || slices.Contains([]string{"bash", "zsh", "ksh", "mksh", "busybox"}, filepath.Base(s.Program()))
}

// OnTerminal returns a script that treats ctrl+c as bash does: it ends only if the program that was running did not take the key.
// dash would end at once, and take the terminal away from under a REPL.
func (s Shell) OnTerminal(script string) string {
	if !s.IsMinimal() {
		return script
	}
	return `trap 'mcps_status=$?; [ $mcps_status = 0 ] || exit $mcps_status' INT; ` + script
}

// MayDetach reports whether a script shows a sign of starting something that it does not wait for.
func MayDetach(script string) bool {
	rest := script
	for _, operator := range []string{"&&", ">&", "&>", "<&", "|&"} {
		rest = strings.ReplaceAll(rest, operator, "")
	}
	return strings.Contains(rest, "&") || strings.Contains(script, "setsid")
}

// InlineArgs returns the arguments that run the text of a script.
func (s Shell) InlineArgs(script string) []string {
	words, _ := Split(s.Inline) // UnmarshalText has checked it
	return append(words, script)
}

// FileArgs returns the arguments that run the script at path.
func (s Shell) FileArgs(path string) []string { return Shell{Inline: s.File}.InlineArgs(path) }

// NeedsFile reports whether a script is too long for an argument, or would be taken for a flag.
func NeedsFile(script string) bool {
	return len(script) > MaxArgument || strings.HasPrefix(script, "-") || strings.HasPrefix(script, "+")
}

var listsProcesses = regexp.MustCompile(`\b(pgrep|pkill|ps|pstree|procs|top|cmdline)\b`)

// OutOfSight keeps a script that looks at processes out of its shell's command line, where pgrep -f NAME would find it, and
// pkill -f NAME end it. It returns the text to run in its place, and a NAME=value for the shell. Any other script needs none.
func (s Shell) OutOfSight(script string) (text, variable string) {
	if !s.IsPOSIX() || NeedsFile(script) || !listsProcesses.MatchString(script) {
		return script, ""
	}
	return `eval "unset MCPS_TEXT; $MCPS_TEXT"`, "MCPS_TEXT=" + script
}

// CheckScript refuses a script that a shell would silently change.
func CheckScript(script string) error {
	if strings.ContainsRune(script, 0) {
		return errors.New(`"script" holds a NUL character, which a shell cannot read; write it as printf '\0'`)
	}
	return nil
}

// Remarks returns the arguments in which coding agents tell their user why they run a command.
// They ask for nothing, so a tool that runs commands can take and ignore them.
func Remarks() []string { return []string{"description", "explanation", "justification"} }
