package main

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// An sshd is OpenSSH's daemon on loopback. It runs as the test's user, with dir as the home folder on both sides.
type sshd struct {
	tb   testing.TB
	dir  string
	port int
	user string
}

func startSSHD(tb testing.TB, options ...string) *sshd {
	program := servetest.Program(tb, "sshd", "/usr/sbin")
	if os.Geteuid() == 0 {
		servetest.Must(tb, os.MkdirAll("/run/sshd", 0o755))
	}
	account, err := user.Current()
	servetest.Must(tb, err)
	d := &sshd{tb: tb, dir: tb.TempDir(), user: account.Username}
	d.keygen("host_ed25519", "-t", "ed25519")
	d.keygen("host_ecdsa", "-t", "ecdsa")
	d.write("authorized", d.keygen("key", "-t", "ed25519"))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	servetest.Must(tb, err)
	d.port = listener.Addr().(*net.TCPAddr).Port
	listener.Close()
	d.write("sshd_config", strings.Join(append(options,
		fmt.Sprintf("ListenAddress 127.0.0.1:%d", d.port), "HostKey "+d.path("host_ed25519"), "HostKey "+d.path("host_ecdsa"),
		"AuthorizedKeysFile "+d.path("authorized"), "SetEnv HOME="+d.dir, "PidFile none", "UsePAM no", "StrictModes no",
		"PasswordAuthentication no", "KbdInteractiveAuthentication no", "Subsystem sftp internal-sftp -d "+d.dir, ""), "\n"))
	daemon(tb, exec.Command(program, "-D", "-E", d.path("log"), "-f", d.path("sshd_config")))
	servetest.Eventually(tb, "sshd listens", func() bool { return strings.Contains(d.read("log"), "Server listening") })
	return d
}

// startAgent dials the agent's socket, because the file is there before anything listens on it.
func (d *sshd) startAgent() {
	daemon(d.tb, exec.Command(servetest.Program(d.tb, "ssh-agent"), "-D", "-a", d.path("agent")))
	servetest.Eventually(d.tb, "the agent listens", func() bool {
		conn, err := net.Dial("unix", d.path("agent"))
		return err == nil && conn.Close() == nil
	})
}

func daemon(tb testing.TB, cmd *exec.Cmd) {
	servetest.Must(tb, cmd.Start())
	tb.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
}

func (d *sshd) path(name string) string { return filepath.Join(d.dir, name) }

func (d *sshd) write(name, text string) {
	servetest.Must(d.tb, os.MkdirAll(filepath.Dir(d.path(name)), 0o700))
	servetest.Must(d.tb, os.WriteFile(d.path(name), []byte(text), 0o600))
}

func (d *sshd) read(name string) string {
	data, _ := os.ReadFile(d.path(name))
	return string(data)
}

// run runs one of OpenSSH's programs in the home folder.
func (d *sshd) run(program string, args ...string) string {
	cmd := exec.Command(servetest.Program(d.tb, program), args...)
	cmd.Dir = d.dir
	cmd.Env = []string{"SSH_AUTH_SOCK=" + d.path("agent")}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		d.tb.Fatalf("%s: %v: %s", program, err, &stderr)
	}
	return string(out)
}

// keygen makes a key, and returns its public half.
func (d *sshd) keygen(name string, args ...string) string {
	d.run("ssh-keygen", append([]string{"-q", "-N", "", "-f", name}, args...)...)
	return d.read(name + ".pub")
}

func (d *sshd) fingerprint(name string) string {
	return strings.Fields(d.run("ssh-keygen", "-lf", name))[1]
}
func (d *sshd) knownAs() string { return fmt.Sprintf("[127.0.0.1]:%d ", d.port) }
func (d *sshd) logins() int     { return strings.Count(d.read("log"), "Accepted publickey") }

func (d *sshd) env(env ...string) []string {
	return append([]string{
		"HOME=" + d.dir, "SSH_HOST=127.0.0.1", "SSH_PORT=" + strconv.Itoa(d.port), "SSH_USER=" + d.user, "SSH_KEY_PATH=" + d.path("key"),
	}, env...)
}

func (d *sshd) client(env ...string) *servetest.Client {
	return servetest.Start(d.tb, server(), d.env(env...)...)
}
