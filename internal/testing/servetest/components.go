package servetest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Missing skips a test for lack of a component, and notes that in the file
// that make test prints. With TEST_REQUIRE_ALL set it fails the test instead.
func Missing(tb testing.TB, component string) {
	tb.Helper()
	if os.Getenv("TEST_REQUIRE_ALL") != "" {
		tb.Fatalf("this test needs %s", component)
	}
	if log, err := os.OpenFile(os.Getenv("TEST_SKIP_LOG"), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		fmt.Fprintf(log, "skipped %s: needs %s\n", tb.Name(), component)
		log.Close()
	}
	tb.Skipf("needs %s", component)
}

// Program returns the path of a program that a test needs, looking on PATH and
// then in the folders that match the given patterns.
func Program(tb testing.TB, name string, folders ...string) string {
	tb.Helper()
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	for _, folder := range folders {
		if found, _ := filepath.Glob(filepath.Join(folder, name)); len(found) > 0 {
			return found[len(found)-1]
		}
	}
	Missing(tb, name)
	return ""
}

// NodeModule returns the path of a file among the npm packages that make
// test-deps installs for the named set, a folder of internal/testing/npm.
func NodeModule(tb testing.TB, set, file string) string {
	tb.Helper()
	Program(tb, "node")
	path := filepath.Join(Root(tb), "internal", "testing", "npm", set, "node_modules", file)
	if _, err := os.Stat(path); err != nil {
		Missing(tb, "npm's "+file+" (make test-deps)")
	}
	return path
}

// Installed returns the path of a file, such as bin/python, in a set of programs from conda-forge or PyPI.
// The sets are the folders of internal/testing/programs.
func Installed(tb testing.TB, set, file string) string {
	tb.Helper()
	path := filepath.Join(testCache(), set, file)
	if _, err := os.Stat(path); err != nil {
		Missing(tb, file+" (internal/testing/programs/install "+set+")")
	}
	return path
}

// Models returns the folder into which make test-deps pulls the built-in models. It has more than one, so a test names its own.
func Models(tb testing.TB) string {
	tb.Helper()
	folder := filepath.Join(testCache(), "models")
	if _, err := os.Stat(folder); err != nil {
		Missing(tb, "the built-in models (make test-deps)")
	}
	return folder
}

// WithModel returns the settings that give a server the default built-in model.
func WithModel(tb testing.TB) []string {
	tb.Helper()
	return []string{"MCP_MODEL_DIR=" + Models(tb), "MCP_MODEL=all-MiniLM-L6-v2"}
}

func testCache() string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache")), "mcps-test")
}

// Root returns the top folder of the repository.
func Root(tb testing.TB) string {
	tb.Helper()
	return filepath.Dir(GoEnv(tb, "GOMOD"))
}

// GoEnv returns a variable of go env.
func GoEnv(tb testing.TB, name string) string {
	tb.Helper()
	out, err := exec.CommandContext(tb.Context(), "go", "env", name).Output()
	Must(tb, err)
	return strings.TrimSpace(string(out))
}

// Build compiles a server as a release is compiled, and returns the binary's path.
func Build(tb testing.TB, server string) string {
	tb.Helper()
	return filepath.Join(BuildAll(tb, server), "mcp-"+server+GoEnv(tb, "GOEXE"))
}

// BuildAll returns a folder that holds each of the servers as mcp-<server>.
func BuildAll(tb testing.TB, servers ...string) string {
	tb.Helper()
	folder, root, extension := tb.TempDir(), Root(tb), GoEnv(tb, "GOEXE")
	for _, server := range servers {
		cmd := exec.CommandContext(
			tb.Context(),
			"go",
			"build",
			"-trimpath",
			"-ldflags=-s -w",
			"-o",
			filepath.Join(folder, "mcp-"+server+extension),
			"./"+server,
		)
		cmd.Dir = root
		if _, err := os.Stat(filepath.Join(root, server, "cgo")); err != nil {
			cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			tb.Fatalf("building %s: %v\n%s", server, err, out)
		}
	}
	return folder
}

// PeakMiB returns the most memory that a spawned server has had resident.
func (c *Client) PeakMiB() float64 {
	c.tb.Helper()
	return PeakMiB(c.tb, c.Process.Pid)
}

// PeakMiB returns the most memory that a process has had resident.
func PeakMiB(tb testing.TB, pid int) float64 {
	tb.Helper()
	if runtime.GOOS != "linux" {
		Missing(tb, "Linux's /proc")
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	Must(tb, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kib float64
	_, err = fmt.Sscan(peak, &kib)
	Must(tb, err)
	return kib / 1024
}
