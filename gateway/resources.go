package main

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/yosida95/uritemplate/v3"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/gateway/internal/fleet"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/proxy"
)

// A resourceRelay serves resources and subscriptions.
type resourceRelay struct {
	*hub
	hadResources bool // guarded by the relay's publishing
}

// Resources keep their URIs, because tools' results link to them. Only one that
// an earlier server has too is put behind its server's qualifier.
func qualifier(s *proxy.Server) string { return "gateway:" + url.QueryEscape(s.Name) + ":" }

// publish tells clients that the lists may have changed. The SDK does
// that only when a resource is added, and relay never shows this one.
func (r *resourceRelay) publish() {
	// The last one's going is a change too, so once there have been any, every change is told.
	hasAny := func(s *fleet.Member) bool { return s.Status().Catalogue.HasResources }
	r.hadResources = r.hadResources || slices.ContainsFunc(r.fleet.Members(), hasAny)
	if !r.hadResources {
		return
	}
	r.host.MCP.AddResource(&mcp.Resource{URI: "gateway:changed", Name: "changed"}, nil)
}

func (r *resourceRelay) relay(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if params, ok := request.GetParams().(*mcp.ReadResourceParams); ok && params != nil {
			return r.read(ctx, params.URI)
		}
		result, err := next(ctx, method, request)
		if err != nil {
			return nil, err
		}
		switch list := result.(type) {
		case *mcp.ListResourcesResult:
			list.Resources = gather(r.withResources(ctx),
				func(c proxy.Catalogue) []*mcp.Resource { return c.Resources },
				func(r *mcp.Resource) *string { return &r.URI })
		case *mcp.ListResourceTemplatesResult:
			list.ResourceTemplates = gather(r.withResources(ctx),
				func(c proxy.Catalogue) []*mcp.ResourceTemplate { return c.Templates },
				func(t *mcp.ResourceTemplate) *string { return &t.URITemplate })
		}
		return result, nil
	}
}

// withResources returns the caller's servers that have resources. Of one that runs per key it is their own instance.
func (r *resourceRelay) withResources(ctx context.Context) (servers []*proxy.Server) {
	for _, s := range r.reachable(ctx) {
		if !s.Status().Catalogue.HasResources {
			continue
		}
		if instance, err := s.For(tool.Caller(ctx)); err == nil {
			instance.Await(ctx, s.Patience())
			servers = append(servers, instance)
		}
	}
	return servers
}

// gather joins the servers' lists, qualifying the addresses that repeat.
func gather[T any](servers []*proxy.Server, list func(proxy.Catalogue) []*T, address func(*T) *string) []*T {
	all, seen := []*T{}, map[string]bool{}
	for _, s := range servers {
		for _, item := range list(s.Status().Catalogue) {
			copied := new(*item)
			if seen[*address(item)] {
				*address(copied) = qualifier(s) + *address(item)
			}
			seen[*address(item)] = true
			all = append(all, copied)
		}
	}
	return all
}

// locate returns the server that a URI belongs to, among those of the caller, and the URI there.
func (r *resourceRelay) locate(ctx context.Context, uri string) (*proxy.Server, string, error) {
	r.fleet.Ready(ctx)
	var best *proxy.Server
	strongest := 0
	for _, s := range r.withResources(ctx) {
		if own, ok := strings.CutPrefix(uri, qualifier(s)); ok {
			return s, own, nil
		}
		if strength := claim(s.Status().Catalogue, uri); strength > strongest {
			best, strongest = s, strength
		}
	}
	if best == nil {
		return nil, "", mcp.ResourceNotFoundError(uri)
	}
	return best, uri, nil
}

// claim is 3 for a URI that is listed, 2 for one that fits a template, 1 for one that only shares a scheme, and otherwise 0.
func claim(c proxy.Catalogue, uri string) int {
	scheme, _, _ := strings.Cut(uri, ":")
	switch {
	case slices.ContainsFunc(c.Resources, func(r *mcp.Resource) bool { return r.URI == uri }):
		return 3
	case slices.ContainsFunc(c.Templates, func(t *mcp.ResourceTemplate) bool {
		template, err := uritemplate.New(t.URITemplate)
		return t.URITemplate == uri || err == nil && template.Regexp().MatchString(uri)
	}):
		return 2
	case slices.ContainsFunc(c.Resources, func(r *mcp.Resource) bool { return strings.HasPrefix(r.URI, scheme+":") }):
		return 1
	}
	return 0
}

func (r *resourceRelay) read(ctx context.Context, uri string) (mcp.Result, error) {
	s, own, err := r.locate(ctx, uri)
	if err != nil {
		return nil, err
	}
	result, err := s.ReadResource(ctx, own)
	if err != nil {
		return nil, err
	}
	for _, content := range result.Contents {
		content.URI = strings.TrimSuffix(uri, own) + content.URI
	}
	result.CacheScope = "private"
	return result, nil
}

func (r *resourceRelay) subscribe(ctx context.Context, request *mcp.SubscribeRequest) error {
	s, own, err := r.locate(ctx, request.Params.URI)
	if err != nil {
		return err
	}
	return s.Subscribe(ctx, own)
}

// unsubscribe leaves the server's subscription, which other clients may share. The SDK stops telling this one.
func (*resourceRelay) unsubscribe(context.Context, *mcp.UnsubscribeRequest) error { return nil }

func (r *resourceRelay) announce(s *proxy.Server, uri string) {
	if r.host == nil {
		return
	}
	for _, known := range []string{uri, qualifier(s) + uri} {
		// A client that has gone misses nothing.
		_ = r.host.MCP.ResourceUpdated(context.Background(), &mcp.ResourceUpdatedNotificationParams{URI: known})
	}
}
