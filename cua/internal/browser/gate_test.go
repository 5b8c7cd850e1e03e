package browser

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/chromedp/cdproto/network"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestTheGateRefusesPrivateRequestsAndAnswers(t *testing.T) {
	g := newGate(httpclient.Guard{}, &url.URL{Host: "127.0.0.1:9222"})
	for _, address := range []string{"http://127.0.0.1:8080/100%", "http://localhost/", "https://[::1]/"} {
		servetest.Contains(t, fmt.Sprint(g.check(t.Context(), address)), "private or local")
		servetest.Equal(t, g.hasPassed(address), false)
	}
	answer := &network.Response{URL: "http://public.test/", RemoteIPAddress: "[::1]", RemotePort: 80}
	servetest.Contains(t, fmt.Sprint(g.checkAnswer(answer)), "private or local")
	answer.RemotePort = 3128 // the user's proxy
	servetest.Must(t, g.checkAnswer(answer))
}
