package bashism

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func installed(string) bool { return true }

func bashScripts() []string {
	return []string{
		"echo s/{a,b}", "for i in {1..3}; do echo $i; done", "source /dev/null", "[[ a = a ]]", "((1 > 0)) && echo y", "a=(1 2); echo ${a[1]}",
		"cat <(echo a)", "cat <<< a", `echo $'a\tb'`, "echo a &>/dev/null; wait", "x=abc; echo ${x/b/c} ${x:1}", "function f { :; }",
		"declare -i n", "f() { local -r n=1; }; f", "x=a; x+=b; echo $x", `echo -e 'a'`, "[ a == a ]", "echo a | read -n 1 x",
		"printf '%q' a", `printf '\x41'`, "echo $((2**3))", "i=1; echo $((i++)) $i", "echo ${RANDOM:+set}", "echo $((10#08))",
		"trap : ERR", "pushd /", "type -t cd", "echo a |& cat", "for ((i=0;i<1;i++)); do :; done",
	}
}

func posixScripts() []string {
	return []string{
		"echo a", `echo '{a,b}' "{1..3}" {} {a}`, "find /dev/null -exec echo {} +", ". /dev/null", "[ a = a ]", "( (echo a) )",
		"x={a,b}; echo $x",
		"echo a >/dev/null 2>&1", "x=abc; echo ${x#a} ${#x} $((1+2))", "f() { local n=1; export m=2; }; f", "echo -n a", "echo a -e",
		"printf '%s' '%q'", "echo a | read -r x", "cat <<'E'\n[[ $RANDOM ]] {a,b}\nE", "echo source # [[", "set -eu", "trap : EXIT INT",
	}
}

func outcome(program, script string) string {
	out, err := exec.Command(program, "-c", script).Output()
	if err != nil {
		return string(out) + err.Error()
	}
	return string(out)
}

func TestTheVerdictIsThatOfTheRealShells(t *testing.T) {
	dash, bash := servetest.Program(t, "dash"), servetest.Program(t, "bash")
	for _, script := range bashScripts() {
		t.Chdir(t.TempDir())
		if Find(script, installed) == "" || outcome(dash, script) == outcome(bash, script) {
			t.Errorf("%q: found %q, and dash gives %q", script, Find(script, installed), outcome(dash, script))
		}
	}
	for _, script := range posixScripts() {
		if Find(script, installed) != "" || outcome(dash, script) != outcome(bash, script) {
			t.Errorf("%q: found %q", script, Find(script, installed))
		}
	}
}

func TestWhatTheShellsHereCannotShow(t *testing.T) {
	for script, want := range map[string]string{
		"#!/usr/bin/env bash\necho": "its #! line", "set -euo pipefail": "set pipefail", "time ls": "", "time (ls)": "time",
		"echo 'open": "", strings.Repeat("(", MaxScript): "",
	} {
		servetest.Equal(t, Find(script, installed), want)
	}
	servetest.Equal(t, Find("time ls", func(string) bool { return false }), "time")
}

func TestOneBashismAnywhereIsEnough(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		needsBash := rapid.Bool().Draw(t, "bash")
		script := rapid.SampledFrom(posixScripts()).Draw(t, "inner")
		if needsBash {
			script = rapid.SampledFrom(bashScripts()).Draw(t, "inner")
		}
		frames := []string{"if true; then\n@\nfi", "x=$(\n@\n)", "f() {\n@\n}", "ls | while read l; do\n@\ndone", "true &&\n@\nls"}
		for _, frame := range rapid.SliceOfN(rapid.SampledFrom(frames), 0, 3).Draw(t, "frames") {
			script = strings.Replace(frame, "@", script, 1)
		}
		if found := Find(script, installed); (found != "") != needsBash {
			t.Fatalf("found %q in %q", found, script)
		}
	})
}

func FuzzQuotedTextNeedsNoBash(f *testing.F) {
	f.Add("time; export -; x=$((1#)) {a,b} >&x 10<&- $[1]")
	f.Fuzz(func(t *testing.T, text string) {
		Find(text, installed) // it must not panic
		if found := Find("cat "+proc.Quote(text), installed); found != "" {
			t.Fatalf("found %q", found)
		}
	})
}
