package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/text/bom"

	"github.com/google/go-github/v66/github"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const maxRefSegments = 5

// lfsPointer matches what Git LFS commits in place of a large file, and captures that file's hash and size.
var lfsPointer = regexp.MustCompile(`^version https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n` +
	`(?:ext-.*\n)*oid (\w{1,20}:\w{1,128})\r?\nsize (\d{1,20})\s*$`)

type fileArgs struct {
	URL    string `json:"url,omitempty" help:"Link to a file, folder or repository"`
	Owner  string `json:"owner,omitempty" help:"In place of url"`
	Repo   string `json:"repo,omitempty" help:"With owner"`
	Path   string `json:"path,omitempty" alias:"file_path" help:"Empty for the top folder"`
	Ref    string `json:"ref,omitempty" alias:"branch" help:"Branch, tag or commit"`
	Offset int    `json:"offset,omitempty" min:"0" help:"Characters or entries to skip"`
}

type fileResult struct {
	Path    string   `json:"path"`
	Ref     string   `json:"ref,omitempty"`
	Type    string   `json:"type"`
	Content *string  `json:"content,omitempty"`
	Entries []string `json:"entries,omitzero"`
	tool.TextPage
	Note string `json:"note,omitempty"`
}

// A location is a path at a revision.
type location struct {
	repository
	ref  string
	path []string
}

func (l location) String() string {
	return strings.TrimSuffix(l.repository.String()+"/"+strings.Join(l.path, "/")+"@"+l.ref, "@")
}

// locations lists what the arguments may mean. A branch's name can hold slashes,
// so a URL does not show where it ends and the path begins.
func (a fileArgs) locations(api *url.URL) (all []location, err error) {
	var l link
	if a.URL == "" {
		l.repository, err = parseRepository(a.Owner, a.Repo)
	} else {
		l, err = parseLink(a.URL, api)
	}
	path := splitPath(a.Path)
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(path, ".."), slices.Contains(l.rest, ".."):
		return nil, errors.New(`a path must not hold ".."`)
	case len(l.rest) == 0:
		return []location{{l.repository, a.Ref, path}}, nil
	case len(l.rest) == 1 || !slices.Contains([]string{"blob", "tree", "raw", "blame"}, l.rest[0]):
		return nil, errors.New(`"url" must lead to a file or a folder, as in https://github.com/OWNER/REPO/blob/main/README.md`)
	}
	rest := l.rest[1:]
	shortest := 1
	if rest[0] == "refs" && len(rest) >= 3 {
		shortest = 3 // refs/heads/NAME
	}
	for n := shortest; n <= min(len(rest), maxRefSegments); n++ {
		all = append(all, location{l.repository, strings.Join(rest[:n], "/"), rest[n:]})
	}
	return all, nil
}

func splitPath(path string) []string {
	segments := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	return slices.DeleteFunc(segments, func(segment string) bool { return segment == "." })
}

func (h *hub) getFile(ctx context.Context, args fileArgs) (fileResult, error) {
	locations, err := args.locations(h.api.BaseURL)
	if err != nil {
		return fileResult{}, err
	}
	var result fileResult
	for _, l := range locations {
		result, err = h.readLocation(ctx, l, args.Offset)
		if !httpclient.Is(err, httpclient.NotFound) {
			break
		}
	}
	if err != nil {
		return fileResult{}, h.failure(locations[0], err)
	}
	return result, nil
}

func (h *hub) readLocation(ctx context.Context, l location, offset int) (fileResult, error) {
	body, err := h.contents(ctx, l, "application/vnd.github+json")
	if err != nil {
		return fileResult{}, err
	}
	result := fileResult{Path: strings.Join(l.path, "/"), Ref: l.ref, Type: "dir"}
	var entries []*github.RepositoryContent
	if json.Unmarshal(body, &entries) == nil {
		var page tool.Page
		result.Entries, page = tool.Paginate(convert(entries, entryName), tool.PageArgs{Offset: offset}, h.room)
		result.TextPage = tool.TextPage{Total: page.Total, Truncated: page.Truncated, NextOffset: page.NextOffset}
		if page.Total >= 1000 {
			result.Note = "GitHub lists only the first 1000 entries of a folder; the others can be read by their paths."
		}
		return result, nil
	}
	var file github.RepositoryContent
	if err := json.Unmarshal(body, &file); err != nil {
		return result, err
	}
	result.Type = file.GetType()
	switch result.Type {
	case "file":
		content, err := h.fileText(ctx, l, &file)
		if pointer := lfsPointer.FindStringSubmatch(content); pointer != nil {
			result.Type = "lfs_pointer"
			result.Note = fmt.Sprintf("The repository holds only a Git LFS pointer to this file, which has %s bytes (%s). "+
				"get_file cannot read it; git lfs pull downloads it.", pointer[2], pointer[1])
			return result, err
		}
		content, result.TextPage = tool.PaginateText(content, offset, h.room)
		result.Content = &content
		return result, err
	case "symlink", "submodule":
		result.Note = "It points to " + file.GetTarget() + file.GetSubmoduleGitURL()
		return result, nil
	}
	return result, h.web.Unexpected("is not a file or a folder")
}

func entryName(entry *github.RepositoryContent) string {
	if entry.GetType() == "dir" {
		return entry.GetName() + "/"
	}
	return entry.GetName()
}

func (h *hub) fileText(ctx context.Context, l location, file *github.RepositoryContent) (content string, err error) {
	switch {
	case file.GetSize() > httpclient.DefaultMaxReply:
		return "", fmt.Errorf("the file is too large: it has %s and the limit is %s",
			httpclient.Bytes(int64(file.GetSize())), httpclient.Bytes(httpclient.DefaultMaxReply))
	case file.GetEncoding() == "none": // as GitHub has it for a file over 1 MB
		var raw []byte
		raw, err = h.contents(ctx, l, "application/vnd.github.raw+json")
		content = string(raw)
	default:
		content, err = file.GetContent()
	}
	content = strings.ToValidUTF8(string(bom.Decode([]byte(content))), "\uFFFD")
	if strings.ContainsRune(content, 0) {
		return "", fmt.Errorf("the file is binary (%d bytes), and get_file reads only text", file.GetSize())
	}
	return content, err
}

// contents stands in for go-github's GetContents, which refuses names such as [...slug].js.
func (h *hub) contents(ctx context.Context, l location, accept string) ([]byte, error) {
	address := fmt.Sprintf("repos/%s/contents/%s", l.repository, strings.Join(convert(l.path, url.PathEscape), "/"))
	if l.ref != "" {
		address += "?ref=" + url.QueryEscape(l.ref)
	}
	req, err := h.api.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", accept)
	var body bytes.Buffer
	_, err = h.api.Do(ctx, req, &body)
	return body.Bytes(), err
}
