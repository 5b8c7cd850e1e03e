//go:build unix

package proc

import (
	"fmt"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// A User is an account that commands can be run as.
type User struct {
	Name, Home string
	UID, GID   int
	groups     []uint32
}

// LookupUser finds an account by name or number, and checks that the server may switch to it.
func LookupUser(name string) (*User, error) {
	account, err := user.Lookup(name)
	if err != nil {
		account, err = user.LookupId(name)
		if err != nil {
			return nil, fmt.Errorf("there is no user %q", name)
		}
	}
	u := &User{Name: account.Username, Home: account.HomeDir}
	u.UID, _ = strconv.Atoi(account.Uid) // always numbers on Unix
	u.GID, _ = strconv.Atoi(account.Gid)
	if self := os.Geteuid(); self != 0 && self != u.UID {
		return nil, fmt.Errorf("only root can run commands as %s", u.Name)
	}
	groups, _ := account.GroupIds() // without them the user has fewer rights, never more
	for _, group := range groups {
		if id, err := strconv.ParseUint(group, 10, 32); err == nil {
			u.groups = append(u.groups, uint32(id))
		}
	}
	return u, nil
}

func (u *User) credential() *syscall.Credential {
	if u == nil || u.UID == os.Geteuid() {
		return nil
	}
	return &syscall.Credential{Uid: uint32(u.UID), Gid: uint32(u.GID), Groups: u.groups}
}
