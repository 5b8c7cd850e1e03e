package repotest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// A step is a block of commands in a guide, and the lines that the guide says it prints.
type step struct{ commands, shown string }

const endOfStep = "<end of step>"

// stepsOf leaves out the blocks that follow a "not run" comment.
func stepsOf(page string) (steps []step) {
	block := regexp.MustCompile("(?s)(<!-- not run[^\n]*\n)?```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?")
	for _, found := range block.FindAllStringSubmatch(page, -1) {
		if found[1] == "" {
			steps = append(steps, step{found[2], found[3]})
		}
	}
	return steps
}

// checkShown looks for the shown lines in the output, in order. In them, … stands for any text within a line.
func checkShown(t *testing.T, s step, printed string) {
	t.Helper()
	rest := printed
	for line := range strings.Lines(s.shown) {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimRight(line, " \n")), "…", ".*")
		at := regexp.MustCompile("(?m)^" + pattern + " *$").FindStringIndex(rest)
		if at == nil {
			t.Fatalf("%s\ndid not print %q, but:\n%s", s.commands, line, printed)
		}
		rest = rest[at[1]:]
	}
}

// checkGuides types each guide into one shell, as a new user who has installed the servers.
func checkGuides(t *testing.T, bin string) {
	guides, err := filepath.Glob(root + "/docs/guide-*.md")
	servetest.Must(t, err)
	for _, guide := range guides {
		t.Run(filepath.Base(guide), func(t *testing.T) {
			page := strings.ReplaceAll(servetest.Read(t, guide), "8080", servetest.FreePort(t))
			for _, program := range []string{"curl", "git", "python3"} {
				if strings.Contains(page, program+" ") {
					servetest.Program(t, program)
				}
			}
			// The guides show results as a terminal does.
			env := servetest.Environ(t, "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"), "MCP_RESULT_FORMAT=text")
			steps := stepsOf(page)
			var script strings.Builder
			script.WriteString("exec 2>&1; set -e; trap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n")
			for _, s := range steps {
				fmt.Fprintf(&script, "%secho '%s'\n", s.commands, endOfStep)
			}
			printed := strings.Split(output(t, env, servetest.Program(t, "bash"), "-c", script.String()), endOfStep)
			for i, s := range steps {
				checkShown(t, s, printed[i])
			}
		})
	}
}
