package note_test

import (
	"testing"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/text/note"
)

func TestAListIsOneStringWithEachSentenceOnce(t *testing.T) {
	var result struct {
		Note note.List `json:"note,omitempty"`
	}
	result.Note.Add("")
	servetest.Equal(t, string(jsontree.Encode(result)), `{}`)
	result.Note.Add("One.", "", "One.")
	result.Note.Addf("%d more.", 2)
	servetest.Equal(t, string(jsontree.Encode(result)), `{"note":"One. 2 more."}`)
}
