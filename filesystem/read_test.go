package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/filesystem/internal/text"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// savedForms returns content as different editors store it.
func savedForms(content string) map[string]string {
	crlf := strings.ReplaceAll(content, "\n", "\r\n")
	return map[string]string{
		"plain": content, "crlf": crlf, "marked": string(text.MarkedUTF8) + crlf,
		"utf16le": string(text.UTF16LE) + text.UTF16LE.Encode(crlf), "utf16be": string(text.UTF16BE) + text.UTF16BE.Encode(content),
	}
}

func TestEverySavedFormReadsAndSearchesAlike(t *testing.T) {
	forms := savedForms("Grüße\nzwei\n")
	c, _ := start(t, forms)
	for name := range forms {
		servetest.Equal(t, servetest.Get[readResult](c, "read", args{"path": name}).Content, "   1| Grüße\n   2| zwei")
		found := servetest.Get[grepResult](c, "grep", args{"pat": "^Grüße$", "glob": name, "context": 1})
		servetest.Equal(t, found.Matches, []string{name + ":1:Grüße\n" + name + "-2-zwei"})
	}
}

func TestPagesAndCutLinesAddUpToTheFile(t *testing.T) {
	var content strings.Builder
	for i := range 300 {
		fmt.Fprintf(&content, "%d \"%s\n", i, strings.Repeat("é\t", i%50*(i%50)))
	}
	c, _ := start(t, servetest.Files{"a": content.String()}, "MCP_MAX_OUTPUT=2000")
	shape := regexp.MustCompile(`^ *\d+\| (.*?)(?:… \[cut: \d+ bytes more; read offset=(\d+) column=(\d+)\])?$`)
	var got strings.Builder
	for offset, more := 0, true; more; more = offset > 0 {
		page := servetest.Get[readResult](c, "read", args{"path": "a", "offset": offset})
		servetest.Equal(t, page.TotalLines, 300)
		for line := range strings.SplitSeq(page.Content, "\n") {
			part := shape.FindStringSubmatch(line)
			for got.WriteString(part[1]); part[2] != ""; got.WriteString(part[1]) {
				rest := servetest.Get[readResult](c, "read", args{"path": "a", "offset": part[2], "column": part[3], "limit": 1})
				part = shape.FindStringSubmatch(rest.Content)
			}
			got.WriteString("\n")
		}
		offset = page.NextOffset
	}
	servetest.Equal(t, got.String() == content.String(), true)
}

func TestReadSaysWhatIsUnusual(t *testing.T) {
	c, _ := start(t, servetest.Files{"empty": "", "latin": "caf\xe9", "binary": "\x00\x01", "mac": "a\rb\r"})
	servetest.Contains(t, c.OK("read", args{"path": "empty"}), `"total_lines":0`, "empty")
	servetest.Contains(t, c.OK("read", args{"path": "latin"}), "caf\ufffd", "not UTF-8")
	servetest.Contains(t, c.OK("read", args{"path": "latin", "offset": 5}), "Nothing is at offset 5")
	servetest.Contains(t, c.OK("read", args{"path": "mac"}), "counts as one line")
	c.Fail("edit", args{"path": "mac", "old": "a\nb", "new": ""}, `end in \r alone`)
	c.Fail("read", args{"path": "binary"}, "binary", "no known kind")
	c.Fail("read", args{"path": "latin/x"}, "needs a folder")
}

func TestReadImage(t *testing.T) {
	var picture bytes.Buffer
	servetest.Must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 3, 2))))
	c, _ := start(t, servetest.Files{"named-wrongly.jpg": picture.String(), "a.txt": "text"})
	result := c.Call(t.Context(), "read_image", args{"path": "named-wrongly.jpg"}).Result
	servetest.Equal(t, result.Content, []mcp.Content{
		&mcp.TextContent{Text: "png, 3×2 pixels"}, &mcp.ImageContent{MIMEType: "image/png", Data: picture.Bytes()},
	})
	servetest.Equal(t, result.StructuredContent, nil)
	c.Fail("read_image", args{"path": "a.txt"}, "not a PNG")
}

func TestSeveralPathsShareTheLimit(t *testing.T) {
	long := strings.Repeat("a line\n", 1000)
	c, _ := start(t, servetest.Files{"long": long, "longer": long + long, "short": "whole"}, "MCP_MAX_OUTPUT=5000")
	reply := c.OK("read", args{"paths": []string{"longer", "gone", "short", "long"}})
	files := servetest.Decode[readResult](t, reply).Files
	servetest.Equal(t, len(reply) > 3500 && len(reply) <= 5000, true)
	servetest.Contains(t, files[1].Error, "does not exist")
	servetest.Equal(t, files[2], fileRead{Path: "short", Content: "   1| whole", TotalLines: 1})
	for _, file := range []fileRead{files[0], files[3]} {
		servetest.Equal(t, file.NextOffset > 80 && file.NextOffset == strings.Count(file.Content, "|"), true)
	}
	c.Fail("read", args{"paths": []string{"gone"}}, "none of the files")
	c.Fail("read", nil, `"path" is required`)
}
