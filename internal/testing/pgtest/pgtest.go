// Package pgtest runs a throwaway PostgreSQL cluster on loopback, for tests.
package pgtest

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// Password is that of the cluster's only user.
const Password = "tusk-and-trunk"

// A Cluster is a running server.
type Cluster struct {
	tb          testing.TB
	bin, folder string
	port        int
}

// Start makes a cluster that lasts until the test ends.
func Start(tb testing.TB) *Cluster {
	tb.Helper()
	initdb, err := filepath.EvalSymlinks(servetest.Program(tb, "initdb", "/usr/lib/postgresql/*/bin", "/opt/homebrew/opt/postgresql*/bin"))
	servetest.Must(tb, err)
	folder, err := os.MkdirTemp("", "pgtest") //nolint:usetesting // the server's user must be able to reach it
	servetest.Must(tb, err)
	tb.Cleanup(func() { servetest.Must(tb, os.RemoveAll(folder)) })
	c := &Cluster{tb: tb, bin: filepath.Dir(initdb), folder: folder}
	servetest.Must(tb, os.WriteFile(filepath.Join(folder, "password"), []byte(Password), 0o644))
	c.run("initdb", "-D", "data", "-U", "tester", "--pwfile=password", "-A", "md5", "-E", "UTF8", "--no-locale", "--no-sync")

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	servetest.Must(tb, err)
	c.port = listener.Addr().(*net.TCPAddr).Port
	listener.Close()
	c.Resume()
	tb.Cleanup(func() { _ = c.command("pg_ctl", "-D", "data", "-m", "immediate", "stop").Run() }) // a test may have stopped it
	return c
}

// Crash stops the server without letting it tidy up.
func (c *Cluster) Crash() { c.run("pg_ctl", "-D", "data", "-m", "immediate", "stop") }

// Resume starts the server and waits until it answers.
func (c *Cluster) Resume() {
	options := fmt.Sprintf("-p %d -c listen_addresses=127.0.0.1 -c unix_socket_directories=", c.port)
	c.run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "-t", "300", "-w", "start")
}

// URL makes an empty schema and returns an address whose tables go there.
func (c *Cluster) URL(tb testing.TB) string {
	tb.Helper()
	schema := "test_" + strings.ToLower(rand.Text())
	url := fmt.Sprintf("postgres://tester:%s@127.0.0.1:%d/postgres?sslmode=disable&search_path=%s", Password, c.port, schema)
	Exec(tb, url, "CREATE SCHEMA "+schema)
	return url
}

// Exec runs SQL, and returns the number of rows that it gave or changed.
func Exec(tb testing.TB, url, sql string) int {
	tb.Helper()
	conn, err := pgx.Connect(tb.Context(), url)
	servetest.Must(tb, err)
	defer conn.Close(tb.Context())
	tag, err := conn.Exec(tb.Context(), sql)
	servetest.Must(tb, err)
	return int(tag.RowsAffected())
}

// AwaitListener returns once somebody waits for a notification.
func AwaitListener(tb testing.TB, url string) {
	tb.Helper()
	servetest.Eventually(tb, "a connection listens", func() bool {
		return Exec(tb, url, `SELECT FROM pg_stat_activity WHERE query LIKE 'LISTEN%' AND state = 'idle'`) > 0
	})
}

func (c *Cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(c.bin, program), args...)
	cmd.Dir = c.folder
	dropRoot(c.tb, cmd)
	return cmd
}

func (c *Cluster) run(program string, args ...string) {
	c.tb.Helper()
	if out, err := c.command(program, args...).CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(c.folder, "log"))
		c.tb.Fatalf("%s: %v\n%s%s", program, err, out, log)
	}
}
