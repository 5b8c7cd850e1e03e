package serve

import (
	"context"
	"fmt"
	"io"
)

func (in *instance[Config]) serveHTTP(ctx context.Context, notices io.Writer) error {
	return in.running(ctx, func(h *Host) error {
		return in.env.Site.Serve(ctx, h.MCP, func() { h.stop(errShuttingDown) }, notices)
	})
}

func (in *instance[Config]) printRemoteConfig(w io.Writer, client string) error {
	url, err := in.env.Site.URL()
	if err != nil {
		return err
	}
	entry, ok := RemoteEntries(in.Name, url)[client]
	if !ok {
		return usagef("the file of %s takes no URL; give it a gateway whose one server has this url", client)
	}
	_, err = io.WriteString(w, entry)
	return err
}

// RemoteEntries returns, for each client that takes a URL, its entry for a server there.
func RemoteEntries(name, url string) map[string]string {
	const token = "<TOKEN>"
	headers := object{"Authorization": "Bearer " + token}
	return map[string]string{
		"claude-code": fmt.Sprintf("claude mcp add --transport http %s %s --header 'Authorization: Bearer %s'\n", name, shellQuote(url), token),
		"cursor":      indented(object{"mcpServers": object{name: object{"url": url, "headers": headers}}}),
		"localai":     localAIBlock("remote", indented(object{"mcpServers": object{name: object{"url": url, "token": token}}})),
		"opencode":    indented(object{"mcp": object{name: object{"type": "remote", "url": url, "headers": headers}}}),
		"vscode":      indented(object{"servers": object{name: object{"type": "http", "url": url, "headers": headers}}}),
	}
}
