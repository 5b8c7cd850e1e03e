package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/note"
	"github.com/mcps/mcps/localrecall/internal/recall"
)

const (
	maxUpload   = 1 << 30
	maxFilename = 255
)

type addArgs struct {
	collectionArg
	Filename string `json:"filename,omitempty" help:"The name to store it under, such as notes.md; needed with file_content"`
	Path     string `json:"file_path,omitempty" alias:"path" help:"A local file to add"`
	Content  string `json:"file_content,omitempty" alias:"content" help:"Text to add, in place of file_path"`
}

type addResult struct {
	Filename   string `json:"filename"`
	Collection string `json:"collection"`
	UploadedAt string `json:"uploaded_at"`
	Key        string `json:"key,omitempty"`
	Note       string `json:"note,omitempty"`
}

func (k *knowledge) addDocument(ctx context.Context, in addArgs) (addResult, error) {
	name, err := in.name()
	if err != nil {
		return addResult{}, err
	}
	content, size, err := k.open(in)
	if err != nil {
		return addResult{}, err
	}
	defer content.Close()
	before, err := k.list(ctx, in.collectionArg)
	if err != nil && !httpclient.Is(err, httpclient.BadReply) { // the listing only adds to the notes
		return addResult{}, err
	}
	// A service without keys refuses a second file of one name, but some versions overwrite the first before they do.
	if older := before.named(name); len(older) > 0 && !slices.ContainsFunc(before.entries, recall.Entry.HasKey) {
		return addResult{}, fmt.Errorf("%q already has a file called %q, so nothing was sent; "+
			"remove it with delete_entry, or choose another filename", before.collection, name)
	}
	stop := tool.Heartbeat(ctx, 0, "Sending and indexing "+name)
	key, at, err := k.recall.Upload(ctx, before.collection, httpclient.File{Name: name, Content: content, Size: size}, k.uploadTimeout)
	stop()
	if err != nil {
		return addResult{}, k.explainUpload(ctx, before, name, size, err)
	}
	var notes []string
	if !recall.Indexable(name) {
		notes = append(notes, "Warning: it is stored but not indexed, so search will not find it. Only .md, .txt and .pdf files are indexed.")
	}
	if older := before.named(name); len(older) > 0 {
		notes = append(notes, fmt.Sprintf("This did not replace the older %q, so this name is now a duplicate; "+
			"delete_entry removes one by its key.", older[0]))
	}
	return addResult{name, before.collection, at, key, note.Join(notes...)}, nil
}

func (in addArgs) name() (string, error) {
	if (in.Path == "") == (in.Content == "") {
		return "", errors.New("give either file_path or file_content")
	}
	name := filepath.Base(cmp.Or(in.Filename, in.Path)) // as the service would
	if strings.Trim(name, ". /") == "" || len(name) > maxFilename ||
		strings.Contains(name, `\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fmt.Errorf("filename must be a file's name of at most %d bytes, such as notes.md", maxFilename)
	}
	if ext := path.Ext(name); recall.Indexable(name) {
		name = strings.TrimSuffix(name, ext) + strings.ToLower(ext) // the service fails on .TXT
	}
	return name, nil
}

func (k *knowledge) open(in addArgs) (io.ReadCloser, int64, error) {
	if in.Path == "" {
		if strings.TrimSpace(in.Content) == "" {
			return nil, 0, errors.New("file_content is blank, so there is nothing to index")
		}
		return io.NopCloser(strings.NewReader(in.Content)), int64(len(in.Content)), nil
	}
	place, err := k.roots.Resolve(in.Path)
	if err == nil {
		err = k.protected.CheckRead(in.Path, place)
	}
	if err != nil {
		return nil, 0, err
	}
	file, info, err := place.OpenRegular(os.O_RDONLY)
	if err != nil {
		return nil, 0, fmt.Errorf("cannot read file_path %s: %w. It must be a file where this server runs; otherwise give file_content",
			in.Path, err)
	}
	if info.Size() == 0 || info.Size() > maxUpload {
		file.Close()
		return nil, 0, fmt.Errorf("%s has %d bytes; an upload must have from 1 byte to %s", in.Path, info.Size(), httpclient.Bytes(maxUpload))
	}
	return file, info.Size(), nil
}

// explainUpload says what a failure left behind. The service keeps a file that it could not index.
func (k *knowledge) explainUpload(ctx context.Context, before listing, name string, size int64, err error) error {
	e, ok := errors.AsType[*httpclient.Error](err)
	switch {
	case !ok:
	case e.Status == http.StatusRequestEntityTooLarge:
		e.Advice = fmt.Sprintf("The file has %d bytes, which is over the upload limit of the service or of a proxy before it. "+
			"Split the file, or raise the limit; LocalAI's is 15 MB unless LOCALAI_UPLOAD_LIMIT is set", size)
	case e.Kind == httpclient.Timeout:
		e.Advice = "It may still be indexing, so see list_files before you add it again. LOCALRECALL_UPLOAD_TIMEOUT allows more time"
	case e.Uncertain:
		e.Advice = "It may have been stored, so see list_files before you add it again"
		after, _ := k.recall.Entries(ctx, before.collection) // without them, that advice stands
		for _, entry := range (listing{entries: after}).named(name) {
			if !slices.Contains(before.entries, entry) {
				e.Advice = fmt.Sprintf("It was stored as %q but may not be indexed; remove that with delete_entry before you add it again", entry)
			}
		}
	}
	return err
}
