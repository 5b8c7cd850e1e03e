package clients

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/store/safefile"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/configedit"
	"github.com/mcps/mcps/internal/text/configfile"
)

// An Entry is one server's place in a client's file.
type Entry struct {
	// Stranger is what the entry under this name runs now, if that is not this server.
	Stranger string
	// URL is where the present entry leads, if it starts no program.
	URL string
	// Env holds the variables of this server's present entry.
	Env map[string]string

	client  Client
	path    string
	content []byte
	format  configedit.Format
	place   []string
	// present is the entry as it is, or nil if it is a stranger's.
	present object
}

// An Outcome says what became of the file.
type Outcome struct {
	Changed bool
	// Backup is the copy of what the file held, unless it was empty.
	Backup string
}

// Open reads a server's entry from the client's file at path, which need not exist. executable is the server's.
func (c Client) Open(path, server, executable string, isRemote bool) (*Entry, error) {
	content, err := read(path)
	if err != nil {
		return nil, err
	}
	e := &Entry{Env: map[string]string{}, client: c, path: path, content: content}
	e.format, e.place = c.layout(server, isRemote)
	value, err := e.format.Get(content, e.place)
	if err != nil {
		return nil, e.leftAlone(err)
	}
	present, _ := value.(object)
	words := texts(present["command"], present["args"])
	if len(words) > 0 && words[0] != executable && !runsServer(words, server) {
		e.Stranger = words[0]
		return e, nil
	}
	e.present = present
	e.URL, _ = present["url"].(string)
	for _, key := range []string{"env", "environment"} {
		variables, _ := present[key].(object)
		for name, value := range variables {
			text, isText := value.(string)
			if !isText {
				text = string(marshal(value))
			}
			e.Env[name] = text
		}
	}
	return e, nil
}

func read(path string) ([]byte, error) {
	content, err := configfile.Content(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case len(content) > configfile.MaxSize:
		return nil, fmt.Errorf("%s was left alone: it is larger than %d MiB", path, configfile.MaxSize>>20)
	}
	return content, err
}

// runsServer reports whether a command names the server's binary or its image.
func runsServer(words []string, server string) bool {
	program := strings.TrimSuffix(filepath.Base(words[0]), ".exe")
	isImage := func(word string) bool { return strings.Contains(word+":", "mcps/"+server+":") }
	return strings.TrimPrefix(program, "mcp-") == server || slices.ContainsFunc(words, isImage)
}

// texts flattens texts and lists of texts.
func texts(values ...any) (all []string) {
	for _, value := range values {
		switch value := value.(type) {
		case string:
			all = append(all, value)
		case []any:
			all = append(all, texts(value...)...)
		}
	}
	return all
}

func marshal(value any) []byte {
	data, _ := json.Marshal(value) // what has none is left empty
	return data
}

// WriteLocal makes the entry start a program.
func (e *Entry) WriteLocal(l Launch) (Outcome, error) {
	l.Passed = append(texts(e.present["env_vars"]), l.Passed...)
	slices.Sort(l.Passed)
	l.Passed = slices.Compact(l.Passed)
	return e.write(e.client.local(l))
}

// WriteRemote makes the entry a URL.
func (e *Entry) WriteRemote(url, token string) (Outcome, error) {
	return e.write(e.client.remote(url, token))
}

// write keeps what the user has added to the entry, such as a timeout.
func (e *Entry) write(entry any) (Outcome, error) {
	added := maps.Clone(e.present)
	for key := range strings.FieldsSeq("type command args env environment env_vars url httpUrl headers http_headers token") {
		delete(added, key)
	}
	if len(added) > 0 {
		var merged object
		if err := json.Unmarshal(marshal(entry), &merged); err != nil {
			return Outcome{}, err
		}
		maps.Copy(merged, added)
		entry = merged
	}
	return e.save(e.format.Put(e.content, e.place, entry))
}

// Remove takes the entry out.
func (e *Entry) Remove() (Outcome, error) { return e.save(e.format.Remove(e.content, e.place)) }

func (e *Entry) leftAlone(err error) error { return fmt.Errorf("%s was left alone: %w", e.path, err) }

func (e *Entry) save(content []byte, err error) (Outcome, error) {
	if err != nil {
		return Outcome{}, e.leftAlone(err)
	}
	if bytes.Equal(content, e.content) {
		return Outcome{}, nil
	}
	if err := safefile.MakeFolder(filepath.Dir(e.path), 0o700); err != nil {
		return Outcome{}, err
	}
	backup, err := e.backUp()
	if err != nil {
		return Outcome{}, e.leftAlone(fmt.Errorf("no backup could be made: %w", err))
	}
	place, err := roots.Anywhere(e.path)
	if err == nil {
		err = safefile.ReplaceIf(place, bytes.NewReader(content), 0o600, e.checkUnchanged)
	}
	if err != nil {
		return Outcome{}, e.leftAlone(err)
	}
	return Outcome{Changed: true, Backup: backup}, nil
}

// checkUnchanged is for a client that is running, and saves its own file.
func (e *Entry) checkUnchanged() error {
	now, err := read(e.path)
	if err == nil && !bytes.Equal(now, e.content) {
		err = errors.New("another program has just changed it; try again")
	}
	return err
}

// backUp never replaces an earlier backup, so the first is the file as its owner left it.
// No client reads a file that ends in .bak or a number.
func (e *Entry) backUp() (string, error) {
	if len(e.content) == 0 {
		return "", nil
	}
	name := e.path + ".bak"
	for number := 2; ; number++ {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			name = fmt.Sprintf("%s.bak.%d", e.path, number)
			continue
		}
		if err != nil {
			return "", err
		}
		_, err = file.Write(e.content)
		return name, errors.Join(err, file.Sync(), file.Close())
	}
}
