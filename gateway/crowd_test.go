//go:build unix

package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/pgtest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

const crowdSize = 200

func TestACrowdSeesNoErrorFromReloads(t *testing.T) {
	file := func(round int) string {
		return fmt.Sprintf("servers: {kept: {server: fixture}, changed: {server: fixture, env: {ROUND: %d}}}\n"+
			"keys: {me: {token: my-token}, visitor%[1]d: {token: token-%[1]d}}", round)
	}
	s := newSite(t, file(0))
	ctx, cancel := context.WithCancel(t.Context())
	var crowd sync.WaitGroup
	defer crowd.Wait()
	defer cancel()
	for i := range crowdSize {
		c := servetest.ConnectAsking(t, s.URL, "my-token", servetest.Eras()[i%2], nil)
		name := []string{"kept_repeat", "changed_repeat"}[i/2%2]
		crowd.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(400 * time.Millisecond) {
				if reply := c.Call(t.Context(), name, args{"text": "a"}); reply.Text != "a" {
					t.Errorf("%s: %s", name, reply.Text)
					return
				}
			}
		})
	}
	for round := range 20 {
		s.rewrite(file(round + 1))
	}
	servetest.Contains(t, s.connect("token-20").OK("changed_environment", nil), "ROUND=20")
}

// behindNginx serves the gateways at an address, under the path /tools.
func behindNginx(t *testing.T, address string, gateways ...string) {
	t.Helper()
	config := `daemon off; master_process off; pid nginx.pid; error_log stderr; events { worker_connections 4096; }
http {
	access_log off; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	upstream gateways { server ` + strings.Join(gateways, "; server ") + `; }
	server {
		listen ` + address + `;
		proxy_http_version 1.1; proxy_buffering off; proxy_set_header Host $http_host;
		location /tools/ { proxy_pass http://gateways/; }
		location /.well-known/ { proxy_pass http://gateways; }
	}
}`
	folder := servetest.Folder(t, servetest.Files{"nginx.conf": config})
	servetest.Launch(t, command(t, nil, servetest.Program(t, "nginx", "/usr/sbin"), "-e", "stderr", "-p", folder, "-c", "nginx.conf"))
	servetest.Eventually(t, "nginx listens", func() bool {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		return err == nil && connection.Close() == nil
	})
}

func TestTwoGatewaysServeOneSetOfUsers(t *testing.T) {
	front := "127.0.0.1:" + servetest.FreePort(t)
	base := "http://" + front + "/tools"
	env := configured(t, withApprovals, "GATEWAY_PUBLIC_URL="+base, "GATEWAY_DATABASE_URL="+pgtest.Start(t).URL(t))
	var addresses []string
	var processes []*os.Process
	for range 2 {
		cmd := command(t, env, "mcp-gateway", "--http", "0")
		addresses = append(addresses, servetest.Launch(t, cmd).Await(`Serving http://(\S+)/mcp`))
		processes = append(processes, cmd.Process)
	}
	behindNginx(t, front, addresses...)
	at := func(url string) *site { return &site{t: t, Listener: &servetest.Listener{URL: url}} }

	path, reply := at("http://"+addresses[0]).waiting(t.Context(), "child-token", "fixture_repeat", args{"text": "allowed"})
	servetest.Contains(t, at("http://"+addresses[1]).ask("parent-token", path, `{"allow":true}`), "200")
	servetest.Equal(t, (<-reply).Text, "allowed")

	client := register(t, base)
	var issued []tokens
	var crowd []*servetest.Client
	for i := range crowdSize {
		issued = append(issued, client.signIn("other-token"))
		crowd = append(crowd, servetest.Connect(t, base, issued[i].Access))
	}
	servetest.Must(t, processes[0].Signal(syscall.SIGKILL))
	servetest.Eventually(t, "the first is gone", func() bool { return processes[0].Signal(syscall.Signal(0)) != nil })
	for i, c := range crowd {
		c.OK("fixture_test_simple_text", nil)
		servetest.Equal(t, at(base).admits(client.refresh(issued[i]).Access), true)
	}
}

func TestTheTypeScriptSDKSignsInBehindAPathPrefix(t *testing.T) {
	t.Parallel()
	sdk := servetest.NodeModule(t, "client", "@modelcontextprotocol/sdk/dist/esm")
	front := "127.0.0.1:" + servetest.FreePort(t)
	base := "http://" + front + "/tools"
	behindNginx(t, front, strings.TrimPrefix(newSite(t, withKeys, "GATEWAY_PUBLIC_URL="+base).URL, "http://"))
	for _, endpoint := range []string{"/mcp", "/sse"} {
		client, keyboard := interactive(t, command(t, nil, "node", "testdata/signin.mjs", sdk, base+endpoint))
		fmt.Fprintln(keyboard, consent(t, client.Await(authorizeLink), "guest-token"))
		servetest.Contains(t, client.Finish(), "inin")
	}
}
