package policy

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func with(tb testing.TB, shell, keys string) *Policy {
	p, err := Load(save(tb, "security: {"+keys+"}"), shell, os.Environ())
	servetest.Must(tb, err)
	return p
}

func expect(t *testing.T, p *Policy, allowed bool, scripts ...string) {
	t.Helper()
	for _, script := range scripts {
		if _, err := p.Judge(Call{Script: script}); (err == nil) != allowed {
			t.Errorf("%q: %v", script, err)
		}
	}
}

func TestTheAllowListCoversEveryCommand(t *testing.T) {
	p := with(t, "bash", `allowed_commands: [echo, wc, cat, printf, find, sort, tar, env, xargs, timeout, sh,
		git status, python3 /opt/report.py]`)
	expect(t, p, true,
		"echo a | wc -w", `echo "$(echo a)" && 'ec'ho b 2>&1 >/dev/null`, "for f in *.go; do wc -l < go.mod; cat $f; done",
		"n=1; echo ${n:-2} $((1+2))", "cat <<END\n$(echo a)\nEND", "git status -s", "find . -name '*.go' | xargs wc",
		"LC_ALL=C sort -r x", "timeout 5 cat x", "env",
		"python3 /opt/report.py 3", servetest.Program(t, "cat")+" x", "echo a \\\n b # touch", "tar tf x.tar")
	expect(t, p, false,
		"touch x", "echo; touch x", "echo | touch x", "echo $(touch x)", "echo `touch x`", "cat <(touch x)", "cat <<END\n$(touch x)\nEND",
		"t=touch; $t x", "{touch,x}", "./echo", "ech? a", "echo() { touch x; }", "PATH=. cat", "PATH=.; cat", "for PATH in .; do cat; done",
		"echo a > x", "echo a >& x", "cat </dev/tcp/127.0.0.1/1", "echo $(<x)", "echo $((n))", "echo ${a[n]}", "echo ${!n}",
		"echo ${n@P}", "echo ${PATH:=.}", "[[ n -eq 1 ]]", "printf -v PATH .", "find . -exec touch x +", "find . $opt",
		"sort --compress-p=sh x", "tar xIf sh x", "env touch x", "env A=1 cat", "xargs find", "timeout 5 touch x", "sh -c 'touch x'",
		"git statusx", "git push", "python3 -c 1", "echo a\r# ; touch x", "echo # \\\ntouch x",
		"echo 'open", strings.Repeat("(", 30_000), strings.Repeat("echo;", 20_000))
	expect(t, with(t, "sh", "allowed_commands: [echo]"), false, `echo $'a\'; touch x #'`, "echo &>/dev/null touch x")
}

func TestALauncherInAnEntryLetsOnlyAllowedCommandsThrough(t *testing.T) {
	for _, entry := range []string{
		"timeout 60", "timeout -s KILL 60", "timeout --signal KILL -k5 60", "nice -n 10", "nice -10", "xargs -r", "xargs -n 1", "env -i",
		"env A=1", "env -u A", "stdbuf -oL", "setsid -f", "ionice -c 3", "flock /tmp/lock", "sudo -n -u sam", "sudo -usam", "taskset -c 0",
		"nice -n 10 timeout 60", "/usr/bin/time -f %e", "chroot /srv", "busybox env", "nohup env -i",
	} {
		p := with(t, "bash", fmt.Sprintf("allowed_commands: [ls, find, %q]", entry))
		expect(t, p, true, entry+" ls -l")
		expect(t, p, false, entry+" touch x", entry+" sh -c ls", entry+" $x", entry+" find -delete", entry+" -S ls", entry+" A=1 ls")
	}
	p := with(t, "bash", `allowed_commands: [ls, timeout 60 make, timeout -k 5, nice -n, timeout 9 sh, "xargs -I % find %", "xargs -I{}",
		env -S, sudo -i, unshare -r, command -v, sh -c, bash -o pipefail, python3 -u, python3 -m pytest, node -v,
		eval ls, set -e, read -r, watch -n1 ls]`)
	expect(t, p, true, "timeout 60 make test", "timeout -k 5 9 ls", "nice -n 5 ls", "xargs -I{} ls {}", "command -v touch",
		"python3 -m pytest -q",
		"node -v", "set -e", "read -r line")
	expect(t, p, false, "make", "timeout -k 5 9 touch x", "nice -n $n ls", "timeout 9 sh -c ls", "xargs -I % find %", "xargs -I{} {}",
		"env -S ls", "sudo -i", "unshare -r", "sh -c ls", "bash -o pipefail -c ls", "python3 -u -c 1", "python3 -u", "node -v -e 1",
		"eval ls ';touch x'", "set -e -a", "read -r PATH", "watch -n1 ls ';touch x'")
}

func TestABlockListSeesThroughQuotes(t *testing.T) {
	p := with(t, "zsh", `blocked_commands: [shutdown], blocked_patterns: ['rm\s+-rf']`)
	expect(t, p, true, "rm x > log", "echo ${(U)x}")
	expect(t, p, false, "echo; shutdown", `shut""down`, `r\m '-rf' x`)
}

func TestWithoutAShellOnlyOnePlainCommandRuns(t *testing.T) {
	p := with(t, "sh", "use_shell_execution: false, allowed_executables: [echo, wc], allowed_commands: [id]")
	args, err := p.Judge(Call{Script: `echo 'a b' "c\"" d\ e`})
	servetest.Must(t, err)
	servetest.Equal(t, args, []string{"echo", "a b", `c"`, "d e"})
	expect(t, p, false, "echo | wc", "echo; echo", "echo *", "echo $HOME", "echo &", "id", "# nothing")
	expect(t, with(t, "sh", "allowed_executables: [], blocked_commands: [rm]"), false, "echo")
	expect(t, with(t, "sh", "use_shell_execution: false, blocked_commands: [rm]"), false, "id")
	expect(t, with(t, "sh", "enabled: null"), false, "id")
	expect(t, with(t, "sh", "enabled: false, allowed_commands: [echo]"), true, "id")
}

func TestWhatCannotBeHonouredIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "empty",
		"allowed_commands: [ls]":              `line 1: unknown key "allowed_commands"`,
		"security: {allow_commands: [ls]}":    `unknown key "allow_commands"`,
		"security: {blocked_patterns: ['(']}": "blocked_patterns",
		"security: {max_execution_time: x}":   "max_execution_time",
		"security: {max_output_size: -1}":     "max_output_size",
		"security: {writes_enabled: true}":    "writes_enabled",
		"security: {scripts: {a: []}}":        "scripts",
		"security: {run_as_user: no-one}":     "run_as_user",
		"security: {allowed_commands: [./x]}": "absolute path",
		"security: {allowed_commands: [ls]}":  "SHELL_CMD is fish",
		"security: {}\n---\nsecurity: {}":     "second",
		"security:\n\tenabled: true":          "line 2: it is indented with a tab",
	} {
		if _, err := Load(save(t, text), "fish", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestRealShellsRunNothingUnlistedInAScriptThatPassed(t *testing.T) {
	pieces := []string{
		"echo ", "echo ", " ", "touch made", ";touch made;", "\ntouch made\n", "$(touch made)", "'", "'", `"`, `"`, `\`, "\n", "#", "$", "`",
		"$(", ")", "${x:-", "}", "<<E\n", "\nE\n", "|", "&", "x",
	}
	for _, shell := range []string{"sh", "bash"} {
		p := with(t, shell, "allowed_commands: [echo]")
		program := servetest.Program(t, shell)
		dir := t.TempDir()
		servetest.Property(t, func(t *rapid.T) {
			for range 20 {
				script := "echo " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 2, 8).Draw(t, "pieces"), "")
				if _, err := p.Judge(Call{Script: script}); err != nil || !strings.Contains(script, "touch") {
					continue
				}
				cmd := exec.Command(program, "-c", script)
				cmd.Dir = dir
				_, _ = cmd.CombinedOutput() // only its effect counts
				if os.Remove(dir+"/made") == nil {
					t.Fatalf("%s ran touch in %q", shell, script)
				}
			}
		})
	}
}

func FuzzAQuotedWordIsText(f *testing.F) {
	f.Add("$(touch x); `a` ${b[0]} <<E\n'")
	plain, full := with(f, "sh", "use_shell_execution: false, allowed_commands: [echo]"), with(f, "sh", "allowed_commands: [echo]")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = full.Judge(Call{Script: text}) // it must not panic
		args, err := plain.Judge(Call{Script: "echo " + proc.Quote(text)})
		if err == nil && proc.CheckScript(text) == nil && (len(args) != 2 || args[1] != text) {
			t.Fatalf("got %q", args)
		}
	})
}

func save(tb testing.TB, text string) (path string) {
	path = filepath.Join(tb.TempDir(), "policy")
	servetest.Must(tb, os.WriteFile(path, []byte(text), 0o600))
	return path
}
