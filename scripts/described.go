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
	"github.com/mcps/mcps/internal/text/clip"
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
			room -= clip.Echo.Of(room) // for what it said on stderr
		}
		return tool.Content{Text: o.plainText(room)}, err
	})
}

// plainText returns stdout, followed by its bytes as base64 if it is binary.
func (o *outcome) plainText(room int) string {
	excerpt := o.stdout.Text(room)
	if !excerpt.Binary {
		text := strings.TrimRightFunc(excerpt.Text, unicode.IsSpace)
		if excerpt.Dropped > 0 {
			text += "\n[" + cutNote + "]"
		}
		return text
	}
	textRoom := clip.Aside.Of(room)
	encoded, note := o.exactStdout(room - textRoom)
	return strings.TrimSpace(fmt.Sprintf("%s\n[The output is binary. As base64:]\n%s\n%s", o.stdout.Text(textRoom).Text, encoded, note))
}

// conclude logs a script's stderr. If the script has failed, it returns an error with the lines that name no milder level.
func (s *scripts) conclude(ctx context.Context, script catalog.Script, o *outcome, stopped error) error {
	levels := map[string]slog.Level{
		"TRACE": slog.LevelDebug, "DEBUG": slog.LevelDebug, "INFO": slog.LevelInfo, "WARN": slog.LevelWarn, "WARNING": slog.LevelWarn,
	}
	var errorLines strings.Builder
	for line := range strings.Lines(o.stderr.Text(s.env.Limit.Room()).Text) {
		firstWord := strings.TrimSuffix(line, strings.TrimLeftFunc(line, unicode.IsUpper))
		level, ok := levels[firstWord]
		if !ok {
			level = slog.LevelError
			errorLines.WriteString(line)
		}
		s.env.Log.Log(ctx, level, strings.TrimSpace(line), "script", script.Name)
	}
	if stopped != nil || o.Problem() == "" {
		return stopped
	}
	shown := clip.Tail(errorLines.String(), clip.Echo.Of(s.env.Limit.Room()))
	if len(shown) < errorLines.Len() {
		shown = "[The start of stderr is left out; the server's log has more.]\n" + shown
	}
	return errors.New(strings.TrimSpace(o.Problem() + "\n" + shown))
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
		resource := &mcp.Resource{
			URI: stateURI(script), Name: path.Base(script.Name), Description: "State of " + script.Name, MIMEType: "application/json",
		}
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
	excerpt := o.stdout.Text(s.env.Limit.Room())
	text := strings.TrimSpace(excerpt.Text)
	if excerpt.Dropped > 0 {
		text += "\n[" + cutNote + "]"
	}
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(text)) == nil {
		return compact.String(), nil
	}
	quoted, err := json.Marshal(text)
	return string(quoted), err
}
