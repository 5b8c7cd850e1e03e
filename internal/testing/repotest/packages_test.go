package repotest

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// unpackBundle has the format's own tool unpack a bundle and check its manifest.
func unpackBundle(t *testing.T, bundle string) (folder string) {
	t.Helper()
	mcpb := servetest.NodeModule(t, "mcpb", ".bin/mcpb")
	folder = t.TempDir()
	run(t, folder, mcpb, "unpack", bundle, folder)
	run(t, folder, mcpb, "validate", "manifest.json")
	return folder
}

func checkBundle(t *testing.T, bundle string) {
	work := servetest.Folder(t, servetest.Files{"a.txt": "some text"})
	library := servetest.NodeModule(t, "mcpb", "@anthropic-ai/mcpb/dist/shared/config.js")
	filledIn := fmt.Sprintf(`{"filesystem_roots": %q, "mcp_read_only": true}`, work)
	launch := servetest.Decode[struct {
		Command string
		Env     map[string]string
	}](t, run(t, ".", "node", "testdata/bundle.mjs", library, unpackBundle(t, bundle), filledIn))
	env := servetest.Environ(t)
	for name, value := range launch.Env {
		servetest.Lacks(t, value, "${")
		env = append(env, name+"="+value)
	}
	output(t, env, launch.Command, "doctor")
	cmd := exec.CommandContext(t.Context(), launch.Command)
	cmd.Env = env
	c := servetest.Spawn(t, cmd)
	servetest.Contains(t, c.OK("read", servetest.Args{"path": "a.txt"}), "some text")
	c.Fail("read", servetest.Args{"path": launch.Command}, "outside")
	c.Fail("write", servetest.Args{"path": "a.txt", "content": ""}, "unknown tool")
}

func checkRegistryEntry(t *testing.T, text string) {
	t.Helper()
	entry := servetest.Decode[map[string]any](t, text)
	// The schema's address ends in DATE/server.schema.json.
	date := filepath.Base(filepath.Dir(entry["$schema"].(string)))
	file := servetest.Installed(t, "checkers", "registry/internal/validators/schemas/"+date+".json")
	schema := servetest.Decode[jsonschema.Schema](t, servetest.Read(t, file))
	resolved, err := schema.Resolve(nil)
	servetest.Must(t, err)
	servetest.Must(t, resolved.Validate(entry))
}

// checkEveryPackage packs each server's description around a small file, since one real bundle has been run already.
func checkEveryPackage(t *testing.T, bin string) {
	mcpb := servetest.NodeModule(t, "mcpb", ".bin/mcpb")
	pack, out := filepath.Join(t.TempDir(), "pack"), t.TempDir()
	run(t, root, "go", "build", "-o", pack, "./internal/ship/pack")
	for _, server := range servers(t) {
		builds := servetest.Folder(t, servetest.Files{"windows_amd64/mcp-" + server + ".exe": ""})
		run(t, out, "sh", "-c", `"$0" describe | "$1" -builds "$2" -namespace com.example`, filepath.Join(bin, "mcp-"+server), pack, builds)
		checkRegistryEntry(t, servetest.Read(t, out, "mcp-"+server+"_dev_server.json"))
		manifest := readFromZip(t, filepath.Join(out, "mcp-"+server+"_dev_windows_amd64.mcpb"), "manifest.json")
		run(t, servetest.Folder(t, servetest.Files{"manifest.json": manifest}), mcpb, "validate", "manifest.json")
	}
}

func readFromZip(t *testing.T, archive, name string) string {
	t.Helper()
	files, err := zip.OpenReader(archive)
	servetest.Must(t, err)
	defer files.Close()
	content, err := fs.ReadFile(files, name)
	servetest.Must(t, err)
	return string(content)
}

func TestTheSystemdUnitIsSound(t *testing.T) {
	// The check wants the program to exist.
	unit := strings.ReplaceAll(read(t, "gateway/deploy/mcp-gateway.service"), "/usr/local/bin/mcp-gateway", "/bin/true")
	folder := servetest.Folder(t, servetest.Files{"mcp-gateway.service": unit})
	cmd := exec.CommandContext(t.Context(), servetest.Program(t, "systemd-analyze"), "verify", filepath.Join(folder, "mcp-gateway.service"))
	// A key that it does not know is only a warning, so any word about the unit is a failure.
	servetest.Lacks(t, servetest.Launch(t, cmd).Finish(), "mcp-gateway.service")
}

func TestTheComposeFileIsSound(t *testing.T) {
	compose := servetest.Installed(t, "checkers", "bin/docker-compose")
	servetest.Contains(t, run(t, root, compose, "--file", "gateway/deploy/compose.yaml", "config"), "host_ip: 127.0.0.1", "target: /data")
}

func TestTheWorkflowsAreSound(t *testing.T) {
	workflows, err := filepath.Glob(root + "/.github/workflows/*.yml")
	servetest.Must(t, err)
	servetest.Equal(t, run(t, ".", append([]string{servetest.Installed(t, "checkers", "bin/actionlint")}, workflows...)...), "")
}
