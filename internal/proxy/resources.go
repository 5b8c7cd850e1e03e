package proxy

import (
	"context"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxSubscriptions = 1000
	// updateGap holds a server to 100 announcements a second. Further updates of a resource join the one that waits.
	updateGap = 10 * time.Millisecond
)

// ReadResource reads one of the server's resources.
func (s *Server) ReadResource(ctx context.Context, uri string) (*mcp.ReadResourceResult, error) {
	result, err := Request(ctx, s, func(ctx context.Context, session *mcp.ClientSession) (*mcp.ReadResourceResult, error) {
		return session.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})
	})
	if err != nil {
		return nil, err
	}
	contents := []*mcp.ResourceContents{}
	for _, content := range result.Contents {
		if content != nil {
			contents = append(contents, content)
		}
	}
	result.Contents = contents
	return result, nil
}

// Subscribe has Hooks.Updated told of a resource's changes from now on, also after a restart.
func (s *Server) Subscribe(ctx context.Context, uri string) error {
	s.mu.Lock()
	_, known := s.subscribed[uri]
	full := len(s.subscribed) >= maxSubscriptions
	if !known && !full {
		s.subscribed[uri] = false // now, since an update can follow the reply at once
	}
	s.mu.Unlock()
	if known {
		return nil
	}
	if full {
		return fmt.Errorf("%d resources of %s are being watched, which is the limit", maxSubscriptions, s.Name)
	}
	_, err := Request(ctx, s, func(ctx context.Context, session *mcp.ClientSession) (*struct{}, error) {
		return &struct{}{}, session.Subscribe(ctx, &mcp.SubscribeParams{URI: uri})
	})
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.subscribed, uri)
	}
	return err
}

// hearUpdate only marks the resource. However many updates come while a slow client is being told, they count as one.
func (s *Server) hearUpdate(_ context.Context, request *mcp.ResourceUpdatedNotificationRequest) {
	if request.Params == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if queued, ok := s.subscribed[request.Params.URI]; ok && !queued {
		select {
		case s.updates <- request.Params.URI:
			s.subscribed[request.Params.URI] = true
		default: // there is a place for every subscription, unless some have failed since
		}
	}
}

// announceUpdates runs until ctx ends.
func (s *Server) announceUpdates(ctx context.Context) {
	for {
		select {
		case uri := <-s.updates:
			s.mu.Lock()
			if s.subscribed[uri] {
				s.subscribed[uri] = false
			}
			s.mu.Unlock()
			s.hooks.Updated(uri)
			time.Sleep(updateGap)
		case <-ctx.Done():
			return
		}
	}
}
