package serve

import (
	"context"
	"io"

	"github.com/mcps/mcps/internal/mcp/httpserver"
)

func (in *instance[Config]) serveHTTP(ctx context.Context, notices io.Writer) error {
	return in.running(ctx, func(h *Host) error {
		site := httpserver.Site{MCP: h.MCP, Keys: h.app.Keys, Cancel: func() { h.stop(errShuttingDown) }, Log: in.env.Log}
		if h.app.Pages != nil {
			site.Pages = h.app.Pages(h)
		}
		return in.http.Serve(ctx, site, notices)
	})
}

func (in *instance[Config]) printRemoteConfig(w io.Writer, client string) error {
	url, err := in.http.URL()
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
		"claude-code": "claude mcp add --transport http " + name + " " + shellQuote(url) + " --header 'Authorization: Bearer " + token + "'\n",
		"cursor":      indented(object{"mcpServers": object{name: object{"url": url, "headers": headers}}}),
		"localai":     localAIBlock("remote", indented(object{"mcpServers": object{name: object{"url": url, "token": token}}})),
		"opencode":    indented(object{"mcp": object{name: object{"type": "remote", "url": url, "headers": headers}}}),
		"vscode":      indented(object{"servers": object{name: object{"type": "http", "url": url, "headers": headers}}}),
	}
}
