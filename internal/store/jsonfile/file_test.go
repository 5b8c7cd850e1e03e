package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

type note struct {
	ID   string `json:"id"`
	Text string `json:"text,omitempty"`
}

func (n note) Key() string { return n.ID }

func (n note) Check() error {
	if n.ID == "" {
		return errors.New("a note has no id")
	}
	return nil
}

func saved(t *testing.T, content string) *File[note] {
	t.Helper()
	path := filepath.Join(t.TempDir(), "notes.json")
	servetest.Must(t, os.WriteFile(path, []byte(content), 0o640))
	return New[note](path, "notes")
}

func values(l *List[note]) []note {
	var all []note
	for _, n := range l.All() {
		all = append(all, *n)
	}
	return all
}

func contents(t *testing.T, f *File[note]) (all []note) {
	t.Helper()
	servetest.Must(t, f.View(t.Context(), func(l *List[note]) error { all = values(l); return nil }))
	return all
}

func appendOne(l *List[note]) error {
	l.Append(note{ID: "new"})
	return nil
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	const plain = "{\r\n\t\"notes\": [ {\"id\": \"é\"} ]\r\n}"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	one := []note{{ID: "é"}}
	for content, want := range map[string][]note{
		plain: one, "\ufeff" + plain: one, wide: one, "": nil, "\n": nil, "{ }": nil, `{"notes":null}`: nil,
	} {
		f := saved(t, content)
		servetest.Must(t, f.Update(t.Context(), appendOne))
		servetest.Equal(t, contents(t, New[note](f.path, "notes")), append(want, note{ID: "new"}))
	}
}

func TestDamageIsNamedAndLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		`{"notes": [{"id": "a", "te`:               "unexpected end",
		"{\"notes\": [\n{\"id\": \"a\"},\n]}":      "line 3",
		`{"notes": [{"id": "a"} {"id": "b"}]}`:     "after array element",
		`{"notes": []} x`:                          "after top-level value",
		`{"others": [{"id": "a"}]}`:                `the form {"notes"`,
		`[{"id": "a"}]`:                            `the form {"notes"`,
		`{"notes": [], "notes": [{"id": "a"}]}`:    "twice",
		`{"notes": [{"id": 7}]}`:                   "id cannot be a JSON number",
		`{"notes": [null]}`:                        "no id",
		`{"version": 2, "notes": []}`:              "version 2",
		"{\"notes\": [{\"id\": \"caf\xe9\"}]}":     "not UTF-8",
		"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00": "invalid character",
	} {
		f := saved(t, content)
		err := f.Update(t.Context(), appendOne)
		if err == nil {
			t.Fatalf("%q was accepted", content)
		}
		servetest.Contains(t, err.Error(), f.path, want)
		after, _ := os.ReadFile(f.path)
		servetest.Equal(t, string(after), content)
	}
}

func TestAChangeKeepsModeAndUnknownFieldsAndSweeps(t *testing.T) {
	f := saved(t, `{"owner": "me", "notes": [{"id": "a", "Text": "old", "due": [1]}], "z": 1}`)
	before, _ := os.Stat(f.path)
	leftover := filepath.Join(filepath.Dir(f.path), ".notes.json.mcps-tmp-ABCDEFGH")
	servetest.Must(t, os.WriteFile(leftover, nil, 0o600))
	servetest.Must(t, f.Update(t.Context(), func(l *List[note]) error {
		l.Set(0, note{ID: "a", Text: "between"})
		l.Set(0, note{ID: "a"})
		return nil
	}))
	data, _ := os.ReadFile(f.path)
	var compact bytes.Buffer
	servetest.Must(t, json.Compact(&compact, data))
	servetest.Equal(t, compact.String(), `{"owner":"me","notes":[{"id":"a","due":[1]}],"z":1}`)
	after, _ := os.Stat(f.path)
	servetest.Equal(t, after.Mode(), before.Mode())
	_, err := os.Stat(leftover)
	servetest.Equal(t, os.IsNotExist(err), true)
}

func TestSharersAgreeWithAPlainList(t *testing.T) {
	servetest.Property(t, func(rt *rapid.T) {
		first := saved(t, "")
		sharers := []*File[note]{first, New[note](first.path, "notes")}
		var want []note
		for range rapid.IntRange(1, 12).Draw(rt, "steps") {
			n := note{ID: rapid.StringMatching(`[a-d]`).Draw(rt, "id"), Text: rapid.StringMatching(`["\\\]},é<]{0,3}`).Draw(rt, "text")}
			i, remove := rapid.IntRange(0, len(want)+1).Draw(rt, "index"), rapid.Bool().Draw(rt, "remove")
			failure := rapid.SampledFrom([]error{nil, nil, os.ErrInvalid}).Draw(rt, "failure")
			next := slices.Clone(want)
			err := sharers[rapid.IntRange(0, 1).Draw(rt, "sharer")].Update(t.Context(), func(l *List[note]) error {
				if got := values(l); !slices.Equal(got, want) {
					rt.Errorf("got %v, want %v", got, want)
				}
				switch {
				case i >= len(want):
					l.Append(n)
					next = append(next, n)
				case remove:
					l.Delete(i)
					next = slices.Delete(next, i, i+1)
				default:
					l.Set(i, n)
					next[i] = n
				}
				return failure
			})
			if err == nil {
				want = next
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	const seed = `{"a": 1, "notes": [{"id": "a"}, {"id": "b", "text": "]"}]}`
	f.Add([]byte(seed))
	f.Add([]byte(`{"notes":null}`))
	last, err := parse([]byte(seed), "notes", emptyList[note]("notes"))
	servetest.Must(f, err)
	f.Fuzz(func(t *testing.T, data []byte) {
		list, err := parse(data, "notes", last)
		if err != nil {
			return
		}
		if bytes.HasPrefix(data, []byte("{")) && !json.Valid(data) {
			t.Fatal("accepted what is not JSON")
		}
		var out bytes.Buffer
		servetest.Must(t, list.write(&out))
		again, err := parse(out.Bytes(), "notes", emptyList[note]("notes"))
		servetest.Must(t, err)
		servetest.Equal(t, values(again), values(list))
	})
}
