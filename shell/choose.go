package main

import (
	"path/filepath"
	"strings"

	"github.com/mcps/mcps/internal/command/bashism"
	"github.com/mcps/mcps/internal/system/proc"
)

// A choice is the shell that a script runs under.
type choice struct {
	proc.Shell
	switched bool // it is bash in place of the default
	// These are for the result, and empty unless the script needs bash.
	name, note string
}

// chooseShell gives a script that needs bash to bash, unless the user has named a shell.
func (s *shell) chooseShell(script string) choice {
	configured := choice{Shell: s.Shell}
	// Only the small shells lack what models take for granted. Of another, such as zsh or a wrapper, too little is known.
	if !s.Shell.IsMinimal() {
		return configured
	}
	needed := bashism.Find(script, func(program string) bool { return s.locate(program) != "" })
	if needed == "" {
		return configured
	}
	chosenByUser := strings.TrimSpace(s.env.Environ.Get("SHELL_CMD")) != ""
	if !chosenByUser && s.locate("bash") != "" {
		return choice{Shell: proc.Shell{Inline: "bash -c", File: "bash"}, switched: true, name: "bash"}
	}
	actual, _ := filepath.EvalSymlinks(s.locate(s.Shell.Program())) // starting it says if it is missing
	if filepath.Base(actual) == "bash" {
		return configured
	}
	why := "bash is not installed"
	if chosenByUser {
		why = "SHELL_CMD says so"
	}
	configured.name = s.Shell.Program()
	configured.note = bashism.Note(needed, configured.name, why)
	return configured
}

// locate returns where the server's own PATH has a program, or "". It remembers a find, since the search is a twentieth of a short call.
func (s *shell) locate(program string) string {
	if path, ok := s.located.Load(program); ok {
		return path.(string)
	}
	path, err := proc.LookPath(program, s.dir, s.policy.Environ(s.env.Environ))
	if err == nil {
		s.located.Store(program, path)
	}
	return path
}
