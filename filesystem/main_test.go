package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

type args = servetest.Args

func TestMain(m *testing.M)      { servetest.Main(m, server()) }
func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server(), "FILESYSTEM_ROOTS="+t.TempDir()) }
func TestScenarios(t *testing.T) { servetest.Scenarios(t) }

// start runs the server confined to a new folder, where relative paths then start.
func start(t *testing.T, files servetest.Files, env ...string) (*servetest.Client, string) {
	t.Helper()
	dir := servetest.Folder(t, files)
	return servetest.Start(t, server(), append(env, "FILESYSTEM_ROOTS="+dir)...), dir
}

func TestRootsConfineEveryTool(t *testing.T) {
	outside := servetest.Folder(t, servetest.Files{"secret.txt": "hidden"})
	c, dir := start(t, servetest.Files{"a.txt": "open"})
	servetest.Must(t, os.Symlink(outside, filepath.Join(dir, "out")))
	servetest.Must(t, os.Symlink(filepath.Join(outside, "secret.txt"), filepath.Join(dir, "secret")))
	for _, folder := range []string{outside, "out", "../" + filepath.Base(outside)} {
		file := folder + "/secret.txt"
		for _, call := range []struct {
			tool string
			args args
		}{
			{"read", args{"path": file}}, {"read_image", args{"path": file}}, {"delete", args{"path": file}},
			{"write", args{"path": folder + "/new/file", "content": "x"}}, {"edit", args{"path": file, "old": "hidden", "new": "x"}},
			{"list", args{"path": folder}}, {"grep", args{"pat": "h", "path": folder}}, {"glob", args{"pat": folder + "/*"}},
			{"move", args{"source": file, "destination": "b"}}, {"move", args{"source": "a.txt", "destination": folder + "/b"}},
		} {
			c.Fail(call.tool, call.args, "outside the folders that FILESYSTEM_ROOTS allows")
		}
	}
	servetest.Contains(t, c.OK("grep", args{"pat": "hidden"}), `"count":0`, "Links not followed: out, secret")
	c.Fail("delete", args{"path": ".", "recursive": true}, "so it stays")
	c.OK("delete", args{"path": "out", "recursive": true})
	servetest.Equal(t, servetest.Read(t, outside, "secret.txt"), "hidden")
}

func TestDeleteIsOfferedOnlyWithRoots(t *testing.T) {
	c, _ := start(t, nil)
	servetest.Equal(t, slices.Contains(c.Tools(), "delete"), true)
	servetest.Equal(t, slices.Contains(servetest.Start(t, server()).Tools(), "delete"), false)
}

func TestRootsThatNameNoFolderEndTheStart(t *testing.T) {
	for _, value := range []string{filepath.Join(t.TempDir(), "missing"), " , "} {
		out, status := servetest.Run(t, server(), []string{"FILESYSTEM_ROOTS=" + value})
		servetest.Equal(t, status, 1)
		servetest.Contains(t, out, "FILESYSTEM_ROOTS")
	}
}

func TestTypeScriptClientWorksOnNetHTTP(t *testing.T) {
	sdk := servetest.NodeModule(t, "client", "@modelcontextprotocol/sdk")
	dir := t.TempDir()
	servetest.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join(servetest.GoEnv(t, "GOROOT"), "src", "net", "http"))))
	before := servetest.Read(t, dir, "status.go")
	cmd := exec.CommandContext(t.Context(), "node", "testdata/client.cjs", servetest.Build(t, "filesystem"), dir)
	cmd.Env = servetest.Environ(t, "NODE_PATH="+filepath.Join(sdk, "..", ".."))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	servetest.Equal(t, servetest.Read(t, dir, "status.go"), strings.Replace(before, `"I'm a teapot"`, `"I'm a kettle"`, 1))
}
