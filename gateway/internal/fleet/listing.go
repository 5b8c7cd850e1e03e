package fleet

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/proxy"
	"github.com/mcps/mcps/internal/store/safefile"
)

// Some clients list tools only once, and would never see those of a slow server. So its last list is kept in a file.

// listingPath differs for every entry that could list something else.
func (m *Member) listingPath() string {
	format := m.fleet.options.ResultFormat + m.fleet.options.Toolset
	entry := jsontree.Encode([]any{m.Own, m.Command, m.Args, m.Env, m.Dir, m.URL, m.Headers, m.ReadOnly, format})
	return filepath.Join(m.fleet.options.Listings, fmt.Sprintf("%.16x.json", sha256.Sum256(entry)))
}

// recall adopts the list that an earlier run remembered. A file that is missing or damaged only costs a wait.
func (m *Member) recall() {
	if m.fleet.options.Listings == "" {
		return
	}
	data, err := os.ReadFile(m.listingPath())
	m.neverSeen.Store(err != nil)
	if err != nil && !m.Entry.PerKey {
		m.remember(nil)
	}
	var l *proxy.Listing
	if json.Unmarshal(data, &l) == nil && l != nil {
		m.Adopt(l)
	}
}

// remember saves a listing. Saving nil notes that the server has been waited for, so that one which hangs costs that wait only once.
func (m *Member) remember(l *proxy.Listing) {
	if m.fleet.options.Listings == "" {
		return
	}
	data := jsontree.Encode(l)
	if saved, _ := os.ReadFile(m.listingPath()); string(saved) == string(data) {
		return
	}
	err := os.MkdirAll(m.fleet.options.Listings, 0o700)
	if err == nil {
		err = safefile.Write(m.listingPath(), data, 0o600)
	}
	if err != nil {
		m.fleet.options.Log.Info("cannot remember the list of tools", "server", m.Name, "error", err)
	}
}
