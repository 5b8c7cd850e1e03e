// Package fleet runs the servers of the gateway's file. It follows the file's changes, starts an instance for each key
// where that is asked for, and remembers what each server last offered and printed.
package fleet

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcps/mcps/gateway/internal/config"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
	"github.com/mcps/mcps/internal/system/background"
)

// Options are what a Fleet needs from the gateway.
type Options struct {
	proxy.Options
	// Listings, if set, is the folder in which each server's last list is remembered.
	Listings string
	// StartWait is how long a server that is starting is waited for, and FirstWait the same for one that has never been seen.
	StartWait, FirstWait time.Duration

	// Variables returns a caller's own variables, for servers that run once per key.
	Variables func(caller string) (variables map[string]string, known bool)
	// Sign wraps the requests to a remote server, to add its token.
	Sign func(config.Server, http.RoundTripper) http.RoundTripper
	// Changed is called when what a server offers may have changed.
	Changed func()
	// Updated is called when a resource that was subscribed to has changed.
	Updated func(s *proxy.Server, uri string)
}

// A Fleet is a pool whose servers can change.
type Fleet struct {
	options  Options
	pool     *proxy.Pool
	starting sync.Once
	life     context.Context //nolint:containedctx // Members are watched for as long as the fleet lives.
	stop     context.CancelFunc

	mu      sync.Mutex
	members []*Member
}

// New starts nothing yet.
func New(entries []config.Server, options Options) *Fleet {
	f := &Fleet{options: options, pool: proxy.NewPool(nil, options.Options)}
	f.life, f.stop = context.WithCancel(context.Background())
	var members []*Member
	for _, entry := range entries {
		members = append(members, f.newMember(entry))
	}
	f.setMembers(members)
	return f
}

// setMembers needs the lock, once the fleet is in use.
func (f *Fleet) setMembers(members []*Member) {
	f.members = members
	servers := make([]*proxy.Server, len(members))
	for i, m := range members {
		servers[i] = m.Server
	}
	f.pool.SetServers(servers)
}

// Members returns the servers, in the order of the file.
func (f *Fleet) Members() []*Member {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.members)
}

// Find returns the server of the given name, or nil.
func (f *Fleet) Find(name string) *Member { return find(f.Members(), name) }

func find(members []*Member, name string) *Member {
	if i := slices.IndexFunc(members, func(m *Member) bool { return m.Name == name }); i >= 0 {
		return members[i]
	}
	return nil
}

// Offers returns the tools and prompts of all servers, under names that no two share.
func (f *Fleet) Offers() ([]proxy.Tool, []proxy.Prompt) { return f.pool.Offers() }

// Checks connects to each server, for doctor.
func (f *Fleet) Checks() []serve.Check { return f.pool.Checks() }

// Start connects in the background, and keeps the servers running until Close. Only its first call counts.
func (f *Fleet) Start() {
	f.starting.Do(func() {
		for _, m := range f.Members() {
			m.start(nil)
		}
		f.options.Changed()
	})
}

// Update makes a started fleet hold the given servers. Those whose entries are unchanged carry on.
func (f *Fleet) Update(entries []config.Server) {
	f.mu.Lock()
	before := f.members
	var after []*Member
	for _, entry := range entries {
		m := find(before, entry.Name)
		if m == nil || !m.Entry.SameConnection(entry) {
			old := m
			m = f.newMember(entry)
			m.start(old)
		}
		after = append(after, m)
	}
	f.setMembers(after)
	f.mu.Unlock()
	f.options.Changed()
	for _, m := range before {
		if !slices.Contains(after, m) {
			background.Go(m.retire)
		}
	}
}

// Restart ends a server now, with its calls, and starts it again.
func (f *Fleet) Restart(name string) {
	f.mu.Lock()
	if old := find(f.members, name); old != nil {
		old.end()
		members := slices.Clone(f.members)
		m := f.newMember(old.Entry)
		m.start(old)
		members[slices.Index(members, old)] = m
		f.setMembers(members)
	}
	f.mu.Unlock()
	f.options.Changed()
}

// Learn starts, for the caller, each server per key whose tools are not known yet. They are learnt from its first instance.
func (f *Fleet) Learn(caller string) {
	for _, m := range f.Members() {
		if m.Status().Catalogue.Listing == nil {
			_, _ = m.For(caller) // another caller may have the variables that it needs
		}
	}
}

// Ready returns when every server has connected or failed, or has been waited for long enough.
func (f *Fleet) Ready(ctx context.Context) {
	f.Start()
	f.Learn(tool.Caller(ctx))
	for _, m := range f.Members() {
		if !m.Entry.PerKey || m.Status().Catalogue.Listing == nil {
			m.Instance(tool.Caller(ctx)).Await(ctx, m.Patience())
		}
	}
	f.pool.Ready(ctx, 0) // from now on a name keeps its meaning
}

// Fresh is Ready, and also reads again the lists that have expired. The two together take no longer than Ready may.
func (f *Fleet) Fresh(ctx context.Context) {
	deadline := time.Now().Add(max(f.options.StartWait, f.options.FirstWait))
	f.Ready(ctx)
	f.pool.Refresh(ctx, min(f.options.StartWait, time.Until(deadline)))
}

// End takes from a caller its instances, and its jobs on the servers that it shares.
func (f *Fleet) End(caller string) {
	for _, m := range f.Members() {
		background.Go(func() { m.endCaller(caller) })
	}
}

// Close ends every connection and child.
func (f *Fleet) Close() error {
	f.stop()
	return f.pool.Close()
}
