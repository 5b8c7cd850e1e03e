// Package proctest lets a test follow the processes that a script starts.
package proctest

import (
	"os"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// PID waits until a script has written a line to the file, and returns it.
func PID(tb testing.TB, file string) string {
	tb.Helper()
	if _, err := os.Stat("/proc/self/stat"); err != nil {
		servetest.Missing(tb, "Linux's /proc")
	}
	var line []byte
	servetest.Eventually(tb, file+" is written", func() bool {
		line, _ = os.ReadFile(file)
		return strings.HasSuffix(string(line), "\n")
	})
	return strings.TrimSpace(string(line))
}

// Alive reports whether the process whose id is in the file is running.
func Alive(tb testing.TB, file string) bool {
	tb.Helper()
	stat, err := os.ReadFile("/proc/" + PID(tb, file) + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

// Ends waits until the process whose id is in the file has ended.
func Ends(tb testing.TB, file string) {
	tb.Helper()
	servetest.Eventually(tb, "the process in "+file+" has ended", func() bool { return !Alive(tb, file) })
}

// Appears waits until the file exists.
func Appears(tb testing.TB, file string) {
	tb.Helper()
	servetest.Eventually(tb, file+" exists", func() bool {
		_, err := os.Stat(file)
		return err == nil
	})
}
