package main

import (
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/proctest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// BenchmarkRepeatedCommand times "echo hi" on a connection that is already open, with the same sshd for both clients.
func BenchmarkRepeatedCommand(b *testing.B) {
	d := startSSHD(b)
	cmd := exec.Command(servetest.Build(b, "ssh"))
	cmd.Env = servetest.Environ(b, d.env()...)
	c := servetest.Spawn(b, cmd)
	run(c, "true")
	knownHosts := "-oUserKnownHostsFile=" + d.path(".ssh/known_hosts")
	options := []string{"-F", "none", "-S", d.path("master"), "-p", fmt.Sprint(d.port), "-i", d.path("key"), knownHosts}
	daemon(b, exec.Command(servetest.Program(b, "ssh"), append(options, "-MN", "127.0.0.1")...))
	proctest.Appears(b, d.path("master"))

	// They take turns, so that a change in the machine's load meets both.
	clients := map[string]func() string{
		"mcps":          func() string { return run(c, "echo hi").Stdout },
		"controlmaster": func() string { return d.run("ssh", append(options, "127.0.0.1", "echo hi")...) },
	}
	spent := map[string]time.Duration{}
	for b.Loop() {
		for name, client := range clients {
			start := time.Now()
			servetest.Equal(b, client(), "hi\n")
			spent[name] += time.Since(start)
		}
	}
	for name, total := range spent {
		b.ReportMetric(total.Seconds()*1000/float64(b.N), name+"-ms/op")
	}
	b.ReportMetric(0, "ns/op")
	servetest.Equal(b, d.logins(), 2)
}
