package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
)

// A world is a scratch copy of all that a task can read or change.
type world struct {
	folder string
	web    *httptest.Server
	home   *home // nil for none
}

// notes is the name of the thing that holds all of memory's journal.
const notes = "notes"

// A state holds the things of a world as texts, by name.
type state map[string]string

func newWorld(ctx context.Context, s *suite, environ settings.Environ) (*world, error) {
	scratch, err := os.MkdirTemp("", "eval")
	if err != nil {
		return nil, err
	}
	w := &world{folder: scratch, web: httptest.NewServer(pages(s.Pages))}
	err = w.furnish(s)
	if err == nil && s.Home != "" {
		w.home, err = startHome(ctx, filepath.Join(scratch, "home"), s.Home, environ)
	}
	if err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func (w *world) work() string     { return filepath.Join(w.folder, "work") }
func (w *world) data() string     { return filepath.Join(w.folder, "data") }
func (w *world) todoFile() string { return filepath.Join(w.data(), "todos.json") }

func (w *world) furnish(s *suite) error {
	for _, name := range []string{"work", "data", "tmp", "home"} {
		if err := os.Mkdir(filepath.Join(w.folder, name), 0o700); err != nil {
			return err
		}
	}
	for name, content := range s.Files {
		path := filepath.Join(w.work(), name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		if err := os.WriteFile(path, []byte(content), mode); err != nil {
			return err
		}
	}
	todos, err := json.Marshal(map[string]any{"items": append([]map[string]any{}, s.Todos...)})
	if err != nil {
		return err
	}
	return os.WriteFile(w.todoFile(), todos, 0o600)
}

// pages is the whole web. Servers use it as their proxy, so an address that the model makes up leads nowhere else.
func pages(byAddress map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		page, found := byAddress[r.Host+r.URL.Path]
		if !found {
			http.NotFound(w, r)
			return
		}
		io.WriteString(w, page) //nolint:errcheck // the client reports a reply that broke off
	}
}

// placeholders stand for a world's variables while there is no world.
func placeholders() settings.Environ {
	return settings.Environ{"EVAL_WORK=/", "EVAL_DATA=/"}
}

// environ returns what the file of servers can refer to, and what the servers inherit.
func (w *world) environ() settings.Environ {
	environ := settings.Environ{
		"EVAL_WORK=" + w.work(), "EVAL_DATA=" + w.data(),
		"TMPDIR=" + filepath.Join(w.folder, "tmp"), "XDG_DATA_HOME=" + w.data(), "XDG_CACHE_HOME=" + w.data(),
		"XDG_STATE_HOME=" + w.data(),
		"HTTP_PROXY=" + w.web.URL, "HTTPS_PROXY=" + w.web.URL, "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1",
	}
	if w.home != nil {
		environ = append(environ, "EVAL_HA_HOST="+w.home.URL, "EVAL_HA_TOKEN="+w.home.User)
	}
	return environ
}

// look reads the world without the servers that are being scored.
func (w *world) look(ctx context.Context) (state, error) {
	things := state{}
	err := errors.Join(w.addFiles(things), w.addTodos(things))
	journal, _ := os.ReadFile(filepath.Join(w.data(), "memory", "memories.jsonl")) // there is none before the first note
	things[notes] = string(journal)
	if err == nil && w.home != nil {
		err = w.home.addEntities(ctx, things)
	}
	return things, err
}

func (w *world) addFiles(things state) error {
	files := os.DirFS(w.work())
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		things[path] = string(content)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil // the model has removed the folder, which is for the judge
	}
	return err
}

func (w *world) addTodos(things state) error {
	content, err := os.ReadFile(w.todoFile())
	if err != nil {
		return err
	}
	var list struct {
		Items []struct {
			ID        string   `json:"id"`
			Title     string   `json:"title"`
			Status    string   `json:"status"`
			Assignee  string   `json:"assignee"`
			DependsOn []string `json:"depends_on,omitempty"`
		}
	}
	if err := json.Unmarshal(content, &list); err != nil {
		return err
	}
	for _, item := range list.Items {
		text, err := json.Marshal(item)
		if err != nil {
			return err
		}
		things["todo:"+item.ID] = string(text)
	}
	return nil
}

func (w *world) close() {
	if w.home != nil {
		w.home.stop()
	}
	w.web.Close()
	_ = os.RemoveAll(w.folder) // what remains is in the temp folder
}
