package repotest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func run(t *testing.T, dir string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), servetest.Program(t, command[0]), command[1:]...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "MAKEFLAGS=", "ENGINE="), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s\n%s", strings.Join(command, " "), err, out, &stderr)
	}
	return string(out)
}

// doRealWork has a client edit a file through the binary, away from any checkout.
func doRealWork(t *testing.T, binary string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary)
	cmd.Dir, cmd.Env = servetest.Folder(t, servetest.Files{"a.txt": "old text"}), servetest.Environ(t)
	servetest.Spawn(t, cmd).OK("edit", servetest.Args{"path": "a.txt", "old": "old", "new": "new"})
	servetest.Equal(t, servetest.Read(t, cmd.Dir, "a.txt"), "new text")
}

func TestWhatDistMakes(t *testing.T) {
	dist := t.TempDir()
	run(t, root, "make", "dist", "SERVERS=filesystem", "VERSION=v9.9.9", "DIST="+dist, "TARGETS="+runtime.GOOS+"/"+runtime.GOARCH,
		"RELEASE_URL=https://example.com/v9.9.9")
	name := fmt.Sprintf("mcp-filesystem_v9.9.9_%s_%s", runtime.GOOS, runtime.GOARCH)
	checksum := func(file string) string {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(servetest.Read(t, dist, file))))
	}
	for _, file := range []string{name + ".tar.gz", name + ".mcpb"} {
		servetest.Contains(t, servetest.Read(t, dist, "checksums.txt"), checksum(file)+"  "+file+"\n")
	}

	t.Run("archive", func(t *testing.T) {
		unpacked := t.TempDir()
		run(t, unpacked, "tar", "-xzf", filepath.Join(dist, name+".tar.gz"))
		binary := filepath.Join(unpacked, "mcp-filesystem")
		servetest.Equal(t, run(t, unpacked, binary, "--version"), "filesystem v9.9.9\n")
		doRealWork(t, binary)
	})
	t.Run("bundle", func(t *testing.T) { checkBundle(t, filepath.Join(dist, name+".mcpb")) })
	t.Run("server.json", func(t *testing.T) {
		entry := servetest.Read(t, dist, "mcp-filesystem_v9.9.9_server.json")
		servetest.Contains(t, entry, "https://example.com/v9.9.9/"+name+".mcpb", checksum(name+".mcpb"), "FILESYSTEM_ROOTS")
		checkRegistryEntry(t, entry)
	})
}

func TestACloneSetsUpAClient(t *testing.T) {
	top := servetest.Root(t)
	if _, err := os.Stat(filepath.Join(top, ".git")); err != nil {
		servetest.Missing(t, "a git checkout")
	}
	clone, prefix := t.TempDir(), t.TempDir()
	run(t, clone, "git", "clone", "-q", "file://"+top, ".")
	file := filepath.Join(t.TempDir(), "mcp.json")
	out := run(t, clone, "make", "setup", "CLIENT=cursor", "SERVERS=filesystem wait", "PREFIX="+prefix, "CONFIG_FLAGS=--file "+file)
	servetest.Contains(t, out, "Wrote the entry wait", "ok    tools", "Makefile", "Waited")
	servetest.Contains(t, servetest.Read(t, file), filepath.Join(prefix, "bin", "mcp-filesystem"), filepath.Join(prefix, "bin", "mcp-wait"))
	servetest.Must(t, os.RemoveAll(clone))
	doRealWork(t, filepath.Join(prefix, "bin", "mcp-filesystem"))
	servetest.Contains(t, run(t, prefix, filepath.Join(prefix, "bin", "mcp-wait"), "call", "wait", "duration=0.01"), "Waited")
}

func TestGoInstallsFromALocalRepository(t *testing.T) {
	const module = "github.com/mcps/mcps"
	top := servetest.Root(t)
	if _, err := os.Stat(filepath.Join(top, ".git")); err != nil {
		servetest.Missing(t, "a git checkout")
	}
	repository, bin, modules := t.TempDir(), t.TempDir(), t.TempDir()
	run(t, repository, "git", "clone", "-q", "--no-tags", "--no-checkout", "file://"+top, ".")
	run(t, repository, "git", "tag", "v0.9.9")
	// The made-up version goes into a cache of its own, and the dependencies come from the user's.
	downloads := filepath.Join(strings.TrimSpace(run(t, top, "go", "env", "GOMODCACHE")), "cache", "download")
	run(t, bin, "env", "GOBIN="+bin, "GOMODCACHE="+modules, "GOFLAGS=-modcacherw -trimpath", "GOPROXY=file://"+downloads, "GOSUMDB=off",
		"CGO_ENABLED=0", "GOPRIVATE="+module, "GONOPROXY="+module,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
		"go", "install", module+"/think@v0.9.9")
	servetest.Equal(t, run(t, bin, filepath.Join(bin, "think"), "--version"), "think v0.9.9\n")
}

// TestTheReadmesCommandsWork leaves out make test, which is running, and make setup, which would change the user's own client.
func TestTheReadmesCommandsWork(t *testing.T) {
	var printed strings.Builder
	for _, block := range strings.Split(read(t, "README.md"), "```sh\n")[1:] {
		block, _, _ = strings.Cut(block, "```")
		for line := range strings.Lines(block) {
			if !strings.HasPrefix(line, "make test") && !strings.Contains(line, "make setup") {
				printed.WriteString(run(t, root, "sh", "-c", line))
			}
		}
	}
	servetest.Contains(t, printed.String(), "think/\n  README.md ", "Built bin/filesystem", "mcps/filesystem:latest")
}
