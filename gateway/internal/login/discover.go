package login

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

const (
	metadataPath = "/.well-known/oauth-protected-resource"
	maxMetadata  = 1 << 20
)

// A resource is what a server says of itself. The SDK takes that only if it names the server's address to the letter,
// and otherwise guesses. So it is read here first, and the SDK is given the address that it will find there.
type resource struct {
	name, issuer string
	metadataURL  string // "" for an older server, which has no such document
}

func (l *Logins) discover(ctx context.Context, server *url.URL, challenge []string) (resource, error) {
	origin := server.Scheme + "://" + server.Host
	var places []string
	parsed, _ := oauthex.ParseWWWAuthenticate(challenge) // the SDK reports a malformed one
	for _, c := range parsed {
		if place := c.Params["resource_metadata"]; place != "" {
			places = append(places, place)
		}
	}
	for _, place := range append(places, origin+metadataPath+strings.TrimSuffix(server.EscapedPath(), "/"), origin+metadataPath) {
		metadata := l.readMetadata(ctx, place)
		if len(metadata.AuthorizationServers) == 0 {
			continue
		}
		if !covers(metadata.Resource, server) {
			return resource{}, fmt.Errorf("it calls itself %.200q, which is not its url or the start of it", metadata.Resource)
		}
		return resource{metadata.Resource, metadata.AuthorizationServers[0], place}, nil
	}
	return resource{name: server.String(), issuer: origin}, nil
}

// readMetadata returns nothing for an address that has no such document.
func (l *Logins) readMetadata(ctx context.Context, address string) (metadata oauthex.ProtectedResourceMetadata) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return metadata
	}
	response, err := l.client.Do(request)
	if err != nil {
		return metadata
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		_ = json.NewDecoder(io.LimitReader(response.Body, maxMetadata)).Decode(&metadata)
	}
	return metadata
}

// covers reports whether a resource is on the server's origin, with its path or a folder above that.
func covers(name string, server *url.URL) bool {
	named, err := url.Parse(name)
	if err != nil || named.Scheme != server.Scheme || !strings.EqualFold(hostOf(named), hostOf(server)) {
		return false
	}
	return strings.HasPrefix(server.Path+"/", strings.TrimSuffix(named.Path, "/")+"/")
}

func hostOf(address *url.URL) string {
	return strings.TrimSuffix(address.Host, map[string]string{"http": ":80", "https": ":443"}[address.Scheme])
}

func sameIssuer(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }
