package proxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/tool"
)

const (
	// silenceTime is how long a server without a timeout may show no progress.
	silenceTime      = 5 * time.Minute
	maxSubscriptions = 1000
)

// Ask makes one request, within the server's timeout, and never repeats it.
// token is for the request's progress, which goes on to the caller.
func Ask[Result any](ctx context.Context, s *Server, request func(ctx context.Context, session *mcp.ClientSession, token string) (Result, error)) (Result, error) {
	session, err := s.connected(ctx)
	if err != nil {
		return *new(Result), err
	}
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	patience := cmp.Or(s.Timeout, silenceTime)
	timer, token := time.AfterFunc(patience, cancel), rand.Text()
	defer timer.Stop()
	s.calls.Store(token, func(p *mcp.ProgressNotificationParams) {
		if s.Timeout == 0 {
			timer.Reset(patience)
		}
		tool.Progress(ctx, p.Progress, p.Total, s.redactor.Text(p.Message))
	})
	defer s.calls.Delete(token)

	result, err := request(limited, session, token)
	switch refusal, refused := errors.AsType[*jsonrpc.Error](err); {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return result, ctx.Err()
	case limited.Err() != nil:
		err = fmt.Errorf("the server %s did not answer within %v (its timeout), so the call was cancelled; it may be partly done", s.Name, patience)
	case refused && !isTransportError(refusal):
		return result, &jsonrpc.Error{Code: refusal.Code, Message: s.redactor.Text(refusal.Message)}
	default:
		err = fmt.Errorf("the connection to the server %s failed (%s); the call may have taken effect, and was not repeated", s.Name, s.redactor.Text(err.Error()))
	}
	s.note(err)
	return result, err
}

// isTransportError tells the SDK's own codes, for a closed or refused connection, from a server's answer.
func isTransportError(err *jsonrpc.Error) bool { return -32005 <= err.Code && err.Code <= -32003 }

func (s *Server) hearProgress(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
	if request.Params == nil {
		return
	}
	token, _ := request.Params.ProgressToken.(string)
	hear, _ := s.calls.Load(token)
	if hear, ok := hear.(func(*mcp.ProgressNotificationParams)); ok {
		hear(request.Params)
	}
}

func (s *Server) callTool(ctx context.Context, name string, arguments json.RawMessage, own bool) (tool.Result, error) {
	reply, err := Ask(ctx, s, func(ctx context.Context, session *mcp.ClientSession, token string) (*mcp.CallToolResult, error) {
		params := &mcp.CallToolParams{Name: name}
		if len(arguments) > 0 {
			params.Arguments = arguments
		}
		params.SetProgressToken(token)
		return session.CallTool(ctx, params)
	})
	if err != nil {
		return tool.Result{}, err
	}
	result := s.sort(reply.Content)
	if object, ok := reply.StructuredContent.(map[string]any); ok && own && strings.HasPrefix(result.Text, "{") {
		result.Structured = []byte(result.Text)
	} else if ok || reply.StructuredContent != nil && result.Text == "" {
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(reply.StructuredContent) // it came as JSON
		text := s.redactor.Text(strings.TrimSpace(encoded.String()))
		// Some clients show only the text, and others only the structure, even at the cost of a picture.
		if result.Text = cmp.Or(result.Text, text); object != nil && len(result.Images)+len(result.Other) == 0 {
			result.Structured = []byte(text)
		}
	}
	if result.IsError = reply.IsError; result.IsError && !own && !strings.HasPrefix(result.Text, "Error") {
		result.Text = "Error: " + result.Text
	}
	return result, nil
}

// sort joins the text blocks into one, and counts embedded texts against the same limit.
func (s *Server) sort(blocks []mcp.Content) (result tool.Result) {
	var texts []string
	room := s.pool.options.Limit.Room()
	for _, block := range blocks {
		switch block := block.(type) {
		case *mcp.TextContent:
			texts = append(texts, block.Text)
			room -= len(block.Text)
		case *mcp.ImageContent:
			result.Images = append(result.Images, tool.Image{MIMEType: block.MIMEType, Data: block.Data})
		default:
			result.Other = append(result.Other, block)
		}
	}
	for _, block := range result.Other {
		if embedded, ok := block.(*mcp.EmbeddedResource); ok && embedded.Resource != nil {
			whole := s.redactor.Text(embedded.Resource.Text)
			if embedded.Resource.Text = tool.Head(whole, max(room, 0)); len(embedded.Resource.Text) < len(whole) {
				embedded.Resource.Text += "[… cut …]"
			}
			room -= len(whole)
		}
	}
	result.Text = s.redactor.Text(strings.Join(texts, "\n"))
	return result
}

// ReadResource reads one of the server's resources.
func (s *Server) ReadResource(ctx context.Context, uri string) (*mcp.ReadResourceResult, error) {
	result, err := Ask(ctx, s, func(ctx context.Context, session *mcp.ClientSession, _ string) (*mcp.ReadResourceResult, error) {
		return session.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})
	})
	if err != nil {
		return nil, err
	}
	// The session may keep the result in its cache, so callers get a copy.
	copied := &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{}}
	for _, content := range result.Contents {
		if content != nil {
			copied.Contents = append(copied.Contents, &mcp.ResourceContents{URI: content.URI, MIMEType: content.MIMEType, Text: s.redactor.Text(content.Text), Blob: content.Blob})
		}
	}
	return copied, nil
}

// Subscribe has Options.Updated told of a resource's changes from now on, also after a restart.
func (s *Server) Subscribe(ctx context.Context, uri string) error {
	s.mu.Lock()
	known, full := s.subscribed[uri], len(s.subscribed) >= maxSubscriptions
	s.mu.Unlock()
	if known {
		return nil
	} else if full {
		return fmt.Errorf("%d resources of %s are being watched, which is the limit", maxSubscriptions, s.Name)
	}
	_, err := Ask(ctx, s, func(ctx context.Context, session *mcp.ClientSession, _ string) (struct{}, error) {
		return struct{}{}, session.Subscribe(ctx, &mcp.SubscribeParams{URI: uri})
	})
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.subscribed[uri] = true
	}
	return err
}
