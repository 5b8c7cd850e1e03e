package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/mcps/mcps/localrecall/internal/recall"
)

// maxChecked is how many collections doctor looks through for one that it can search.
const maxChecked = 20

func (k *knowledge) check(ctx context.Context) (string, error) {
	names, err := k.collections(ctx)
	if err != nil {
		return "", err
	}
	found := fmt.Sprintf("%d collections", len(names))
	if k.pinned != "" {
		if len(names) == 0 {
			return "", fmt.Errorf("LOCALRECALL_COLLECTION names %q, which does not exist; check its spelling, or call create_collection", k.pinned)
		}
		found = fmt.Sprintf("confined to %q", k.pinned)
	}
	embeddings, err := k.checkEmbeddings(ctx, names[:min(len(names), maxChecked)])
	if err != nil {
		return "", err
	}
	return found + "; " + embeddings, nil
}

// checkEmbeddings makes one search. That is the only request that needs the embeddings model and changes nothing.
func (k *knowledge) checkEmbeddings(ctx context.Context, collections []string) (string, error) {
	if len(collections) == 0 {
		return "embeddings were not checked, since there is nothing to search", nil
	}
	// A search of an empty collection can show that the model is down, but not that it works.
	chosen := collections[0]
	for _, name := range collections {
		entries, err := k.recall.Entries(ctx, name)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(entries, func(e recall.Entry) bool { return recall.Indexable(e.Name()) }) {
			chosen = name
			break
		}
	}
	hits, err := k.recall.Search(ctx, chosen, "test", 1)
	switch {
	case err != nil:
		return "", fmt.Errorf("a search of %q failed, so check the service's embeddings model and its address: %w", chosen, err)
	case len(hits) == 0:
		return "embeddings were not checked, since a search found no passage", nil
	}
	return "search works", nil
}
