package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
)

type args = servetest.Args

func TestMain(m *testing.M)      { servetest.Main(m, server()) }
func TestCatalogue(t *testing.T) { servetest.Catalogue(t, server(), "FILESYSTEM_ROOTS="+t.TempDir()) }
func TestScenarios(t *testing.T) { servetest.Scenarios(t, "XDG_STATE_HOME="+t.TempDir()) }

// start runs the server confined to a new folder, where relative paths then start.
func start(t *testing.T, files servetest.Files, env ...string) (*servetest.Client, string) {
	t.Helper()
	dir := servetest.Folder(t, files)
	return servetest.Start(t, server(), append(env, "FILESYSTEM_ROOTS="+dir)...), dir
}

// treeOf returns all that is below a folder. A folder's name ends in a slash, and a link holds its target.
func treeOf(t *testing.T, dir string) servetest.Files {
	t.Helper()
	tree := servetest.Files{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
		case entry.IsDir():
			tree[path+"/"] = ""
		case entry.Type() == fs.ModeSymlink:
			tree[path], err = os.Readlink(filepath.Join(dir, path))
		default:
			tree[path] = servetest.Read(t, dir, path)
		}
		return err
	})
	servetest.Must(t, err)
	return tree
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
			{"replace", args{"pat": "hidden", "new": "x", "path": folder}}, {"undo", args{"path": file}},
			{"patch", args{"patch": "*** Delete File: " + file}}, {"patch", args{"patch": "*** Update File: a.txt\n*** Move to: " + folder + "/b"}},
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

func TestARootThatIsRenamedIsNotFollowed(t *testing.T) {
	top := servetest.Folder(t, servetest.Files{"root/a": "old"})
	root, away := filepath.Join(top, "root"), filepath.Join(top, "away")
	c := servetest.Start(t, server(), "FILESYSTEM_ROOTS="+root)
	servetest.Must(t, os.Rename(root, away))
	c.Fail("read", args{"path": "a"}, "no longer there")
	servetest.Must(t, os.Symlink(away, root))
	c.Fail("read", args{"path": "a"}, "outside the folders")
	servetest.Must(t, os.Remove(root))
	servetest.Must(t, os.Mkdir(root, 0o755))
	c.Fail("delete", args{"path": "a"}, "does not exist")
	c.OK("write", args{"path": "a", "content": "new"})
	servetest.Equal(t, treeOf(t, top), servetest.Files{"root/": "", "root/a": "new", "away/": "", "away/a": "old"})
}

func TestReadOnlyModeOffersNoToolThatChanges(t *testing.T) {
	c, _ := start(t, nil, "MCP_READ_ONLY=true")
	servetest.Equal(t, slices.Sorted(slices.Values(c.Tools())), []string{"glob", "grep", "list", "read", "read_image"})
}

func TestTheToolListStaysSmall(t *testing.T) {
	tools := servetest.Decode[[]struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		InputSchema json.RawMessage `json:"inputSchema"`
	}](t, servetest.Read(t, "testdata", "tools.json"))
	if size := tool.Size(tools); size >= 7000 {
		t.Errorf("it has %d characters", size)
	}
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
