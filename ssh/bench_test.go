package main

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/mcps/mcps/internal/proc/proctest"
	"github.com/mcps/mcps/internal/servetest"
)

// BenchmarkRepeatedCommand times "echo hi" on a connection that is already open, with the same sshd for both clients.
func BenchmarkRepeatedCommand(b *testing.B) {
	d := startSSHD(b)
	cmd := exec.Command(servetest.Build(b, "ssh"))
	cmd.Env = servetest.Environ(b, d.env()...)
	c := servetest.Spawn(b, cmd)
	run(c, "true")
	options := []string{"-F", "none", "-S", d.path("master"), "-p", fmt.Sprint(d.port), "-i", d.path("key"), "-oUserKnownHostsFile=" + d.path(".ssh/known_hosts")}
	daemon(b, exec.Command(servetest.Program(b, "ssh"), append(options, "-MN", "127.0.0.1")...))
	proctest.Appears(b, d.path("master"))

	b.Run("mcps", func(b *testing.B) {
		for b.Loop() {
			servetest.Equal(b, run(c, "echo hi").Stdout, "hi\n")
		}
	})
	b.Run("openssh-controlmaster", func(b *testing.B) {
		for b.Loop() {
			servetest.Equal(b, d.run("ssh", append(options, "127.0.0.1", "echo hi")...), "hi\n")
		}
	})
	servetest.Equal(b, d.logins(), 2)
}
