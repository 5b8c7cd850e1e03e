//go:build images

package imagetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// TestArm64 makes the main calls of each build in the folder TEST_ARM64. cua, which needs a desktop, only lists its tools.
func TestArm64(t *testing.T) {
	bin := os.Getenv("TEST_ARM64")
	if bin == "" {
		t.Skip("only .ci/images all builds for arm64")
	}
	forEach(t, os.Getenv("TEST_IMAGES"), func(t *testing.T, server string) {
		project := servetest.Folder(t, servetest.Files{
			"a.py":  "def greet_user():\n    pass\n",
			"a.pdf": servetest.Read(t, servetest.Root(t), "internal", "document", "testdata", "manual.pdf"),
		})
		start := func(settings ...string) *servetest.Client {
			cmd := exec.Command("qemu-aarch64-static", filepath.Join(bin, server))
			cmd.Dir, cmd.Env = project, servetest.Environ(t, settings...)
			return servetest.Spawn(t, cmd)
		}
		switch server {
		case "cua":
			servetest.Equal(t, len(start().Tools()) > 0, true)
		case "todo", "mailbox":
			s := stores()[server]
			c := start(s.other, s.setting+"="+filepath.Join(project, s.file))
			c.OK(s.save, s.saved("kettle"))
			servetest.Contains(t, c.OK(s.find, nil), "kettle")
		case "memory":
			searchByMeaning(t, start(append(servetest.WithModel(t), "MEMORY_INDEX_PATH="+t.TempDir())...))
		case "filesystem":
			c := start()
			c.OK("edit", args{"path": "a.py", "old": "pass", "new": "return"})
			servetest.Contains(t, c.OK("grep", args{"pat": "return"}), "a.py")
			servetest.Contains(t, c.OK("read", args{"path": "a.pdf"}), "Kettle manual")
		case "codemogger":
			c := start("CODEMOGGER_DB=" + t.TempDir())
			c.OK("codemogger_index", args{"directory": "."})
			servetest.Contains(t, c.OK("codemogger_search", args{"query": "greet_user"}), "a.py")
		case "shell":
			servetest.Equal(t, execute(t, start(), "echo hello"), "hello\n")
		case "ssh":
			h := startHost(t)
			h.changeKey(t)
			start(h.settings...).OK("execute_script", args{"script": "true"})
		case "gateway":
			file := "servers: {think: {command: qemu-aarch64-static, args: [" + filepath.Join(bin, "think") + "]}}"
			c := start("GATEWAY_CONFIG=" + filepath.Join(servetest.Folder(t, servetest.Files{"a.yaml": file}), "a.yaml"))
			servetest.Contains(t, c.OK("think_think", args{"message": "hello"}), "hello")
		default:
			k := calls()[server]
			k.check(t, start(k.settingsFor(startService(t))...))
		}
	})
}
