package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/user"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/ssh/internal/hostkeys"
	"github.com/mcps/mcps/ssh/internal/remote"
	"github.com/mcps/mcps/ssh/internal/sshconfig"
)

const maxJumps = 8

// A resolver joins a call's arguments, the settings and ssh's configuration, as that is at the time of the call.
type resolver struct {
	*client
	file  *sshconfig.Config
	query sshconfig.Query
	home  *remote.Target // SSH_HOST, or nil
}

func (c *client) newResolver(ctx context.Context) (*resolver, error) {
	paths := []string{c.env.Environ.ExpandHome("~/.ssh/config"), sshconfig.SystemFile}
	if c.ConfigFile != "" {
		if _, err := os.Stat(string(c.ConfigFile)); err != nil {
			return nil, fmt.Errorf("SSH_CONFIG_FILE: %w", err)
		}
		paths = []string{string(c.ConfigFile)}
	}
	file, err := sshconfig.Load(c.env.Environ, paths...)
	if err != nil {
		return nil, err
	}
	r := &resolver{client: c, file: file}
	r.query.LocalUser = c.env.Environ.Get("USER")
	if r.query.LocalUser == "" {
		if account, err := user.Current(); err == nil {
			// Windows puts a domain and a backslash before the name.
			r.query.LocalUser = account.Username[strings.LastIndexByte(account.Username, '\\')+1:]
		}
	}
	r.query.Exec = func(command string) bool {
		test := proc.Command{Args: []string{"sh", "-c", command}, Env: c.pool.Dialer.Environ, Timeout: c.waitLimit(0)}
		exit, err := c.runner.Run(ctx, test)
		return err == nil && exit.Problem() == ""
	}
	if c.Host != "" {
		d, err := destination{Host: c.Host, Port: c.Port, User: c.User}.split()
		if err == nil {
			r.home, err = r.locate(d)
		}
		if err != nil {
			return nil, fmt.Errorf("SSH_HOST: %w", err)
		}
	}
	return r, nil
}

// resolve returns the target of a call, if it may be reached.
func (c *client) resolve(ctx context.Context, d destination) (*remote.Target, error) {
	r, err := c.newResolver(ctx)
	if err != nil {
		return nil, err
	}
	return r.resolve(d)
}

func (r *resolver) resolve(d destination) (*remote.Target, error) {
	if d.Host == "" {
		if r.home == nil {
			return nil, errors.New(`"host" is needed, since SSH_HOST is not set; list_hosts shows the known ones`)
		}
		d.Host = r.home.Name
	}
	d, err := d.split()
	if err != nil {
		return nil, err
	}
	t, err := r.locate(r.withDefaults(d))
	if err != nil {
		return nil, err
	}
	if len(r.Allowed) > 0 && !r.isHome(t) && !r.isListed(t) {
		return nil, fmt.Errorf("%s is not in SSH_ALLOWED_HOSTS, which has: %s", t, strings.Join(r.allowedHosts(), ", "))
	}
	r.addCredentials(t, r.home == nil)
	t.Password, t.KeyPath = cmp.Or(d.Password, t.Password), cmp.Or(r.env.Environ.ExpandHome(d.KeyPath), t.KeyPath)
	return t, r.route(t, t.Options.Get("proxyjump"), 0)
}

// withDefaults adds SSH_USER and SSH_PORT, unless ssh's configuration has something to say about this very host.
func (r *resolver) withDefaults(d destination) destination {
	if r.home != nil && strings.EqualFold(d.Host, r.home.Name) {
		d.User, d.Port = cmp.Or(d.User, r.home.User), cmp.Or(d.Port, r.home.Port)
		return d
	}
	options := r.options(d)
	if !options.Specific("user") {
		d.User = cmp.Or(d.User, r.User)
	}
	if !options.Specific("port") {
		d.Port = cmp.Or(d.Port, r.Port)
	}
	return d
}

func (r *resolver) options(d destination) *sshconfig.Options {
	query := r.query
	query.Host = d.Host
	query.User = d.User
	if d.Port != 0 {
		query.Port = strconv.Itoa(d.Port)
	}
	return r.file.Resolve(query)
}

func (r *resolver) locate(d destination) (*remote.Target, error) {
	options := r.options(d)
	port, err := parsePort(options.Port())
	if err != nil {
		return nil, fmt.Errorf("the Port of %s: %w", d.Host, err)
	}
	return &remote.Target{Name: d.Host, Host: options.HostName(), Port: port, User: options.User(), Options: options}, nil
}

// isHome compares the port too: another port of the same address can be anyone's.
func (r *resolver) isHome(t *remote.Target) bool {
	return r.home != nil && t.Address() == r.home.Address()
}

// addCredentials gives a target its credentials and host key rules. asDefault extends the pins of SSH_HOST to it.
func (r *resolver) addCredentials(t *remote.Target, asDefault bool) {
	t.KeyPath = string(r.KeyPath)
	t.HostKeys = hostkeys.Rules{
		Address:     t.Address(),
		UserFiles:   t.Options.Paths("userknownhostsfile", "~/.ssh/known_hosts", "~/.ssh/known_hosts2"),
		SystemFiles: t.Options.Paths("globalknownhostsfile", "/etc/ssh/ssh_known_hosts", "/etc/ssh/ssh_known_hosts2"),
		Strict:      r.Strict || t.Options.Is("stricthostkeychecking", "yes", "true"),
	}
	if alias := t.Options.Get("hostkeyalias"); alias != "" {
		t.HostKeys.Address = net.JoinHostPort(alias, "22")
	}
	if r.KnownHosts != "" {
		t.HostKeys.UserFiles = []string{string(r.KnownHosts)}
	}
	r.keepKeysInContainer(&t.HostKeys, r.KnownHosts != "" || t.Options.Get("userknownhostsfile") != "")
	if asDefault || r.isHome(t) {
		t.HostKeys.Pins = r.Pins
	}
	// A host that only a call names may be anyone's, and would be told the password.
	if r.isHome(t) || r.isListed(t) {
		t.Password = string(r.Password)
	} else if r.Password != "" {
		t.Withheld = "SSH_PASSWORD was not sent, as it goes only to SSH_HOST and SSH_ALLOWED_HOSTS"
	}
}

// route links a target to the last of its jump hosts, and that to the one before.
func (r *resolver) route(t *remote.Target, jumps string, depth int) error {
	if jumps == "" {
		return nil
	}
	if depth == maxJumps {
		return fmt.Errorf("ProxyJump goes through more than %d hosts, or in a circle", maxJumps)
	}
	comma := strings.LastIndexByte(jumps, ',')
	d, err := destination{Host: t.Options.Expand(jumps[comma+1:])}.split()
	if err == nil {
		t.Jump, err = r.locate(d)
	}
	if err != nil {
		return fmt.Errorf("the ProxyJump of %s: %w", t.Name, err)
	}
	r.addCredentials(t.Jump, false)
	earlier := jumps[:max(comma, 0)]
	return r.route(t.Jump, cmp.Or(earlier, t.Jump.Options.Get("proxyjump")), depth+1)
}
