package proxy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	maxListed       = 5000
	maxInstructions = 8000
	maxSummary      = 300
)

// A Catalogue is what a server offers, under its own names.
type Catalogue struct {
	Summary      string // what the server says that it is for
	Instructions string // what it says that a model should know
	Own          string // which of this project's servers it is, if any
	Tools        []tool.Tool
	Prompts      []*mcp.Prompt
	Resources    []*mcp.Resource
	Templates    []*mcp.ResourceTemplate
	// Mistakes are those of the entry that show only beside the tools, such as a pattern that names none.
	Mistakes []string
	// Remarks name each tool that cannot be offered as it is, with the reason.
	Remarks []string
	// Lack is set if one of this project's servers refuses calls for want of a setting.
	Lack string

	// HasResources is also known of a server that has not connected yet.
	HasResources bool

	// Known has the name of every tool that the server lists, offered or not, and of those whose effect they can have.
	Known   []string
	Listing *Listing // nil until the tools are known

	digest  string    // of the lists as they came
	expires time.Time // when the server wants them read again; zero for never
}

// problems words all that the user should know of, or is "".
func (c Catalogue) problems() string {
	all := slices.Concat([]string{c.Lack}, c.Mistakes, c.Remarks)
	return strings.Join(slices.DeleteFunc(all, func(text string) bool { return text == "" }), "; ")
}

// refresh reads the server's lists. On a new session it also restores the subscriptions, and puts the session to use.
func (s *Server) refresh(ctx context.Context, session *mcp.ClientSession) error {
	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	c, err := s.readCatalogue(ctx, session)
	if err != nil {
		return err
	}
	s.mu.Lock()
	changed := s.status.Catalogue.digest != c.digest
	s.status.Catalogue = c
	subscriptions := slices.Collect(maps.Keys(s.subscribed))
	isNew := s.session != session
	s.mu.Unlock()
	if problems := c.problems(); problems != "" && (isNew || changed) {
		s.note(errors.New(problems))
	}
	if isNew {
		for _, uri := range subscriptions {
			_ = session.Subscribe(ctx, &mcp.SubscribeParams{URI: uri}) // it may not have survived the restart
		}
	}
	if changed && s.hooks.Listed != nil {
		s.hooks.Listed(c.Listing)
	}
	s.enter(Running, session)
	return nil
}

func (s *Server) readCatalogue(ctx context.Context, session *mcp.ClientSession) (Catalogue, error) {
	greeting := session.InitializeResult()
	offers := cmp.Or(greeting.Capabilities, &mcp.ServerCapabilities{})
	info := cmp.Or(greeting.ServerInfo, &mcp.Implementation{})
	c := Catalogue{
		Summary:      clip.Abbreviate(s.secrets.Text(info.Description), maxSummary),
		Instructions: clip.Middle(s.secrets.Text(strings.TrimSpace(greeting.Instructions)), maxInstructions),
	}
	if strings.HasPrefix(info.Title, serve.Family+" ") {
		c.Own = info.Name
		c.Lack = s.secrets.Text(jsontree.From(offers.Experimental).Get(serve.LackKey).Text("reason"))
	}
	l := lister{server: s, digest: sha256.New()}
	// In the newer era a list without a ttlMs is stale at once, unless the server tells of changes.
	l.staleAtOnce = greeting.ProtocolVersion > serve.LastWithHandshake && (offers.Tools == nil || !offers.Tools.ListChanged)
	definitions, err := l.list(ctx, "tools", func(ctx context.Context, cursor string) (any, error) {
		return session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
	})
	if err != nil && (offers.Tools != nil || offers.Prompts == nil && offers.Resources == nil) {
		return c, fmt.Errorf("listing its tools: %w", err)
	}
	c.Listing = &Listing{Own: c.Own, Summary: c.Summary, Instructions: c.Instructions, HasResources: offers.Resources != nil}
	for _, definition := range definitions {
		c.Listing.Tools = append(c.Listing.Tools, definition.JSON())
	}
	s.chooseTools(&c, definitions)
	// Many servers declare more than they implement, which should not cost them their tools.
	if offers.Prompts != nil {
		c.Prompts = decodeEach[mcp.Prompt](l.list(ctx, "prompts", func(ctx context.Context, cursor string) (any, error) {
			return session.ListPrompts(ctx, &mcp.ListPromptsParams{Cursor: cursor})
		}))
	}
	if offers.Resources != nil {
		c.Resources = decodeEach[mcp.Resource](l.list(ctx, "resources", func(ctx context.Context, cursor string) (any, error) {
			return session.ListResources(ctx, &mcp.ListResourcesParams{Cursor: cursor})
		}))
		c.Resources = slices.DeleteFunc(c.Resources, isAppPage)
		c.Templates = decodeEach[mcp.ResourceTemplate](
			l.list(ctx, "resourceTemplates", func(ctx context.Context, cursor string) (any, error) {
				return session.ListResourceTemplates(ctx, &mcp.ListResourceTemplatesParams{Cursor: cursor})
			}),
		)
	}
	if l.wentRound {
		c.Remarks = append(c.Remarks, "a list was ended where its cursor repeats, and may not be whole")
	}
	c.Listing.Prompts = c.Prompts
	c.HasResources = c.Listing.HasResources
	c.digest = string(l.digest.Sum(nil))
	c.expires = l.expires
	return c, nil
}

// A lister reads lists from the wire, so that one item which the SDK cannot decode costs no other.
type lister struct {
	server      *Server
	staleAtOnce bool
	digest      hash.Hash
	expires     time.Time
	wentRound   bool // a cursor came a second time
}

// list returns the items under key on every page, without secrets.
func (l *lister) list(
	ctx context.Context,
	key string,
	ask func(ctx context.Context, cursor string) (any, error),
) ([]*jsontree.Node, error) {
	var items []*jsontree.Node
	cursors, seen := map[string]bool{}, map[string]bool{}
	for cursor, pages := "", 0; ; pages++ {
		var r recording
		_, err := ask(r.attach(ctx), cursor)
		data, _ := r.answer()
		page, parseErr := jsontree.Parse(data)
		if parseErr != nil {
			return items, cmp.Or(err, parseErr)
		}
		l.noteExpiry(page)
		for _, item := range page.List(key) {
			l.server.secrets.Tree(item)
			if text := item.JSON(); !seen[string(text)] {
				seen[string(text)] = true
				l.digest.Write(text)
				items = append(items, item)
			}
		}
		if len(items) > maxListed || pages > maxListed {
			return items, fmt.Errorf("the list has over %d items", maxListed)
		}
		if !page.Get("nextCursor").Is(jsontree.String) || page.Text("nextCursor") == "" {
			return items, nil
		}
		cursor = page.Text("nextCursor")
		if cursors[cursor] {
			l.wentRound = true
			return items, nil
		}
		cursors[cursor] = true
	}
}

func (l *lister) noteExpiry(page *jsontree.Node) {
	ttl, _ := strconv.ParseInt(page.Text("ttlMs"), 10, 32) // without one it is 0
	expires := time.Now().Add(time.Duration(ttl) * time.Millisecond)
	if (ttl > 0 || l.staleAtOnce) && (l.expires.IsZero() || expires.Before(l.expires)) {
		l.expires = expires
	}
}

// decodeEach keeps the items that are sound, also of a list that ended in an error.
func decodeEach[T any](items []*jsontree.Node, _ error) []*T {
	var all []*T
	for _, item := range items {
		if decoded := new(T); item.Kind == jsontree.Object && json.Unmarshal(item.JSON(), decoded) == nil {
			all = append(all, decoded)
		}
	}
	return all
}

// uncachedLists keeps the SDK from answering a request for a list out of its cache, which would leave nothing to record.
func uncachedLists(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if err != nil {
			return result, err
		}
		switch list := result.(type) {
		case *mcp.ListToolsResult:
			list.TTLMs = 0
		case *mcp.ListPromptsResult:
			list.TTLMs = 0
		case *mcp.ListResourcesResult:
			list.TTLMs = 0
		case *mcp.ListResourceTemplatesResult:
			list.TTLMs = 0
		}
		return result, nil
	}
}
