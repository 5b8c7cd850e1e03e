//go:build images

package imagetest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestFilesystemWorksInTheProject(t *testing.T) {
	forEach(t, "filesystem", func(t *testing.T, server string) {
		project := usersFolder(t, servetest.Files{"a.txt": "old"})
		e := printed(t, server, []string{"FILESYSTEM_ROOTS=" + project}, "")
		for _, e := range []entry{e, e.with(locked), printed(t, server, nil, "", project)} {
			e.session(t, func(c *servetest.Client) {
				c.OK("edit", args{"path": filepath.Join(project, "a.txt"), "old": "old", "new": "new"})
			})
			servetest.Equal(t, servetest.Read(t, project, "a.txt"), "new")
			e.session(t, func(c *servetest.Client) { c.OK("undo", nil) })
			servetest.Equal(t, servetest.Read(t, project, "a.txt"), "old")
		}

		onVolume := printed(t, server, nil, "")
		onVolume.session(t, func(c *servetest.Client) { c.OK("write", args{"path": "kept.txt", "content": "kept"}) })
		onVolume.session(t, func(c *servetest.Client) { servetest.Contains(t, c.OK("read", args{"path": "kept.txt"}), "kept") })
	})
}

func TestFilesystemUnderAnEntryOfOnesOwn(t *testing.T) {
	forEach(t, "filesystem", func(t *testing.T, server string) {
		// The first is the entry of mudler/MCPs.
		for _, flags := range []string{":/workspace", ":/workspace " + locked, ":/app", ":/root"} {
			project := usersFolder(t, servetest.Files{"a.txt": "old"})
			e := written(server, "-v "+project+flags)
			e.session(t, func(c *servetest.Client) {
				c.OK("write", args{"path": "new/b.txt", "content": "first run"})
				c.Fail("write", args{"path": filepath.Join(project, "c.txt"), "content": "x"}, "here that path is /")
				c.Fail("move", args{"source": "a.txt", "destination": "/elsewhere/a.txt"}, "no mounted folder")
				c.OK("edit", args{"path": "a.txt", "old": "old", "new": "new"})
				c.OK("undo", nil)
			})
			checkOwner(t, project, "new")
			checkOwner(t, project, "new", "b.txt")
			servetest.Equal(t, servetest.Read(t, project, "a.txt"), "old")
			e.session(t, func(c *servetest.Client) { servetest.Contains(t, c.OK("read", args{"path": "new/b.txt"}), "first run") })
		}
		written(server, "").session(t, func(c *servetest.Client) {
			c.Fail("write", args{"path": "a.txt", "content": "x"}, "-v FOLDER:/workspace")
		})
		written(server, "--cap-drop ALL -v "+usersFolder(t, nil)+":/workspace").session(t, func(c *servetest.Client) {
			c.Fail("write", args{"path": "a.txt", "content": "x"}, "--user 4321:4321")
		})
	})
}

// Compiling the engine takes more memory than this, so the image must bring it.
func TestTheFirstPDFIsReadInLittleMemory(t *testing.T) {
	forEach(t, "filesystem", func(t *testing.T, server string) {
		documents := filepath.Join(servetest.Root(t), "internal", "document", "testdata")
		project := usersFolder(t, servetest.Files{"a.pdf": servetest.Read(t, documents, "manual.pdf")})
		written(server, locked+" --memory 128m --memory-swap 128m -v "+project+":/workspace").session(t, func(c *servetest.Client) {
			servetest.Contains(t, c.OK("read", args{"path": "a.pdf"}), "Kettle manual")
		})
	})
}

func execute(t *testing.T, c *servetest.Client, script string) string {
	t.Helper()
	result := servetest.Get[struct {
		Stdout, Stderr string
		ExitCode       int `json:"exit_code"`
	}](c, "execute_command", args{"script": "set -e; " + script})
	if result.ExitCode != 0 {
		t.Fatalf("%s: %+v", script, result)
	}
	return result.Stdout
}

func TestShellWorksInTheProject(t *testing.T) {
	forEach(t, "shell", func(t *testing.T, server string) {
		for _, entryFor := range []func(project string) entry{
			func(project string) entry { return printed(t, server, nil, "", project) },
			func(project string) entry {
				return printed(t, server, []string{"SHELL_WORKING_DIR=" + project}, "").with(locked)
			},
			func(project string) entry {
				return written(server, "-e SHELL_SANDBOX=workspace -v "+project+":/workspace")
			},
		} {
			project := usersFolder(t, nil)
			e := entryFor(project)
			e.session(t, func(c *servetest.Client) {
				execute(t, c, "git init -q; git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m 'first run'")
				execute(t, c, "ssh-keygen -q -t ed25519 -N '' -f key; ssh -G host; python3 -c 'import ssl'; gh --version; jq --version")
				servetest.Contains(t, c.OK("execute_command", args{"script": "seq 100000"}), `"job_id"`)
			})
			checkOwner(t, project, ".git", "HEAD")
			e.session(t, func(c *servetest.Client) { servetest.Contains(t, execute(t, c, "git log"), "first run") })
		}
		written(server, locked).session(t, func(c *servetest.Client) { execute(t, c, "git config --global user.name A") })
		// The entry of mudler/MCPs.
		written(server, "-e SHELL_CMD=bash -e SHELL_WORKING_DIR=/workspace").session(t, func(c *servetest.Client) {
			servetest.Equal(t, execute(t, c, "pwd; id -u"), "/workspace\n0\n")
		})
	})
}

func TestTheProjectsOwnerCanStillInstallPackages(t *testing.T) {
	forEach(t, "shell", func(t *testing.T, server string) {
		const control = "Package: p\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: p\n"
		project := usersFolder(t, servetest.Files{"p/DEBIAN/control": control, "p/usr/share/p": "installed"})
		written(server, "-v "+project+":/workspace").session(t, func(c *servetest.Client) {
			script := "chmod -R 755 p; dpkg-deb -b p; apt-get install -y ./p.deb; cat /usr/share/p"
			servetest.Equal(t, strings.HasSuffix(execute(t, c, script), "installed"), true)
			execute(t, c, "useradd --system daemons-own") // as many packages do
		})
	})
}

func TestCodemoggerReadsTheProject(t *testing.T) {
	forEach(t, "codemogger", func(t *testing.T, server string) {
		project := usersFolder(t, servetest.Files{"a.py": "def greet_user():\n    pass\n"})
		for isKept, e := range map[bool]entry{true: printed(t, server, nil, "", project), false: written(server, "-v "+project+":/workspace")} {
			for run := range 2 {
				e.session(t, func(c *servetest.Client) {
					if run == 0 || !isKept {
						c.OK("codemogger_index", args{"directory": "."})
					}
					servetest.Contains(t, c.OK("codemogger_search", args{"query": "greet_user"}), "a.py")
				})
			}
		}
	})
}

func TestTheGatewayMountsWhatItsServersNeed(t *testing.T) {
	forEach(t, "gateway", func(t *testing.T, server string) {
		home := usersFolder(t, servetest.Files{"notes/a.txt": "old", "tools.yaml": `servers:
  filesystem: {env: {FILESYSTEM_ROOTS: ~/notes}}
  todo: {env: {TODO_ADMIN_MODE: "${ADMIN}"}}
  shell:
`})
		file := filepath.Join(home, "tools.yaml")
		e := printed(t, server, []string{"GATEWAY_CONFIG=" + file, "HOME=" + home, "ADMIN=true"}, "-v "+home+":"+home)
		e.session(t, func(c *servetest.Client) {
			c.OK("todo_add_discovered_todo", args{"title": "through the gateway"})
			c.OK("filesystem_write", args{"path": "b.txt", "content": "x"})
			c.OK("filesystem_edit", args{"path": "a.txt", "old": "old", "new": "new"})
			servetest.Contains(t, c.OK("shell_execute_command", args{"script": "ls -a . ..; node --version; npx --version"}), "a.txt", "v24.")
		})
		checkOwner(t, home, "notes", "b.txt")
		e.session(t, func(c *servetest.Client) {
			servetest.Contains(t, c.OK("todo_list_todos", nil), "through the gateway")
			c.OK("filesystem_undo", nil)
		})
		servetest.Equal(t, servetest.Read(t, home, "notes", "a.txt"), "old")
	})
}
