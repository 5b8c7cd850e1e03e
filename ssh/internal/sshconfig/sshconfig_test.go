package sshconfig

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestResolvesAsOpenSSHDoes(t *testing.T) {
	ssh := servetest.Program(t, "ssh")
	dir := t.TempDir()
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{
		"Host web", "Host w* !web2", "Host db web2 # it's old", "Host *", "Match host *.lan", "Match originalhost db,web user ann",
		"Match !user bob",
		"Match all", "Match final host web.lan", `Match exec "test %h = web"`,
		"HostName %h.lan", "hostname=db", "\tUser ann", `USER = "bob"`, "Port 2222 # why", "Port 23\r", "ProxyJump gate", "ProxyJump none",
		"", "# note",
	}), 0, 8)
	servetest.Property(t, func(t *rapid.T) {
		path, inner := filepath.Join(dir, "config"), filepath.Join(dir, "inner")
		text := strings.Join(append(append(lines.Draw(t, "before"), "Include "+inner), lines.Draw(t, "after")...), "\n")
		innerText := strings.Join(lines.Draw(t, "inner"), "\n")
		if os.WriteFile(path, []byte(text), 0o600) != nil || os.WriteFile(inner, []byte(innerText), 0o600) != nil {
			t.Fatal("cannot write the files")
		}
		host := rapid.SampledFrom([]string{"web", "web2", "db"}).Draw(t, "host")
		want, err := exec.Command(ssh, "-G", "-F", path, host).Output()
		config, loadErr := Load(nil, path)
		if err != nil || loadErr != nil {
			t.Fatal(err, loadErr)
		}
		o := config.Resolve(Query{Host: host, LocalUser: "local", Exec: func(command string) bool { return command == "test web = web" }})
		ours := map[string]string{"hostname": o.HostName(), "port": o.Port(), "user": o.Get("user"), "proxyjump": o.Get("proxyjump")}
		for key, got := range ours {
			_, value, _ := strings.Cut(string(want), "\n"+key+" ")
			value, _, _ = strings.Cut(value, "\n")
			if got != value && (key != "user" || got != "" || value == "ann" || value == "bob") {
				t.Fatalf("%s is %q, and %q for ssh", key, got, value)
			}
		}
	})
}

func TestABadFileIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	for text, want := range map[string]string{"Host a\nUser": "line 2: User has no value", `User "a`: "quote", "Include " + path: "deep"} {
		servetest.Must(t, os.WriteFile(path, []byte(text), 0o600))
		if _, err := Load(nil, path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzEveryAliasMatchesItself(f *testing.F) {
	f.Add("Host a 'b c' # d\nMatch !host\nUser=e")
	f.Fuzz(func(t *testing.T, text string) {
		lines, _ := parse(text)
		config := &Config{files: [][]line{lines}}
		for _, alias := range config.Aliases() {
			config.Resolve(Query{Host: alias}).Port()
			if !Match(alias, alias) {
				t.Fatalf("%q", alias)
			}
		}
	})
}
