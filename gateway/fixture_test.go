package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// runFixture is somebody else's server, careless enough to print on stdout.
func runFixture() {
	fmt.Println("starting up")
	if os.Getenv("HANG") != "" {
		time.Sleep(time.Hour)
	}
	_ = fixture().Run(context.Background(), &mcp.StdioTransport{})
}

func text(s string) mcp.Content { return &mcp.TextContent{Text: s} }

// fixture has plain tools for these tests, and the test_ ones that the conformance suite asks for.
func fixture() *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "fixture", Version: "1"}, &mcp.ServerOptions{
		SubscribeHandler:   func(context.Context, *mcp.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
		CompletionHandler: func(_ context.Context, r *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
			return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{Values: []string{r.Params.Ref.Name}}}, nil
		},
	})
	type arguments struct {
		Text  string `json:"text,omitempty"  jsonschema:"Some text"`
		Times *int   `json:"times,omitempty" jsonschema:"How often"`
	}
	add := func(name string, reads bool, work func(context.Context, *mcp.CallToolRequest, arguments) ([]mcp.Content, error)) {
		definition := &mcp.Tool{Name: name, Description: "Does " + name + ".", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: reads}}
		mcp.AddTool(s, definition, func(ctx context.Context, r *mcp.CallToolRequest, in arguments) (*mcp.CallToolResult, any, error) {
			content, err := work(ctx, r, in)
			return &mcp.CallToolResult{Content: content}, nil, err
		})
	}
	plain := func(name string, reads bool, work func(context.Context, arguments) string) {
		add(name, reads, func(ctx context.Context, _ *mcp.CallToolRequest, in arguments) ([]mcp.Content, error) {
			return []mcp.Content{text(work(ctx, in))}, nil
		})
	}
	mark := func(path, word string) {
		earlier, _ := os.ReadFile(path)
		_ = os.WriteFile(path, append(earlier, word...), 0o600)
	}
	plain("repeat", true, func(_ context.Context, in arguments) string {
		return strings.Repeat(in.Text, *cmp.Or(in.Times, new(1)))
	})
	plain("environment", true, func(context.Context, arguments) string { return strings.Join(os.Environ(), "\n") })
	plain("crash", false, func(_ context.Context, in arguments) string {
		mark(in.Text, "crashed")
		fmt.Fprintln(os.Stderr, "out of luck with", os.Getenv("API_KEY"))
		os.Exit(3)
		return ""
	})
	plain("block", false, func(ctx context.Context, in arguments) string {
		mark(in.Text, "began ")
		<-ctx.Done()
		mark(in.Text, "cancelled")
		return ""
	})
	plain("grow", false, func(ctx context.Context, in arguments) string {
		plain(in.Text, true, func(context.Context, arguments) string { return "grown" })
		return fmt.Sprint(s.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: "test://watched-resource"}))
	})

	plain("flood", true, func(ctx context.Context, in arguments) string {
		for range *cmp.Or(in.Times, new(0)) {
			_ = s.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: "test://watched-resource"})
		}
		return "sent"
	})
	addQuestions(s)
	picture := &mcp.ImageContent{MIMEType: "image/gif", Data: []byte("GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff," +
		"\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;")}
	embedded := &mcp.EmbeddedResource{
		Resource: &mcp.ResourceContents{URI: "test://embedded-resource", MIMEType: "text/plain", Text: "embedded"},
	}
	for name, content := range map[string][]mcp.Content{
		"test_simple_text": {text("simple")}, "test_image_content": {picture}, "test_embedded_resource": {embedded},
		"test_audio_content":          {&mcp.AudioContent{MIMEType: "audio/wav", Data: []byte("RIFF")}},
		"test_multiple_content_types": {text("mixed"), picture, embedded},
	} {
		add(name, true, func(context.Context, *mcp.CallToolRequest, arguments) ([]mcp.Content, error) { return content, nil })
	}
	add("test_error_handling", true, func(context.Context, *mcp.CallToolRequest, arguments) ([]mcp.Content, error) {
		return nil, errors.New("as intended")
	})
	add("test_tool_with_progress", true, func(ctx context.Context, r *mcp.CallToolRequest, _ arguments) ([]mcp.Content, error) {
		for step := range 11 {
			_ = r.Session.NotifyProgress(
				ctx,
				&mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: float64(10 * step), Total: 100},
			)
			time.Sleep(100 * time.Millisecond)
		}
		return []mcp.Content{text("done")}, nil
	})
	for name, content := range map[string]mcp.Content{
		"test_simple_prompt": text("simple"), "test_prompt_with_arguments": nil,
		"test_prompt_with_embedded_resource": embedded, "test_prompt_with_image": picture,
	} {
		s.AddPrompt(
			&mcp.Prompt{Name: name, Description: name},
			func(_ context.Context, r *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
				return &mcp.GetPromptResult{
					Messages: []*mcp.PromptMessage{{Role: "user", Content: cmp.Or(content, text(fmt.Sprint(r.Params.Arguments)))}},
				}, nil
			},
		)
	}
	read := func(_ context.Context, r *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		content := &mcp.ResourceContents{URI: r.Params.URI, MIMEType: "text/plain", Text: r.Params.URI + os.Getenv("WHO")}
		if strings.HasSuffix(r.Params.URI, "binary") {
			content.MIMEType, content.Text, content.Blob = picture.MIMEType, "", picture.Data
		}
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{content}}, nil
	}
	for _, name := range []string{"static-text", "static-binary", "watched-resource"} {
		s.AddResource(&mcp.Resource{URI: "test://" + name, Name: name, Description: name}, read)
	}
	s.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "test://template/{id}/data", Name: "template"}, read)
	return s
}

// addQuestions adds the tools that ask the person, in the older era's way.
func addQuestions(s *mcp.Server) {
	const titled = `[{"const":"value1","title":"First"},{"const":"value2","title":"Second"}]`
	for name, fields := range map[string]string{
		"test_elicitation": `"username":{"type":"string"},"email":{"type":"string"}`,
		"test_elicitation_sep1034_defaults": `"name":{"type":"string","default":"John Doe"},"age":{"type":"integer","default":30},
			"score":{"type":"number","default":95.5},"verified":{"type":"boolean","default":true},
			"status":{"type":"string","enum":["active","inactive","pending"],"default":"active"}`,
		"test_elicitation_sep1330_enums": `"untitledSingle":{"type":"string","enum":["option1","option2"]},
			"titledSingle":{"type":"string","oneOf":` + titled + `},
			"legacyEnum":{"type":"string","enum":["opt1","opt2"],"enumNames":["One","Two"]},
			"untitledMulti":{"type":"array","items":{"type":"string","enum":["option1","option2"]}},
			"titledMulti":{"type":"array","items":{"anyOf":` + titled + `}}`,
	} {
		type arguments struct {
			Message string `json:"message,omitempty"`
		}
		ask := func(ctx context.Context, r *mcp.CallToolRequest, in arguments) (*mcp.CallToolResult, any, error) {
			form := json.RawMessage(`{"type":"object","properties":{` + fields + `}}`)
			answer, err := r.Session.Elicit(ctx, &mcp.ElicitParams{Message: cmp.Or(in.Message, "Fill this in."), RequestedSchema: form})
			if err != nil {
				return nil, nil, err
			}
			return &mcp.CallToolResult{Content: []mcp.Content{text(fmt.Sprintln(answer.Action, answer.Content))}}, nil, nil
		}
		mcp.AddTool(s, &mcp.Tool{Name: name, Description: "Asks."}, ask)
	}
}
