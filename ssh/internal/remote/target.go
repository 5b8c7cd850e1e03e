// Package remote connects to SSH hosts, keeps the connections, and runs scripts and file transfers over them.
package remote

import (
	"crypto/sha256"
	"fmt"
	"net"
	"strconv"

	"github.com/mcps/mcps/ssh/internal/hostkeys"
	"github.com/mcps/mcps/ssh/internal/sshconfig"
)

// A Target is an account on a host, and all that is needed to reach it.
type Target struct {
	Name     string // as the caller gave it
	Host     string
	Port     int
	User     string
	Password string
	// Withheld says why a configured password is not sent to this host.
	Withheld string
	KeyPath  string // tried before any other key
	HostKeys hostkeys.Rules
	Options  *sshconfig.Options
	Jump     *Target // the host that it is reached through, or nil
}

// Address returns the host and port.
func (t *Target) Address() string { return net.JoinHostPort(t.Host, strconv.Itoa(t.Port)) }

func (t *Target) String() string { return t.User + "@" + t.Address() }

// id is the same for targets that may share a connection. A wrong password must not ride on a right one's.
func (t *Target) id() string {
	if t == nil {
		return ""
	}
	password := sha256.Sum256([]byte(t.Password))
	return fmt.Sprintf("%q %q %q %x %q via %s", t.Name, t, t.KeyPath, password, t.Options.Get("proxycommand"), t.Jump.id())
}
