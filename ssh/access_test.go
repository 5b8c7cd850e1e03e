package main

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/ssh/internal/remote"
)

func succeeds(t *testing.T, c *servetest.Client) (note string) {
	t.Helper()
	got := run(c, "echo in")
	servetest.Equal(t, got.Stdout, "in\n")
	return got.Note.String()
}

func fails(c *servetest.Client, wants ...string) {
	c.Fail("execute_script", args{"script": "true"}, wants...)
}

func TestHostKeys(t *testing.T) {
	t.Parallel()
	d := startSSHD(t)
	const file, strict = ".ssh/known_hosts", "SSH_STRICT_HOST_KEY_CHECKING=yes"
	other := d.keygen("other", "-t", "ed25519")
	fails(d.client(strict), "unknown", d.fingerprint("host_ed25519"))
	succeeds(t, d.client(strict, "SSH_HOST_KEY="+d.fingerprint("host_ecdsa")))
	succeeds(t, d.client("SSH_HOST_KEY="+d.read("host_ed25519.pub")))
	fails(d.client("SSH_HOST_KEY="+d.fingerprint("other")), d.fingerprint("other"), d.fingerprint("host_ed25519"))
	servetest.Equal(t, d.read(file), "")

	d.write(file, "elsewhere "+strings.TrimSpace(other))
	succeeds(t, d.client())
	servetest.Contains(t, d.run("ssh-keygen", "-f", file, "-F", strings.TrimSpace(d.knownAs())), "line 2")

	d.write(file, d.knownAs()+d.read("host_ecdsa.pub"))
	d.run("ssh-keygen", "-H", "-f", file)
	servetest.Equal(t, succeeds(t, d.client(strict)), "")

	d.write(file, d.knownAs()+other)
	fails(d.client(), "has changed", d.fingerprint("other"), d.fingerprint("host_ed25519"),
		"ssh-keygen -R '"+strings.TrimSpace(d.knownAs())+"' -f '"+d.path(file))
	d.write(file, "@revoked * "+d.read("host_ed25519.pub"))
	fails(d.client(), "revoked")
	d.write(file, "@cert-authority "+d.knownAs()+other)
	servetest.Contains(t, succeeds(t, d.client()), "First connection")
	d.client("SSH_KNOWN_HOSTS="+d.path("key/impossible")).
		Fail("execute_script", args{"script": "true"}, "could not be remembered", "SSH_HOST_KEY=SHA256:")
}

func TestKeysAndTheAgent(t *testing.T) {
	t.Parallel()
	d := startSSHD(t)
	const noKey = "SSH_KEY_PATH="
	fails(d.client(noKey), "no key or password")
	fails(d.client("SSH_KEY_PATH="+d.path("key.pub")), "it is a public key")

	d.startAgent()
	d.run("ssh-add", "key")
	succeeds(t, d.client(noKey, "SSH_AUTH_SOCK="+d.path("agent")))

	d.write("authorized", d.keygen(".ssh/id_rsa", "-t", "rsa", "-b", "2048", "-a", "1", "-N", "open sesame"))
	fails(d.client(noKey), "it is encrypted")
	fails(d.client(noKey, "SSH_KEY_PASSPHRASE=mistaken"), "does not open it")
	succeeds(t, d.client(noKey, "SSH_KEY_PASSPHRASE=open sesame"))

	d.write("authorized", "cert-authority "+d.keygen("authority", "-t", "ed25519"))
	d.run("ssh-keygen", "-s", "authority", "-I", "test", "-n", d.user, "key.pub")
	succeeds(t, d.client())
}

func TestAliasesIncludesAndProxies(t *testing.T) {
	t.Parallel()
	d, gate := startSSHD(t), startSSHD(t)
	d.write(".ssh/config", fmt.Sprintf(`Include conf.d/*
Host piped
  ProxyCommand ssh -F none -i %s -oUserKnownHostsFile=/dev/null -oStrictHostKeyChecking=no -p %d -W %%h:%%p 127.0.0.1
Host broken
  ProxyCommand echo no route >&2
Host loop
  ProxyJump loop
Host inner piped
  Port %d
  IdentityFile ~/key
Host *
  HostName 127.0.0.1
`, gate.path("key"), gate.port, d.port))
	d.write(".ssh/conf.d/work", fmt.Sprintf("Host inner\n ProxyJump gate\nHost gate\n Port %d\n IdentityFile %s\n", gate.port,
		gate.path("key")))
	c := servetest.Start(t, server(), "HOME="+d.dir)
	for _, host := range []string{"inner", "piped"} {
		servetest.Equal(t, servetest.Get[executeResult](c, "execute_script", args{"host": host, "script": "echo $HOME"}).Stdout, d.dir+"\n")
	}
	servetest.Equal(t, gate.logins(), 2)
	c.Fail("execute_script", args{"host": "broken", "script": "true"}, "no route")
	c.Fail("execute_script", args{"host": "loop", "script": "true"}, "circle")
	c.Fail("execute_script", args{"host": "broken;id", "script": "true"}, "not the name")
	fails(c, `is needed`)

	listed := servetest.Get[listHostsResult](servetest.Start(t, server(), "HOME="+d.dir, "SSH_ALLOWED_HOSTS=inn*"), "list_hosts", nil)
	servetest.Equal(t, listed.Hosts, []listedHost{{Host: "inner", HostName: "127.0.0.1", Port: d.port, User: d.user, Via: "gate"}})
	servetest.Equal(t, listed.Unavailable, 4)
}

// passwordHost stands in for sshd, which checks passwords only against the machine's own accounts.
func passwordHost(t *testing.T, hostKey ssh.Signer, interactive bool) (port int, attempts *atomic.Int32) {
	attempts = new(atomic.Int32)
	check := func(password string) (*ssh.Permissions, error) {
		attempts.Add(1)
		if password != "correct horse" {
			return nil, errors.New("wrong")
		}
		return &ssh.Permissions{}, nil
	}
	config := &ssh.ServerConfig{}
	config.AddHostKey(hostKey)
	if interactive {
		config.KeyboardInteractiveCallback = func(_ ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
			answers, _ := ask("", "", []string{"Password: "}, []bool{false})
			return check(strings.Join(answers, ""))
		}
	} else {
		config.PasswordCallback = func(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) { return check(string(password)) }
	}
	return listen(t, func(conn net.Conn) {
		_, channels, requests, err := ssh.NewServerConn(conn, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		for opening := range channels {
			channel, requests, _ := opening.Accept()
			_ = (<-requests).Reply(true, nil)
			fmt.Fprintln(channel, "in")
			_, _ = channel.SendRequest("exit-status", false, make([]byte, 4))
			channel.Close()
		}
	}), attempts
}

func TestThePasswordGoesOnlyWhereItBelongs(t *testing.T) {
	t.Parallel()
	d := &sshd{tb: t, dir: t.TempDir()}
	d.keygen("host", "-t", "ed25519")
	hostKey, err := ssh.ParsePrivateKey([]byte(d.read("host")))
	servetest.Must(t, err)
	home, _ := passwordHost(t, hostKey, false)
	other, attempts := passwordHost(t, hostKey, true)
	env := []string{fmt.Sprint("SSH_HOST=me@127.0.0.1:", home), "SSH_PASSWORD=correct horse", "SSH_SHELL_CMD=none"}

	c := servetest.Start(t, server(), env...)
	succeeds(t, c)
	c.Fail("execute_script", args{"script": "true", "password": "mistaken"}, "refused the password")
	c.Fail("execute_script", args{"script": "true", "port": other}, "SSH_PASSWORD was not sent")
	servetest.Start(t, server(), append(env, "SSH_ALLOWED_HOSTS=127.0.0.1:1")...).Fail("execute_script",
		args{"script": "true", "port": other}, "not in SSH_ALLOWED_HOSTS")
	servetest.Start(t, server(), env[1:]...).Fail("execute_script",
		args{"script": "true", "host": "me@127.0.0.1", "port": other}, "SSH_PASSWORD was not sent")
	servetest.Equal(t, attempts.Load(), 0)
	c.OK("execute_script", args{"script": "true", "port": other, "password": "correct horse"})
	servetest.Start(t, server(), append(env, "SSH_ALLOWED_HOSTS=127.0.0.0/8")...).OK("execute_script", args{"script": "true", "port": other})
}

func TestAllowedHostPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, host string
		want          bool
	}{
		{"*.example.com", "A.example.com", true}, {"*.example.com", "a.example.com.test", false}, {"example.com", "exampleXcom", false},
		{"192.0.2.0/24", "192.0.2.9", true}, {"192.0.2.0/24", "192.0.3.9", false}, {"192.0.*", "192.0.example.com", false},
		{"192.0.*", "192.0.2.1", true},
		{"[::1]:22", "::1", true}, {"2001:db8::/32", "2001:db8::1", true}, {"a:2222", "a", false}, {"me@a", "a", true}, {"root@a", "a", false},
	} {
		var p hostPattern
		servetest.Must(t, p.UnmarshalText([]byte(c.pattern)))
		if p.allows(&remote.Target{Name: c.host, Host: c.host, Port: 22, User: "me"}) != c.want {
			t.Errorf("%+v", c)
		}
	}
	for _, setting := range []string{"SSH_ALLOWED_HOSTS=a b", "SSH_ALLOWED_HOSTS=192.0.2.0/40", "SSH_HOST_KEY=SHA256:short"} {
		if _, err := settings.Load(new(config), []string{setting}); err == nil {
			t.Errorf("%s was accepted", setting)
		}
	}
}
