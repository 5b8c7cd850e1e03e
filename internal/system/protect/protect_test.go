package protect

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/system/roots"
)

const key = "-----BEGIN EC PRIVATE KEY-----\nbWFkZS11cA==\n-----END EC PRIVATE KEY-----\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func TestWhatIsReadAndWritten(t *testing.T) {
	home := t.TempDir()
	cases := []struct {
		name, content string
		read, write   bool
	}{
		{"p/main.go", "const k = `\n" + key + "`", true, true}, {"p/cert.pem", "-----BEGIN CERTIFICATE-----\n", true, true},
		{"p/.env.example", "", true, true}, {"p/.env/lib/a.py", "", true, true}, {"p/.gitignore", "", true, true},
		{"ok/.env", "", true, true}, {"ok/key", key, true, true},
		{".ssh/work.pub", "", true, false}, {"p/.git/hooks/pre-push", "", true, false}, {"dotfiles/zsh", "", true, false},
		{"p/.ENV.local", "", false, false}, {".ssh/work", "", false, false}, {"mount/u/.kube/config", "", false, false},
		{"p/deploy", "\ufeff\r\n" + key, false, false}, {"p/both.pem", "-----BEGIN CERTIFICATE-----\n" + key, false, false},
		{"p/sa.json", `{"private_key": "-----BEGIN PRIVATE`, false, false}, {"p/a.secret", "", false, false},
		{".local/share/mcps/mailbox.json", "", false, false}, {"dotfiles/netrc", "", false, false}, {"p/hard", "", false, false},
	}
	for _, c := range cases {
		put(t, filepath.Join(home, c.name), c.content)
	}
	must(t, os.Symlink("dotfiles/netrc", filepath.Join(home, ".netrc")))
	must(t, os.Symlink("dotfiles/zsh", filepath.Join(home, ".zshrc")))
	must(t, os.Link(filepath.Join(home, "p/hard"), filepath.Join(home, ".pgpass")))
	l, err := New(Settings{Allowed: []string{"~/ok/"}, Added: []string{"*.secret"}}, []string{"HOME=" + home})
	must(t, err)
	for _, c := range cases {
		place, err := roots.Anywhere(filepath.Join(home, c.name))
		must(t, err)
		read, write := l.CheckRead(c.name, place) == nil, l.CheckWrite(c.name, place) == nil
		if read != c.read || write != c.write {
			t.Errorf("%s: read %t, written %t", c.name, read, write)
		}
		info, err := place.Stat()
		must(t, err)
		if opened := l.CheckOpened(c.name, place.Path, strings.NewReader(c.content), info) == nil; opened != c.read {
			t.Errorf("%s: read %t once it is open", c.name, opened)
		}
	}
	if _, err := io.ReadAll(l.Screen("/p/x", strings.NewReader(key))); !errors.Is(err, ErrProtected) {
		t.Errorf("a key passed the screen: %v", err)
	}
	must(t, l.CheckMove(t.Context(), filepath.Join(home, "p"), filepath.Join(home, "q")))
	if l.CheckMove(t.Context(), filepath.Join(home, "mount/u/.kube"), filepath.Join(home, "open")) == nil {
		t.Error("a move took a credential off the list")
	}
}

func TestAKeyIsFoundWhateverSizeItsFileClaims(t *testing.T) {
	if !holdsKey(strings.NewReader(key), 0) {
		t.Error("it was not")
	}
}

func TestHidesInAgreesWithHides(t *testing.T) {
	added := []string{"*.secret", "vault", "/srv/*/k?y", "[ab]*.txt"}
	l, err := New(Settings{Allowed: []string{"/ok"}, Added: added}, []string{"HOME=" + t.TempDir()})
	must(t, err)
	hidden := 0
	for _, entry := range append(strings.Fields(credentials+stores+harmless+"a.txt main.go"), added...) {
		entry = strings.NewReplacer("$", "", "*", "x", "?", "e").Replace(entry)
		for _, path := range []string{"/" + entry, "/a/" + strings.ToUpper(entry), "/ok/" + entry, "/" + entry + "/b", "/" + entry + "/b/c"} {
			got := l.HidesIn(filepath.Dir(path))(filepath.Base(path))
			if got != l.Hides(path) {
				t.Errorf("%s: %t", path, got)
			}
			if got {
				hidden++
			}
		}
	}
	if hidden == 0 {
		t.Error("nothing was hidden")
	}
}

func TestAnEntryThatCouldMatchNothingIsRefused(t *testing.T) {
	for _, entry := range []string{"a/**/b", "[*", "~ann/keys"} {
		if _, err := New(Settings{Added: []string{entry}}, nil); err == nil {
			t.Errorf("%q was taken", entry)
		}
	}
}

func FuzzAnAddedPathIsHidden(f *testing.F) {
	f.Add("a b", "É[1]")
	f.Fuzz(func(t *testing.T, folder, file string) {
		if strings.ContainsAny(folder, "*?$\x00") || !filepath.IsLocal(folder) || !filepath.IsLocal(file) {
			return
		}
		l, err := New(Settings{Added: []string{"/top/" + folder}}, nil)
		must(t, err)
		if !l.Hides(filepath.Join("/top", folder, file)) {
			t.Errorf("%q in %q is not hidden", file, folder)
		}
	})
}
