package index

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/codemogger/internal/source"
)

// A project is a folder of source files with an index of its own.
type project struct {
	*Index
	t    *testing.T
	root string
}

func newProject(t *testing.T, files map[string]string) project {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := project{New(t.TempDir(), nil), t, root}
	t.Cleanup(func() { p.Close() })
	for name, content := range files {
		p.write(name, content)
	}
	return p
}

func (p project) write(name, content string) {
	path := filepath.Join(p.root, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		p.t.Fatal(err)
	}
}

func (p project) update() Report {
	p.t.Helper()
	report, err := p.Update(p.t.Context(), p.root)
	if err != nil {
		p.t.Fatal(err)
	}
	return report
}

// expect checks the titles that a request finds, in order.
func (p project) expect(request Request, want ...string) Answer {
	p.t.Helper()
	request.Limit = 10
	answer, err := p.Search(p.t.Context(), request)
	var got []string
	for _, hit := range answer.Hits {
		got = append(got, hit.Title)
	}
	if err != nil || !slices.Equal(got, want) {
		p.t.Fatalf("%q found %q (%v), want %q", request.Query, got, err, want)
	}
	return answer
}

func function(name, body string) string { return fmt.Sprintf("def %s():\n    %s\n", name, body) }

func TestUpdateDoesOnlyWhatChanged(t *testing.T) {
	p := newProject(t, map[string]string{
		"a.py": function("apple", "pass"), "b.py": function("banana", "pass"), "c.py": function("cherry", "pass"), "d.bin": "data",
	})
	if r := p.update(); r.Changed != 3 || r.Chunks != 3 || r.LeftOut[source.OtherType] != 1 {
		t.Errorf("first update: %+v", r)
	}
	p.write("a.py", function("mango", "pass")) // of the same size
	if err := os.Remove(filepath.Join(p.root, "b.py")); err != nil {
		t.Fatal(err)
	}
	if r := p.update(); r.Changed != 1 || r.Unchanged != 1 || r.Removed != 1 {
		t.Errorf("second update: %+v", r)
	}
	p.expect(Request{Query: "apple banana"})
	p.expect(Request{Query: "mango"}, "mango")
}

func TestSearchShowsTheFileAsItIsNow(t *testing.T) {
	p := newProject(t, map[string]string{"a.py": function("apple", "return 1")})
	p.update()
	p.write("a.py", "\n\n"+function("apple", "return 2"))
	hit := p.expect(Request{Query: "apple"}, "apple").Hits[0]
	if hit.Start != 3 || hit.Lines[1] != "    return 2" {
		t.Errorf("got %+v", hit)
	}
}

func TestRanking(t *testing.T) {
	p := newProject(t, map[string]string{
		"load.py":       function("load_config", "pass"),
		"main.py":       function("start", "load_config(); load_config(); load_config()"),
		"tests/test.py": function("check", "load_config(); load_config(); load_config()"),
		"files.py":      function("remove_entry", "pass"),
	})
	p.update()
	p.expect(Request{Query: "loadConfig"}, "load_config", "start", "check")
	p.expect(Request{Query: "delete"}, "remove_entry")
	p.expect(Request{Query: "delete", Literal: true})

	onlyMain := func(_, relative string) bool { return relative == "main.py" }
	if answer := p.expect(Request{Query: "loadConfig", Keep: onlyMain}, "start"); answer.FilteredOut != 2 {
		t.Errorf("%d were filtered out, want 2", answer.FilteredOut)
	}
}

func TestALongQuerySaysThatItWasCut(t *testing.T) {
	p := newProject(t, map[string]string{"a.py": function("apple", "pass")})
	p.update()
	query := "apple"
	for i := range 40 {
		query += fmt.Sprintf(" word%d", i)
	}
	if notes := p.expect(Request{Query: query}, "apple").Notes; len(notes) != 1 || !strings.Contains(notes[0], "last words") {
		t.Errorf("notes: %q", notes)
	}
}

func TestTheCatalogueOutlastsTheProcess(t *testing.T) {
	p := newProject(t, map[string]string{"a.py": function("apple", "pass")})
	p.update()
	p.Close()
	p.Index = New(p.folder, nil)
	defer p.Close()
	if r := p.update(); r.Changed != 0 || r.Unchanged != 1 {
		t.Errorf("after reopening: %+v", r)
	}
	p.expect(Request{Query: "apple"}, "apple")
}

func TestARootThatHasGoneIsForgotten(t *testing.T) {
	p := newProject(t, map[string]string{"a.py": function("apple", "pass")})
	p.update()
	if err := os.RemoveAll(p.root); err != nil {
		t.Fatal(err)
	}
	p.expect(Request{Query: "apple"})
	if roots, err := p.Roots(t.Context()); err != nil || len(roots) != 0 {
		t.Errorf("roots: %v, %v", roots, err)
	}
}

func TestACancelledUpdateRemovesNothing(t *testing.T) {
	p := newProject(t, map[string]string{"a.py": function("apple", "pass")})
	p.update()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Update(ctx, p.root); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if r := p.update(); r.Unchanged != 1 {
		t.Errorf("afterwards: %+v", r)
	}
}
