package servetest

import (
	"os"
	"path/filepath"
	"testing"
)

// Files maps paths, with slashes, to contents.
type Files = map[string]string

// Folder returns the real path of a temporary folder that holds the files.
func Folder(tb testing.TB, files Files) string {
	tb.Helper()
	folder, err := filepath.EvalSymlinks(tb.TempDir())
	Must(tb, err)
	for name, content := range files {
		path := filepath.Join(folder, name)
		Must(tb, os.MkdirAll(filepath.Dir(path), 0o755))
		Must(tb, os.WriteFile(path, []byte(content), 0o644))
	}
	return folder
}

// Read returns the content of the file whose path is the given parts.
func Read(tb testing.TB, path ...string) string {
	tb.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	Must(tb, err)
	return string(content)
}
