package remote

import (
	_ "embed"
	"fmt"
	"io"
	"strings"

	"github.com/mcps/mcps/internal/system/proc"
)

// noFolder is the status that the supervisor reports when it cannot enter the script's folder.
const noFolder = -1

//go:embed supervisor.sh
var supervisor string

// A Script is work for a host.
type Script struct {
	Text string
	// Shell runs it. If it is nil, the text goes to the host as a command, with no supervisor, and Dir is not used.
	Shell          *proc.Shell
	Dir            string   // the login's own if empty
	Env, Unset     []string // NAME=value and NAME, with names that a shell takes
	Stdin          string
	Stdout, Stderr io.Writer
	MergeStderr    bool
	// Terminal runs it on a terminal, whose output goes to Stdout. Without a Shell that is a login, and Text is not sent.
	Terminal bool
	// FindLeftovers takes a moment at the end to see whether something still holds the output, and then follows that.
	FindLeftovers bool
}

// program returns the supervisor, set up to run the script. It goes through
// the session's input, where no login shell can reinterpret it.
func (s Script) program(mark, end string) string {
	prepare, run := s.invocation(s.Text)
	if s.MergeStderr {
		run += " 2>&1"
	}
	feed := ":"
	if s.Stdin != "" {
		// In the background, since the script need not read it all.
		feed = "printf %b " + proc.Quote(strings.NewReplacer(`\`, `\\`, "\x00", `\0000`).Replace(s.Stdin)) + " &"
	}
	// The end marker is in two halves, so that a host that echoes or traces this does not print it.
	return fmt.Sprintf("{ mark=%s end=%s''%s\n%s\n%s || { report %d 4>&2; exit; }\n%s\nfeed() {\n%s\n}\nrun() {\n%s\n}\nsupervise %t; }\n",
		mark, end[:8], end[8:], supervisor, s.enter(), noFolder, prepare, feed, run, s.Stdin != "")
}

// terminalProgram returns a file for sh that removes itself and runs the script. On a terminal, the session's input is the keyboard.
func (s Script) terminalProgram(mark string) string {
	prepare, run := s.invocation(s.Shell.OnTerminal(s.Text))
	if prepare != "file=" { // this shell must stay, to remove that file
		run = `trap 'rm -f "$file"' EXIT; trap : INT; trap exit HUP TERM; (` + run + ")"
	}
	return fmt.Sprintf("rm -f \"$0\"\n%s || exit\n%s\nexport %s=1\n%s\n", s.enter(), prepare, mark, run)
}

// invocation returns a line that sets $file, if the text needs one, and the command that runs the text.
func (s Script) invocation(text string) (prepare, run string) {
	prepare = "file="
	text, variable := s.Shell.OutOfSight(text)
	run = s.Shell.Inline + " " + proc.Quote(text)
	if proc.NeedsFile(text) {
		prepare = `file=$(mktemp) || exit; printf %s ` + proc.Quote(text) + ` >"$file" || { rm -f "$file"; exit 1; }`
		run = s.Shell.File + ` "$1"`
	}
	// The shell is looked up first, since the script's variables may change PATH.
	before := `set -- "$file"; `
	if program := s.Shell.Program(); len(s.Env)+len(s.Unset) > 0 && s.Shell.IsPOSIX() && strings.HasPrefix(run, program+" ") {
		before = `set -- "$file" "$(command -v ` + program + `)"; `
		run = `"$2"` + strings.TrimPrefix(run, program)
	}
	if !strings.Contains(s.Shell.Program(), "=") { // exec takes no assignments
		run = "exec " + run
	}
	if variable != "" {
		run = "export " + proc.Quote(variable) + "; " + run
	}
	return prepare, before + s.variables() + run
}

// variables returns the commands that set the script's environment. They are builtins, so no value shows in a list of processes.
func (s Script) variables() string {
	var commands strings.Builder
	for _, name := range s.Unset {
		commands.WriteString("unset " + name + "; ")
	}
	for _, entry := range s.Env {
		commands.WriteString("export " + proc.Quote(entry) + "; ")
	}
	return commands.String()
}

// enter returns the command that goes to the script's folder.
func (s Script) enter() string {
	switch {
	case s.Dir == "":
		return ":"
	case s.Dir == "~" || strings.HasPrefix(s.Dir, "~/"):
		return `cd "$HOME"` + proc.Quote(s.Dir[1:])
	case strings.HasPrefix(s.Dir, "/"):
		return "cd " + proc.Quote(s.Dir)
	}
	return "cd " + proc.Quote("./"+s.Dir) // neither an option nor a name for CDPATH
}

// sh returns one of the server's own small scripts.
func sh(text string, stdout, stderr io.Writer) Script {
	return Script{Text: text, Shell: &proc.Shell{Inline: "sh -c", File: "sh"}, Stdout: stdout, Stderr: stderr}
}
