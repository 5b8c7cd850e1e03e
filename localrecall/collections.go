package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/near"
	"github.com/mcps/mcps/localrecall/internal/recall"
)

type collectionArg struct {
	Collection string `json:"collection_name" alias:"collection" help:"A name from list_collections"`
}

// collection returns the collection that a call is about. Every tool gets its name here.
func (k *knowledge) collection(name string) (string, error) {
	switch {
	case k.pinned == "":
		return name, recall.CheckName("a collection's name", name)
	case name != "" && name != k.pinned:
		return "", fmt.Errorf("LOCALRECALL_COLLECTION confines this server to the collection %q", k.pinned)
	}
	return k.pinned, nil
}

// explain turns the 404 for a collection into what to do about it.
func (k *knowledge) explain(ctx context.Context, collection string, err error) error {
	if !httpclient.Is(err, httpclient.NotFound) {
		return err
	}
	names, failure := k.collections(ctx)
	if failure != nil || slices.Contains(names, collection) {
		return err
	}
	return fmt.Errorf("there is no collection %q; %screate_collection makes one", collection, didYouMean(collection, names))
}

func didYouMean(name string, known []string) string {
	if names := near.Names(name, known, 3); len(names) > 0 {
		return "did you mean " + strings.Join(names, " or ") + "? If not, "
	}
	return ""
}

func (k *knowledge) collections(ctx context.Context) ([]string, error) {
	names, err := k.recall.Collections(ctx)
	return slices.DeleteFunc(names, func(name string) bool { return k.pinned != "" && name != k.pinned }), err
}

type collectionList struct {
	Collections []string `json:"collections"`
	tool.Page
}

func (k *knowledge) listCollections(ctx context.Context, in tool.PageArgs) (collectionList, error) {
	names, err := k.collections(ctx)
	names, page := tool.Paginate(names, in, k.room)
	return collectionList{names, page}, err
}

type nameArgs struct {
	Name string `json:"name" alias:"collection_name" help:"The collection"`
}

type createResult struct {
	Name      string `json:"name"`
	CreatedAt string `json:"created_at"`
	Note      string `json:"note,omitempty"`
}

func (k *knowledge) createCollection(ctx context.Context, in nameArgs) (createResult, error) {
	name, err := k.collection(in.Name)
	if err != nil {
		return createResult{}, err
	}
	before, err := k.collections(ctx)
	if err != nil && !httpclient.Is(err, httpclient.BadReply) { // the listing only adds the note
		return createResult{}, err
	}
	result := createResult{Name: name}
	result.CreatedAt, err = k.recall.Create(ctx, name)
	if err != nil {
		return createResult{}, err
	}
	if slices.Contains(before, name) {
		result.Note = "It existed already, and keeps its files."
	}
	return result, nil
}

type resetResult struct {
	Collection string `json:"collection"`
	ResetAt    string `json:"reset_at"`
}

func (k *knowledge) resetCollection(ctx context.Context, in nameArgs) (resetResult, error) {
	name, err := k.collection(in.Name)
	if err != nil {
		return resetResult{}, err
	}
	at, err := k.recall.Reset(ctx, name)
	if err != nil {
		return resetResult{}, k.explain(ctx, name, err)
	}
	return resetResult{name, at}, nil
}
