package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"path"
	"strings"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/scripts/internal/catalog"
)

// describedTool answers as mcpd does: with stdout as text, and as a failure if the script exits non-zero.
func (s *scripts) describedTool(script catalog.Script) tool.Tool {
	return tool.New(specOf(script), func(ctx context.Context, values map[string]any) (tool.Content, error) {
		o, err := s.run(ctx, script, nil, values)
		if o == nil {
			return tool.Content{}, err
		}
		err = s.conclude(ctx, script, o, err)
		room := s.env.Limit.Room()
		if err != nil {
			room -= room / 8 // for the complaints
		}
		if excerpt := o.stdout.Text(room); !excerpt.Binary {
			return tool.Content{Text: strings.TrimRightFunc(excerpt.Text, unicode.IsSpace)}, err
		}
		encoded, note := o.exactStdout(room * 3 / 4)
		return tool.Content{Text: strings.TrimSpace(fmt.Sprintf("%s\n[The output is binary. As base64:]\n%s\n%s", o.stdout.Text(room/4).Text, encoded, note))}, err
	})
}

// conclude logs a script's stderr, and returns an error with its complaints if it has failed.
func (s *scripts) conclude(ctx context.Context, script catalog.Script, o *outcome, stopped error) error {
	levels := map[string]slog.Level{"TRACE": slog.LevelDebug, "DEBUG": slog.LevelDebug, "INFO": slog.LevelInfo, "WARN": slog.LevelWarn, "WARNING": slog.LevelWarn}
	var complaints strings.Builder
	for line := range strings.Lines(o.stderr.Text(s.env.Limit.Room()).Text) {
		level, ok := levels[line[:len(line)-len(strings.TrimLeftFunc(line, unicode.IsUpper))]]
		if !ok {
			level = slog.LevelError
			complaints.WriteString(line)
		}
		s.env.Log.Log(ctx, level, strings.TrimSpace(line), "script", script.Name)
	}
	if stopped != nil || o.Problem() == "" {
		return stopped
	}
	return errors.New(strings.TrimSpace(o.Problem() + "\n" + tool.Tail(complaints.String(), s.env.Limit.Room()/8)))
}

func stateURI(script catalog.Script) string {
	first, rest, _ := strings.Cut(script.Name+"/state", "/")
	uri := "mcpd://" + first + (&url.URL{Path: "/" + rest}).EscapedPath()
	if _, err := url.Parse(uri); err != nil { // as for a name with a space
		return "mcpd://" + script.ToolName() + "/state"
	}
	return uri
}

// publishStates replaces the resources of the old scripts with those of the current ones.
func (s *scripts) publishStates(host *serve.Host, old, current []catalog.Script) {
	gone := map[string]bool{}
	for _, script := range old {
		gone[stateURI(script)] = true
	}
	for _, script := range current {
		if !script.HasState {
			continue
		}
		resource := &mcp.Resource{URI: stateURI(script), Name: path.Base(script.Name), Description: "State of " + script.Name, MIMEType: "application/json"}
		delete(gone, resource.URI)
		host.MCP.AddResource(resource, func(ctx context.Context, _ *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			state, err := s.readState(ctx, script)
			if err != nil {
				return nil, fmt.Errorf("%s --state: %w", script.Name, err)
			}
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: resource.URI, MIMEType: resource.MIMEType, Text: state}}}, nil
		})
	}
	for uri := range gone {
		host.MCP.RemoveResources(uri)
	}
}

// readState returns what --state prints: as it is if that is JSON, and otherwise as a JSON string.
func (s *scripts) readState(ctx context.Context, script catalog.Script) (string, error) {
	o, err := s.run(ctx, script, []string{"--state"}, nil)
	if o != nil {
		err = s.conclude(ctx, script, o, err)
	}
	if err != nil {
		return "", err
	}
	text := strings.TrimSpace(o.stdout.Text(s.env.Limit.Room()).Text)
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(text)) == nil {
		return compact.String(), nil
	}
	quoted, err := json.Marshal(text)
	return string(quoted), err
}
