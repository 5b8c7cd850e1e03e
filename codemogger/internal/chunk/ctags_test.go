package chunk

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// BenchmarkCtags reports the share of Universal Ctags' definitions that the outlines have, by name and place.
// BENCH_OUTLINES lists what to read, as in "C#=/src/Dapper Lua=/src/Penlight". With -v it prints those that are missing.
func BenchmarkCtags(b *testing.B) {
	for entry := range strings.FieldsSeq(os.Getenv("BENCH_OUTLINES")) {
		language, folder, _ := strings.Cut(entry, "=")
		b.Run(language, func(b *testing.B) {
			tags := tagsIn(b, language, folder)
			var listed, all, found, unparsed float64
			for _, path := range slices.Sorted(maps.Keys(tags)) {
				text := strings.TrimPrefix(servetest.Read(b, path), "\ufeff")
				chunks, reading := All().Of(path).Read(text)
				code := Lines(All().Of(path).Blank(text))
				if reading == NotParsed {
					unparsed++
				}
				for _, t := range tags[path] {
					listed++
					switch {
					case slices.ContainsFunc(chunks, t.isIn):
						found++
						all++
					case t.isDefinition(language, code[min(t.line, len(code))-1], chunks):
						all++
						if testing.Verbose() {
							b.Logf("%s:%d %s %s", path, t.line, t.kind, t.name)
						}
					}
				}
			}
			b.ReportMetric(listed, "tags")
			b.ReportMetric(all, "definitions")
			b.ReportMetric(100*found/all, "%found")
			b.ReportMetric(float64(len(tags)), "files")
			b.ReportMetric(unparsed, "files-not-parsed")
		})
	}
}

type tag struct {
	name, kind string
	line       int
}

// notDefinitions are the kinds of tag that name a file, an import or an embedded type.
var notDefinitions = []string{"package", "packageName", "namespace", "heredoc", "unknown", "anonMember"}

func tagsIn(b *testing.B, language, folder string) map[string][]tag {
	out, err := exec.CommandContext(b.Context(), servetest.Program(b, "ctags"), "-R", "-x", "--_xformat=%F\t%n\t%K\t%N",
		"--extras=-{anonymous}", "--languages="+language, filepath.Clean(folder)).Output()
	servetest.Must(b, err)
	languages := All()
	tags := map[string][]tag{}
	for row := range strings.Lines(string(out)) {
		cells := strings.Split(strings.TrimSpace(row), "\t")
		if len(cells) < 4 || languages.Of(cells[0]) == nil || slices.Contains(notDefinitions, cells[2]) ||
			cells[3] == "<lambda>" || cells[2] == "module" && (language == "Haskell" || language == "Rust") {
			continue
		}
		line, err := strconv.Atoi(cells[1])
		servetest.Must(b, err)
		tags[cells[0]] = append(tags[cells[0]], tag{strings.TrimSpace(cells[3]), cells[2], line})
	}
	return tags
}

func (t tag) isIn(c Chunk) bool {
	same := func(name string) bool {
		_, own := splitName(strings.TrimSuffix(t.name, "="))
		return name != "" && (name == own || strings.ReplaceAll(name, " ", "") == strings.ReplaceAll(t.name, " ", ""))
	}
	return c.Start <= t.line && t.line <= c.End && (same(c.Name) || slices.ContainsFunc(c.Also, same) ||
		slices.ContainsFunc(c.Members, func(m Member) bool { return same(m.Name) }))
}

// isDefinition is false for a local variable, and for Ctags' own mistakes. code is the tag's line without comments and strings.
func (t tag) isDefinition(language, code string, chunks []Chunk) bool {
	isVariable := slices.Contains([]string{"variable", "constant", "field", "member", "property"}, t.kind)
	inFunction := slices.ContainsFunc(chunks, func(c Chunk) bool {
		return (c.IsFunction() || c.Kind == "property" || c.Kind == "variable") && c.Line <= t.line && t.line <= c.End
	})
	switch {
	case strings.TrimSpace(code) == "", isVariable && inFunction:
		return false
	case language == "Sh": // it takes an empty array for a function
		return !strings.HasSuffix(t.name, "=")
	case language == "Lua": // and here any assignment on a line that has the word
		return regexp.MustCompile(`^\s*(local\s+)?function\b|=\s*function\b`).MatchString(code)
	case language == "Kotlin" && t.kind == "method": // and here the parameter of a lambda or a loop
		return strings.Contains(code, "fun ")
	case language == "TypeScript" && t.kind == "alias": // and here a type that is imported or exported
		return strings.Contains(code, "=") || strings.Contains(code, "<")
	case isVariable && (language == "TypeScript" || language == "Kotlin"): // a callback has local variables too
		return code[0] != ' ' || slices.ContainsFunc(chunks, func(c Chunk) bool { return c.IsType() && c.Line <= t.line && t.line <= c.End })
	case language == "Haskell":
		return !slices.Contains(strings.Fields("class infix infixl infixr deriving type instance"), t.name)
	}
	return true
}
