package roots_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func confined(t *testing.T) (*roots.Roots, string) {
	t.Helper()
	top := servetest.Folder(t, servetest.Files{"work/sub/f": "inside", "work/f": "inside", "work-private/f": "outside", "f": "outside"})
	work := filepath.Join(top, "work")
	servetest.Must(t, errors.Join(
		os.Symlink("../work-private", filepath.Join(work, "out")),
		os.Symlink(filepath.Join(work, "sub"), filepath.Join(work, "in")),
	))
	r, err := roots.Open("ROOTS", []settings.Path{settings.Path(work)}, nil)
	servetest.Must(t, err)
	t.Cleanup(func() { r.Close() })
	return r, work
}

func TestAPathIsAllowedExactlyWhenTheSystemLeadsItInside(t *testing.T) {
	r, work := confined(t)
	servetest.Property(t, func(rt *rapid.T) {
		for range 20 {
			parts := rapid.SliceOfN(rapid.SampledFrom([]string{"..", ".", "sub", "in", "out", "work", "work-private"}), 0, 4).Draw(rt, "parts")
			path := strings.Join(append(parts, "f"), "/")
			content, err := os.ReadFile(work + "/" + path)
			if _, refusal := r.Resolve(path); err == nil && (refusal == nil) != (string(content) == "inside") {
				rt.Fatalf("%s is %s: %v", path, content, refusal)
			}
		}
	})
}

func TestALinkSwappedInLaterCannotLeadOut(t *testing.T) {
	r, work := confined(t)
	place, err := r.Resolve("sub/f")
	servetest.Must(t, errors.Join(err, os.RemoveAll(filepath.Join(work, "sub")), os.Symlink("../work-private", filepath.Join(work, "sub"))))
	if _, _, err := place.OpenRegular(os.O_RDONLY); err == nil {
		t.Error("it opened a file outside")
	}
}
