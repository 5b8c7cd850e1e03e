package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
)

// This file asks this project's own servers what the protocol has no request for.

const (
	queryTime = 20 * time.Second
	// noTool is the name in a query that is about no tool.
	noTool = "none"
)

func (s *Server) query(ctx context.Context, query, caller string, params *mcp.CallToolParams) (yes bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTime)
	defer cancel()
	params.Meta = mcp.Meta{serve.QueryKey: query, serve.CallerKey: caller}
	e := s.begin(ctx, tool.Client{}, func(ctx context.Context, session *mcp.ClientSession, _ string) error {
		_, err := session.CallTool(ctx, params)
		return err
	})
	if _, err := s.await(ctx, e); err != nil {
		return false, err
	}
	data, _ := e.answer()
	answer := jsontree.ParseContainer(string(data)).Get("structuredContent").Text("yes")
	if answer == "" {
		return false, errors.New("its answer is neither yes nor no")
	}
	return answer == "true", nil
}

// overlaps reads whose effects a tool can have. Only its server can tell whether one call does; with no answer, it does.
func (s *Server) overlaps(definition *jsontree.Node) (overlaps []tool.Overlap) {
	name := definition.Text("name")
	for _, listed := range definition.Get("_meta").List(serve.OverlapsKey) {
		var names []string
		if json.Unmarshal(listed.JSON(), &names) != nil || len(names) == 0 {
			continue
		}
		applies := func(ctx context.Context, call tool.Call) bool {
			target, err := s.For(call.Caller)
			if err != nil || s.Status().Catalogue.Own == "" {
				return true // another project's server would take the query for a call
			}
			params := &mcp.CallToolParams{Name: name, Arguments: call.Arguments}
			yes, err := target.query(ctx, serve.HasEffectOf+names[0], call.Caller, params)
			return yes || err != nil
		}
		overlaps = append(overlaps, tool.Overlap{Names: names, Applies: applies})
	}
	return overlaps
}

// AskAboutJobs puts serve.HasJobs or serve.EndJobs to the server. Another project's has none that we could know of.
func (s *Server) AskAboutJobs(ctx context.Context, query, caller string) (yes bool, err error) {
	if s.Status().Catalogue.Own == "" {
		return false, nil
	}
	yes, err = s.query(ctx, query, caller, &mcp.CallToolParams{Name: noTool})
	if _, refused := errors.AsType[*jsonrpc.Error](err); refused {
		return false, nil // it knows no such query
	}
	return yes, err
}
