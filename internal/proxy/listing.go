package proxy

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/jsontree"
)

// A Listing is the part of a catalogue that can be kept, to stand in for a server which has not connected yet.
type Listing struct {
	Own          string
	Summary      string
	Instructions string
	Tools        []json.RawMessage
	Prompts      []*mcp.Prompt
	HasResources bool
}

// Adopt offers what a listing holds. It reports whether that is a change.
func (s *Server) Adopt(l *Listing) bool {
	c := Catalogue{
		Own: l.Own, Summary: l.Summary, Instructions: l.Instructions, Prompts: l.Prompts, HasResources: l.HasResources,
		Listing: l, digest: string(jsontree.Encode(l)),
	}
	var definitions []*jsontree.Node
	for _, definition := range l.Tools {
		definitions = append(definitions, jsontree.From(definition))
	}
	s.chooseTools(&c, definitions)
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := s.status.Catalogue.digest != c.digest
	s.status.Catalogue = c
	return changed
}

// Inherit takes over the list and the subscriptions of the server that s replaces.
func (s *Server) Inherit(old *Server) {
	if l := old.Status().Catalogue.Listing; l != nil {
		s.Adopt(l)
	}
	old.mu.Lock()
	defer old.mu.Unlock()
	for uri := range old.subscribed {
		s.subscribed[uri] = false
	}
}
