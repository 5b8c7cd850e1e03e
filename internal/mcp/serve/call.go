package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/stdio"
	"github.com/mcps/mcps/internal/mcp/steps"
	"github.com/mcps/mcps/internal/system/background"
)

// call runs one tool through a real client, joined to the server by pipes.
func (in *instance[Config]) call(ctx context.Context, p Process) error {
	if len(p.Args) == 0 {
		return usagef("call needs the name of a tool; the tools command lists them")
	}
	arguments, err := parseArguments(p.Args[1:], p.Stdin)
	if err != nil {
		return err
	}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan error, 1)
	background.Go(func() {
		defer serverOut.Close()
		defer serverIn.Close()
		var err error
		defer func() { served <- err }()
		defer background.Recover(in.env.Log, &err)
		err = in.serve(ctx, serverIn, serverOut)
	})
	// On an interrupt the server cancels the call, and its answer is still printed.
	result, err := callOnce(context.WithoutCancel(ctx), &mcp.IOTransport{Reader: clientIn, Writer: clientOut, MaxLineLength: -1},
		&mcp.CallToolParams{Name: p.Args[0], Arguments: arguments})
	clientOut.Close()
	if result != nil {
		printResult(p.Stdout, result)
	}
	switch serveErr := <-served; {
	case serveErr != nil:
		return serveErr
	case err != nil:
		return err
	case result.IsError || reportsNoSuccess(result):
		return errReported
	}
	return nil
}

func callOnce(ctx context.Context, transport mcp.Transport, params *mcp.CallToolParams) (*mcp.CallToolResult, error) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "call", Version: currentVersion()}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	result, err := session.CallTool(ctx, params)
	if cause := errors.Unwrap(err); cause != nil {
		err = cause // without the name of the protocol's method
	}
	return result, err
}

func reportsNoSuccess(result *mcp.CallToolResult) bool {
	fields, _ := result.StructuredContent.(map[string]any)
	return fields["success"] == false || result.Meta[steps.UnsuccessfulKey] == true
}

// parseArguments reads key=value words, a JSON object, or "-" for one on stdin.
// Values stay strings: the tool converts them as it does a model's.
func parseArguments(words []string, stdin io.Reader) (any, error) {
	if len(words) == 1 && (words[0] == "-" || strings.HasPrefix(strings.TrimSpace(words[0]), "{")) {
		data := []byte(words[0])
		if words[0] == "-" {
			var err error
			data, err = io.ReadAll(io.LimitReader(stdin, stdio.MaxMessage))
			if err != nil {
				return nil, err
			}
		}
		var object json.RawMessage
		if err := json.Unmarshal(data, &object); err != nil {
			return nil, usagef("the arguments are not JSON of at most %d MiB: %w", stdio.MaxMessage>>20, err)
		}
		return object, nil
	}
	arguments := map[string]any{}
	for _, word := range words {
		key, value, ok := strings.Cut(word, "=")
		if !ok {
			return nil, usagef("write %q as key=value, or give one JSON object", word)
		}
		switch earlier := arguments[key].(type) {
		case string:
			arguments[key] = []string{earlier, value}
		case []string:
			arguments[key] = append(earlier, value)
		default:
			arguments[key] = value
		}
	}
	return arguments, nil
}

// printResult prints what a model would read, indented if a person is reading.
func printResult(w io.Writer, result *mcp.CallToolResult) {
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			var indented bytes.Buffer
			if result.StructuredContent != nil && isTerminal(w) && json.Indent(&indented, []byte(content.Text), "", "  ") == nil {
				fmt.Fprintln(w, &indented)
			} else {
				fmt.Fprintln(w, content.Text)
			}
		case *mcp.ImageContent:
			fmt.Fprintf(w, "[%s, %d bytes]\n", content.MIMEType, len(content.Data))
		}
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
