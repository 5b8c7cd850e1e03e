// Package model is the built-in models: where they are kept, how they are downloaded, and running them in this process.
//
// Processes share one copy of a model's weights, unless those are in half precision, as in the images.
// The tests hold the real models to what Python's sentence-transformers gave for the same texts, which testdata/record.py records.
package model

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/store/datadir"
)

// systemFolder is where the images carry their models. It is looked in after the user's cache.
const systemFolder = "/usr/local/share/mcps/models"

// AllTokens is as much of a text as any of the models reads.
const AllTokens = 256

// Settings are nested in those of each server that searches by meaning.
type Settings struct {
	Name   Name          `env:"MCP_MODEL"     help:"The built-in model: all-MiniLM-L6-v2, paraphrase-multilingual-MiniLM-L12-v2, or off. By default, the one that has been pulled."`
	Folder settings.Path `env:"MCP_MODEL_DIR" help:"Where models are kept. By default ~/.cache/mcps/models."`
}

// A Name is that of an embedding model, off, or empty.
type Name string

const off Name = "off"

// UnmarshalText takes a name with or without its owner, and any way of saying no.
func (n *Name) UnmarshalText(text []byte) error {
	given := strings.TrimSpace(string(text))
	if on, isBool := settings.ParseBool(given); isBool && on {
		*n = ""
		return nil
	} else if isBool || strings.EqualFold(given, "none") {
		*n = off
		return nil
	}
	var names []string
	for _, r := range embedders() {
		if r.isCalled(given) {
			*n = Name(r.name())
			return nil
		}
		names = append(names, r.name())
	}
	return fmt.Errorf("the models are %s", strings.Join(names, " and "))
}

// folders returns the places where models are looked for. They are downloaded to the first.
func (s Settings) folders(environ settings.Environ) []string {
	if s.Folder != "" {
		return []string{string(s.Folder)}
	}
	if cache := datadir.Cache(environ); cache != "" {
		return []string{filepath.Join(cache, "models"), systemFolder}
	}
	return []string{systemFolder}
}

// find returns a model that has been downloaded, or nil. It reads no file.
func (s Settings) find(r release, environ settings.Environ) *runner {
	for _, models := range s.folders(environ) {
		folder := r.folderIn(models)
		lacking := slices.ContainsFunc(r.files, func(f file) bool {
			_, err := os.Stat(filepath.Join(folder, f.name))
			return err != nil
		})
		if !lacking {
			return &runner{release: r, folder: folder}
		}
	}
	return nil
}

func (s Settings) findEmbedder(environ settings.Environ) *runner {
	// Whoever pulled another model than the default one meant to use it.
	for _, r := range slices.Backward(embedders()) {
		if s.Name != "" && !r.isCalled(string(s.Name)) {
			continue
		}
		if found := s.find(r, environ); found != nil {
			return found
		}
	}
	return nil
}

// Embedder returns the endpoint if there is one, or else the built-in model if it has been pulled, or else nil.
// The built-in model reads up to maxTokens of a text, and takes a time in proportion.
func (s Settings) Embedder(endpoint *embed.Client, maxTokens int, environ settings.Environ) embed.Model {
	if endpoint != nil {
		return endpoint
	}
	if found := s.findEmbedder(environ); found != nil {
		found.maxTokens = min(found.maxTokens, maxTokens)
		return embedder{found}
	}
	return nil
}

// Reranker returns nil unless the embedder is the built-in English one, and the reranker has been pulled too.
func (s Settings) Reranker(model embed.Model, environ settings.Environ) *Reranker {
	builtIn, ok := model.(embedder)
	if !ok || !builtIn.english {
		return nil
	}
	if found := s.find(crossEncoder(), environ); found != nil {
		return &Reranker{found}
	}
	return nil
}

// Describe checks the models that a server would use, or says how to add them.
func (s Settings) Describe(ctx context.Context, use Use, environ settings.Environ) (string, error) {
	if s.Name == off {
		return "off, by MCP_MODEL", nil
	}
	found := s.findEmbedder(environ)
	if found == nil {
		advice := fmt.Sprintf("to search by meaning, run this program with the arguments `model pull`, which downloads into %s",
			s.folders(environ)[0])
		if s.Name != "" {
			return "", errors.New(string(s.Name) + " has not been pulled; " + advice)
		}
		return "none, so search goes by words alone; " + advice, nil
	}
	var findings []string
	for _, r := range use.releases(found.release) {
		one := s.find(r, environ)
		if one == nil {
			findings = append(findings, "`model pull` would add "+r.name())
			continue
		}
		if err := one.verify(ctx); err != nil {
			return "", err
		}
		findings = append(findings, one.folder)
	}
	return strings.Join(findings, ", and "), nil
}
