package index

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/search/embed"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// A stuckModel never finishes a text that is not about parcels. It knows that to mail is to ship.
type stuckModel struct{}

func (stuckModel) Name() string       { return "stuck" }
func (stuckModel) Unrelated() float64 { return 0 }

func (stuckModel) EmbedQuery(context.Context, string) (embed.Vector, error) {
	return embed.Vector{1, 0}, nil
}

func (stuckModel) Embed(ctx context.Context, texts ...string) (vectors []embed.Vector, _ error) {
	for _, text := range texts {
		switch {
		case !strings.Contains(text, "parcel"):
			<-ctx.Done()
			return nil, ctx.Err()
		case strings.Contains(text, "ship"):
			vectors = append(vectors, embed.Vector{1, 0})
		default:
			vectors = append(vectors, embed.Vector{0, 1})
		}
	}
	return vectors, nil
}

func TestTheBestByWordsAreComparedDuringABacklog(t *testing.T) {
	var filler strings.Builder
	for i := range 3 * embed.LargestBatch {
		fmt.Fprintf(&filler, "def job_%d(): pass\n", i)
	}
	root := servetest.Folder(t, servetest.Files{
		"a.py": filler.String(), "b.py": "def weigh_parcel(): pass\n", "c.py": "def ship_parcel(): pass\n",
	})
	x := New(t.TempDir(), stuckModel{})
	defer x.Close()
	_, err := x.Update(t.Context(), root)
	servetest.Must(t, err)

	byWords, err := x.Search(t.Context(), Request{Query: "mail a parcel", Limit: 1, Literal: true})
	servetest.Must(t, err)
	servetest.Equal(t, byWords.Hits[0].Title, "weigh_parcel")
	answer, err := x.Search(t.Context(), Request{Query: "mail a parcel", Limit: 1})
	servetest.Must(t, err)
	servetest.Equal(t, answer.Hits[0].Title, "ship_parcel")
	servetest.Contains(t, strings.Join(answer.Notes, " "), "Only the best matches", "98 chunks", "in the background")

	answer, err = x.Search(t.Context(), Request{Query: "job_7", Limit: 1})
	servetest.Must(t, err)
	servetest.Equal(t, answer.Hits[0].Title, "job_7")
	servetest.Contains(t, strings.Join(answer.Notes, " "), "words only, since 96 chunks")
}
