package devtools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/chromedp"
	"github.com/coder/websocket"
)

// maxMessage is the most that Chrome itself sends in one message.
const maxMessage = 256 << 20

// Dial connects to a running browser, at the address of its debugging port or of its WebSocket. It reads nothing until Serve.
func Dial(ctx context.Context, address *url.URL) (*Conn, error) {
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	to := *address
	host := to.Host
	if to.Scheme == "http" || to.Scheme == "ws" {
		host = "localhost" // Chrome answers to no other name, such as host.docker.internal
	}
	if strings.HasPrefix(to.Scheme, "http") {
		path, err := socketPath(ctx, client, to.JoinPath("json", "version").String(), host)
		if err != nil {
			return nil, err
		}
		to.Path = path
	}
	//nolint:bodyclose // the library closes it
	conn, _, err := websocket.Dial(ctx, to.String(), &websocket.DialOptions{HTTPClient: client, Host: host})
	if err != nil {
		return nil, withoutAddress(err)
	}
	conn.SetReadLimit(maxMessage)
	return newConn(socket{conn}), nil
}

// socketPath asks a browser where its WebSocket is.
func socketPath(ctx context.Context, client *http.Client, address, host string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", withoutAddress(err)
	}
	request.Host = host
	reply, err := client.Do(request)
	if err != nil {
		return "", withoutAddress(err)
	}
	defer reply.Body.Close()
	// Where debugging was switched on in chrome://inspect, there is only the socket, and Chrome asks its user.
	if reply.StatusCode == http.StatusNotFound {
		return "/devtools/browser", nil
	}
	var version struct {
		Socket string `json:"webSocketDebuggerUrl"`
	}
	if json.NewDecoder(io.LimitReader(reply.Body, 1<<20)).Decode(&version) != nil || version.Socket == "" {
		return "", fmt.Errorf("it answered %s, but not as a browser does", reply.Status)
	}
	found, err := url.Parse(version.Socket)
	if err != nil {
		return "", withoutAddress(err)
	}
	return found.Path, nil
}

// withoutAddress keeps a token in the address out of an error.
func withoutAddress(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

type socket struct{ conn *websocket.Conn }

func (s socket) Read(ctx context.Context, m *cdproto.Message) error {
	_, data, err := s.conn.Read(ctx)
	if err != nil {
		return err
	}
	return jsonv2.Unmarshal(data, m, chromedp.DefaultUnmarshalOptions)
}

func (s socket) Write(ctx context.Context, m *cdproto.Message) error {
	data, err := jsonv2.Marshal(m, chromedp.DefaultMarshalOptions)
	if err != nil {
		return err
	}
	return s.conn.Write(ctx, websocket.MessageText, data)
}

func (s socket) Close() error { return s.conn.CloseNow() }
