// Package source decides which files of a tree are worth searching, and reads them.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/text/bom"

	"golang.org/x/text/encoding/unicode"

	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/system/walk"
)

const (
	// MaxSize is the most bytes in a file.
	MaxSize = 2 << 20
	// headSize is how far into a file its generator's mark is looked for.
	headSize = 2048
	// minifiedLine is the mean length of a line from which code counts as minified.
	minifiedLine = 300
)

// ErrTooLarge is the error for a file over MaxSize.
var ErrTooLarge = fmt.Errorf("it is over %d MiB", MaxSize>>20)

// A Reason says why a file is left out.
type Reason string

// The reasons.
const (
	Ignored   Reason = "ignored"
	Generated Reason = "generated"
	Minified  Reason = "minified"
	Binary    Reason = "binary"
	TooLarge  Reason = "too large"
	Empty     Reason = "empty"
	Protected Reason = "protected"
	Link      Reason = "linked or special"
	OtherType Reason = "of other types"
)

// IsClutter reports what is left out even where no ignore file says so: hidden names,
// installed packages, and the output of a build. A folder called build may be source too.
func IsClutter(e walk.Entry) bool {
	name := e.Name()
	if strings.HasPrefix(name, ".") || !e.IsDir() {
		return strings.HasPrefix(name, ".")
	}
	holds := func(folder roots.Place, names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			_, err := folder.Child(name).Stat()
			return err == nil
		})
	}
	switch name {
	case "node_modules", "__pycache__":
		return true
	case "venv", "env":
		return holds(e.Place(), "pyvenv.cfg") || e.Path == "venv"
	case "target", "build", "dist":
		return e.Path == name ||
			holds(e.Place().Parent(), "package.json", "Cargo.toml", "pom.xml",
				"build.gradle", "build.gradle.kts", "build.sbt", "pyproject.toml", "setup.py")
	}
	return false
}

// ReadAll replaces the content of buffer with that of a file, and closes the file.
func ReadAll(buffer *bytes.Buffer, file io.ReadCloser) error {
	defer file.Close()
	buffer.Reset()
	n, err := buffer.ReadFrom(io.LimitReader(file, MaxSize+1))
	if n > MaxSize {
		return ErrTooLarge
	}
	return err
}

// ReadFile returns the content of an ordinary file.
func ReadFile(name string) ([]byte, error) {
	place, err := roots.Anywhere(name)
	if err != nil {
		return nil, err
	}
	file, info, err := place.OpenRegular(os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, min(info.Size(), MaxSize)+bytes.MinRead))
	err = ReadAll(buffer, file)
	return buffer.Bytes(), err
}

// Cause drops the operation and the path from an error.
func Cause(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}

// Text decodes a file, and ends its lines with a line feed alone.
func Text(content []byte) string {
	decoded, _ := unicode.UTF8.NewDecoder().Bytes(bom.Decode(content)) // what is invalid is replaced
	if bytes.IndexByte(decoded, '\n') < 0 {
		return strings.ReplaceAll(string(decoded), "\r", "\n")
	}
	return strings.ReplaceAll(string(decoded), "\r\n", "\n")
}

// Judge returns why a file is not worth searching, or "". In prose a long line is a paragraph.
func Judge(name string, content []byte, prose bool) Reason {
	head := Text(content[:min(len(content), headSize)])
	hasEnding := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool {
			return strings.HasSuffix(strings.TrimSuffix(name, path.Ext(name)), ending)
		})
	}
	switch {
	case strings.Contains(head, "\x00"):
		return Binary
	case len(content) <= headSize && strings.TrimSpace(head) == "":
		return Empty
	case hasEnding(".pb", "_pb2", "_pb2_grpc", ".generated", ".g", ".Designer"), isMarkedGenerated(head, prose):
		return Generated
	case hasEnding(".min", "-min"), !prose && hasLongLines(content):
		return Minified
	}
	return ""
}

func hasLongLines(content []byte) bool {
	lines := 1 + max(bytes.Count(content, []byte("\n")), bytes.Count(content, []byte("\r")))
	return len(content) > headSize && len(content) > minifiedLine*lines
}

// isMarkedGenerated looks only at the comments before the code, since a generator has the mark in its strings.
func isMarkedGenerated(head string, prose bool) bool {
	generated := false
	forbidden := false
	for line := range strings.Lines(strings.ToLower(head)) {
		line = strings.TrimSpace(line)
		if line != "" && (!strings.ContainsAny(line[:1], `/#*-<"`) || prose && line[0] != '<') {
			break
		}
		words := strings.TrimLeft(line, `/#*-<!" `)
		if strings.HasPrefix(words, "@generated") || strings.HasPrefix(words, "auto-generated>") {
			return true
		}
		generated = generated || strings.Contains(line, "generated")
		forbidden = forbidden || strings.Contains(line, "do not edit") ||
			strings.Contains(line, "do not modify") || strings.Contains(line, "don't edit")
	}
	return generated && forbidden
}
