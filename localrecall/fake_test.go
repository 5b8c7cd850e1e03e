package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/webtest"
)

type object = webtest.Object

const key = "made-up-key-1234"

// The dialects.
const (
	present = "LocalRecall"
	old     = "LocalRecall v0.5.2"
	localAI = "LocalAI"
)

type storedFile struct{ key, text string }

// chunks makes a chunk of each line of a file that is indexed.
func (f storedFile) chunks() []string {
	if !slices.Contains([]string{".md", ".txt", ".pdf"}, path.Ext(f.key)) || f.text == "unembeddable" {
		return nil
	}
	return strings.Split(f.text, "\n")
}

// A fakeRecall serves one dialect under the path /rag.
type fakeRecall struct {
	*webtest.Fake
	dialect     string
	collections map[string][]storedFile
	uploads     int
}

// An exchange is one request to a fakeRecall.
type exchange struct {
	*fakeRecall
	w    http.ResponseWriter
	r    *http.Request
	name string
	body struct {
		Name, Query, Entry string
		Most               int `json:"max_results"`
	}
}

func newFake(t *testing.T, dialect string) *fakeRecall {
	f := &fakeRecall{dialect: dialect, collections: map[string][]storedFile{"docs": nil, "private": nil}}
	prefix := "/rag/api/collections"
	if dialect == localAI {
		prefix = "/rag/api/agents/collections"
	}
	mux := http.NewServeMux()
	for route, handle := range map[string]func(*exchange){
		"GET ": (*exchange).list, "POST ": (*exchange).create, "POST /{c}/reset": (*exchange).reset, "POST /{c}/upload": (*exchange).upload,
		"POST /{c}/search": (*exchange).search, "GET /{c}/entries": (*exchange).entries, "GET /{c}/entries/{e}": (*exchange).content,
		"DELETE /{c}/entry/delete": (*exchange).remove,
	} {
		mux.HandleFunc(strings.Replace(route, " ", " "+prefix, 1), func(w http.ResponseWriter, r *http.Request) {
			x := &exchange{fakeRecall: f, w: w, r: r, name: r.PathValue("c")}
			if r.Header.Get("Content-Type") == "application/json" {
				_ = json.NewDecoder(r.Body).Decode(&x.body)
			}
			if dialect != localAI && r.URL.RawPath != "" { // its router then decodes nothing
				x.name = strings.Split(strings.TrimPrefix(r.URL.RawPath, prefix), "/")[1]
			}
			switch _, exists := f.collections[x.name]; {
			case r.Header.Get("Authorization") != "Bearer "+key:
				x.fail(http.StatusUnauthorized, "Unauthorized", "")
			case x.name != "" && !exists:
				x.fail(http.StatusNotFound, "Collection not found", "")
			default:
				handle(x)
			}
		})
	}
	f.Fake = webtest.Serve(t, mux)
	return f
}

func (x *exchange) answer(data object, bare any, flat object) {
	webtest.JSON(x.w, http.StatusOK, map[string]any{present: object{"success": true, "data": data}, old: bare, localAI: flat}[x.dialect])
}

func (x *exchange) fail(status int, message, details string) {
	webtest.JSON(x.w, status, map[string]object{
		present: {"success": false, "error": object{"code": "ERROR", "message": message, "details": details}},
		old:     {"error": message}, localAI: {"error": message + " " + details},
	}[x.dialect])
}

func (x *exchange) keys() (keys, names []string) {
	for _, f := range x.collections[x.name] {
		keys, names = append(keys, f.key), append(names, path.Base(f.key))
	}
	return keys, names
}

// index falls back to the first file of the same name, even for a stale key.
func (x *exchange) index(entry string) int {
	keys, names := x.keys()
	if i := slices.Index(keys, entry); i >= 0 {
		return i
	}
	return slices.Index(names, path.Base(entry))
}

func (x *exchange) list() {
	names := slices.Collect(maps.Keys(x.collections))
	x.answer(object{"collections": names}, names, object{"collections": names})
}

func (x *exchange) create() {
	x.collections[x.body.Name] = slices.Clone(x.collections[x.body.Name])
	x.answer(object{"created_at": "2026-01-01T00:00:00Z"}, object{}, object{"status": "ok"})
}

func (x *exchange) reset() {
	delete(x.collections, x.name)
	x.answer(object{"reset_at": "2026-01-01T00:00:00Z"}, nil, object{"status": "ok"})
}

func (x *exchange) entries() {
	keys, names := x.keys()
	x.answer(object{"entries": names, "keys": keys}, names, object{"entries": keys})
}

func (x *exchange) upload() {
	file, header, err := x.r.FormFile("file")
	if err != nil {
		x.fail(http.StatusBadRequest, "Failed to read file", "")
		return
	}
	text, _ := io.ReadAll(file)
	if i := x.index(header.Filename); x.dialect == old && i >= 0 {
		x.collections[x.name][i].text = string(text)
		x.fail(http.StatusBadRequest, "Entry already exists", "")
		return
	}
	stored := storedFile{header.Filename, string(text)}
	x.uploads++
	if x.dialect != old {
		stored.key = fmt.Sprintf("uuid%d/%s", x.uploads, stored.key)
	}
	x.collections[x.name] = append(x.collections[x.name], stored)
	if stored.text == "unembeddable" || path.Ext(stored.key) == ".TXT" {
		x.fail(http.StatusInternalServerError, "Failed to store file", "no chunks")
		return
	}
	x.answer(object{"key": stored.key, "created_at": "2026-01-01T00:00:00Z"}, object{}, object{"status": "ok", "key": stored.key})
}

func (x *exchange) search() {
	var upper, lower []object
	for _, f := range x.collections[x.name] {
		for _, chunk := range f.chunks() {
			upper = append(upper, object{
				"ID":         "1",
				"Content":    chunk,
				"Metadata":   object{"source": f.key},
				"Embedding":  []float64{0.123},
				"Similarity": 0.5,
			})
			lower = append(lower, object{"id": "1", "content": chunk, "metadata": object{"source": f.key}, "similarity": 0.5})
		}
	}
	if n := x.body.Most; n > len(upper) || n < 1 {
		x.fail(http.StatusInternalServerError, "Failed to search collection", "nResults must be <= the number of documents in the collection")
	} else {
		x.answer(object{"results": upper[:n]}, upper[:n], object{"results": lower[:n]})
	}
}

func (x *exchange) content() {
	entry := x.r.PathValue("e")
	if again, err := url.PathUnescape(entry); err == nil && x.dialect != localAI {
		entry = again
	}
	switch i := x.index(entry); {
	case i < 0 || x.dialect == old:
		x.fail(http.StatusNotFound, "Not Found", "")
	case x.collections[x.name][i].chunks() == nil:
		x.fail(http.StatusNotImplemented, "Unsupported file type", "")
	default:
		data := object{"content": x.collections[x.name][i].text, "chunk_count": 1}
		x.answer(data, nil, data)
	}
}

func (x *exchange) remove() {
	i := x.index(x.body.Entry)
	if i < 0 {
		x.fail(http.StatusInternalServerError, "Failed to remove entry", "entry not found")
		return
	}
	x.collections[x.name] = slices.Delete(x.collections[x.name], i, i+1)
	keys, _ := x.keys()
	x.answer(object{"remaining_entries": keys}, keys, object{"remaining_entries": keys})
}
