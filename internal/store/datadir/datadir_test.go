package datadir

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestDefaultPlace(t *testing.T) {
	volume, home, xdg := t.TempDir(), t.TempDir(), t.TempDir()
	missing := filepath.Join(volume, "missing")
	environ := settings.Environ{"HOME=" + home, "USERPROFILE=" + home}

	servetest.Equal(t, choose(volume, "a.json", environ), filepath.Join(volume, "a.json"))
	servetest.Equal(t, choose(missing, "a.json", environ), filepath.Join(home, ".local", "share", "mcps", "a.json"))
	servetest.Equal(t, choose(missing, "a.json", append(environ, "XDG_DATA_HOME="+xdg)), filepath.Join(xdg, "mcps", "a.json"))
	servetest.Equal(t, choose(missing, "a.json", nil), filepath.Join(missing, "a.json"))
	left, _ := os.ReadDir(volume)
	servetest.Equal(t, len(left), 0)
}

func TestAReadOnlyVolumeThatHoldsTheStoreIsKept(t *testing.T) {
	volume := t.TempDir()
	store := filepath.Join(volume, "a.json")
	servetest.Must(t, os.WriteFile(store, nil, 0o600))
	servetest.Must(t, os.Chmod(volume, 0o500))
	t.Cleanup(func() { servetest.Must(t, os.Chmod(volume, 0o700)) })
	servetest.Equal(t, choose(volume, "a.json", settings.Environ{"HOME=" + t.TempDir()}), store)
	if CheckWritable(filepath.Join(store, "below")) == nil {
		t.Error("a folder below a file counts as writable")
	}
}
