package main

import (
	"archive/zip"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// BenchmarkGrepDocumentsBesideText searches 200 Word files that have been searched before, and the same text in plain files.
func BenchmarkGrepDocumentsBesideText(b *testing.B) {
	files := servetest.Files{}
	for i := range 200 {
		var plain, body, packed strings.Builder
		for clause := range 300 {
			line := fmt.Sprintf("Under clause %d, supplier %d delivers the goods within thirty days of each order.", clause, i)
			plain.WriteString(line + "\n\n")
			body.WriteString("<p><r><t>" + line + "</t></r></p>")
		}
		archive := zip.NewWriter(&packed)
		for name, content := range map[string]string{
			"_rels/.rels":       `<Relationship Type="x/officeDocument" Target="word/document.xml"/>`,
			"word/document.xml": "<body>" + body.String() + "</body>",
		} {
			part, err := archive.Create(name)
			servetest.Must(b, err)
			_, err = io.WriteString(part, content)
			servetest.Must(b, err)
		}
		servetest.Must(b, archive.Close())
		files[fmt.Sprintf("documents/%d.docx", i)] = packed.String()
		files[fmt.Sprintf("plain/%d.txt", i)] = plain.String()
	}
	cmd := exec.CommandContext(b.Context(), servetest.Build(b, "filesystem"))
	cmd.Env = servetest.Environ(b, "FILESYSTEM_ROOTS="+servetest.Folder(b, files))
	c := servetest.Spawn(b, cmd)
	search := func(folder string) func() {
		return func() {
			servetest.Equal(b, servetest.Get[grepResult](c, "grep", args{"pat": "clause 7, supplier 150", "path": folder}).Count, 1)
		}
	}
	search("documents")()
	servetest.Beside(b, search("documents"), search("plain"))
}
