package finder

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/search/rank"
)

const (
	// EmbeddedTokens is how much of a tool the built-in model reads. A long description goes on about usage, not purpose.
	EmbeddedTokens = 64
	// meaningDepth is how many tools can match by their meaning.
	meaningDepth = 50
	// A model asks for a tool once and makes do with the answer. So a search waits for tools that
	// have never been seen, but only for as many as an ordinary machine embeds within patience.
	patience      = 5 * time.Second
	mostWaitedFor = 300
)

// Meaning keeps the vectors of tools from one list of them to the next, and from one run to the next.
type Meaning struct{ *embed.Store[text] }

// A text stands for the entry at a position.
type text struct {
	position int
	prose    string
}

// NewMeaning returns the vectors in a folder, or nil without a model. It touches nothing.
func NewMeaning(folder string, model embed.Model) *Meaning {
	if model == nil {
		return nil
	}
	source := func(_ context.Context, items []embed.Item[text]) (ids []int64, texts []string, _ error) {
		for _, item := range items {
			ids = append(ids, item.ID)
			texts = append(texts, item.Key.prose)
		}
		return ids, texts, nil
	}
	return &Meaning{embed.NewStore(folder, model, source)}
}

func itemOf(position int, e Entry, keywords string) embed.Item[text] {
	prose := strings.NewReplacer("_", " ", "-", " ").Replace(e.Tool.Name) + ": " + e.Tool.Description + keywords
	return embed.Item[text]{Key: text{position, prose}, ID: int64(xxhash.Sum64String(prose))}
}

// nearest ranks items by meaning. The note says what kept it from that, if anything.
func (m *Meaning) nearest(ctx context.Context, query string, items []embed.Item[text]) (matches []rank.Match[int], note string) {
	if m == nil {
		return nil, ""
	}
	if missing := m.Missing(items); len(missing) > 0 && len(missing) <= mostWaitedFor {
		select {
		case <-m.Fill(missing):
		case <-time.After(patience):
		case <-ctx.Done():
		}
	}
	near, err := m.Nearest(ctx, query, items, meaningDepth)
	if err != nil {
		return nil, fmt.Sprintf("Searched by words only: %v.", err)
	}
	if near.Lacking > 0 {
		note = fmt.Sprintf("%d tools were searched by words only. %s", near.Lacking, near.Outlook())
	}
	for _, match := range near.Matches {
		matches = append(matches, rank.Match[int]{Key: match.Key.position, Score: match.Score})
	}
	return matches, note
}
