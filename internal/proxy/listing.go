package proxy

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/store/safefile"
)

// A listing is the part of a catalogue that can stand in for a server which has not connected yet.
// Some clients list tools only once, and would never see those of a slow server.
type listing struct {
	Own          string
	Summary      string
	Instructions string
	Tools        []json.RawMessage
	Prompts      []*mcp.Prompt
	HasResources bool
}

// adopt offers what a listing holds. It reports whether that is a change.
func (s *Server) adopt(l *listing) bool {
	c := Catalogue{
		Own: l.Own, Summary: l.Summary, Instructions: l.Instructions, Prompts: l.Prompts, HasResources: l.HasResources,
		listing: l, digest: string(jsontree.Encode(l)),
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

// inherit takes over the list and the subscriptions of the server that s replaces.
func (s *Server) inherit(old *Server) {
	if l := old.Status().Catalogue.listing; l != nil {
		s.adopt(l)
		s.neverSeen = false
	}
	old.mu.Lock()
	defer old.mu.Unlock()
	for uri := range old.subscribed {
		s.subscribed[uri] = false
	}
}

// listingPath differs for every entry that could list something else.
func (s *Server) listingPath() string {
	entry := jsontree.Encode([]any{s.Own, s.Command, s.Args, s.Env, s.Dir, s.URL, s.Headers, s.ReadOnly, s.pool.options.ResultFormat})
	return filepath.Join(s.pool.options.Listings, fmt.Sprintf("%.16x.json", sha256.Sum256(entry)))
}

// recall adopts the list that an earlier run remembered. A file that is missing or damaged only costs a wait.
func (s *Server) recall() {
	if s.pool.options.Listings == "" || s.Disabled {
		return
	}
	data, err := os.ReadFile(s.listingPath())
	s.neverSeen = err != nil
	var l *listing
	if json.Unmarshal(data, &l) == nil && l != nil {
		s.adopt(l)
	}
}

// remember saves a listing. Saving nil notes that the server has been waited for, so that one which hangs costs that wait only once.
func (s *Server) remember(l *listing) {
	if s.pool.options.Listings == "" {
		return
	}
	data := jsontree.Encode(l)
	if saved, _ := os.ReadFile(s.listingPath()); string(saved) == string(data) {
		return
	}
	err := os.MkdirAll(s.pool.options.Listings, 0o700)
	if err == nil {
		err = safefile.Write(s.listingPath(), data, 0o600)
	}
	if err != nil {
		s.pool.options.Log.Info("cannot remember the list of tools", "server", s.Name, "error", err)
	}
}
