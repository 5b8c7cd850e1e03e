// Pdfengine compiles the PDF engine for this processor, below the folder that it is given.
package main

import (
	"context"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/mcps/mcps/internal/document"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: pdfengine FOLDER")
	}
	if err := document.CompileEngine(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
	if err := filepath.WalkDir(os.Args[1], openToAll); err != nil {
		log.Fatal(err)
	}
}

// openToAll is needed because the compiler keeps its files to one user, and any user may run the servers.
func openToAll(path string, entry fs.DirEntry, err error) error {
	switch {
	case err != nil:
		return err
	case entry.IsDir():
		return os.Chmod(path, 0o755)
	}
	return os.Chmod(path, 0o644)
}
