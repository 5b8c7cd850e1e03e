//go:build images

package imagetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

type args = servetest.Args

// owner is the user whose folders are mounted. No image knows that id.
const owner = 4321

// locked are the flags of a careful user.
const locked = "--user 4321:4321 --read-only --cap-drop ALL --security-opt no-new-privileges"

func servers() []string { return strings.Fields(os.Getenv("TEST_IMAGES")) }

// forEach runs a test for those of the named servers whose images were built.
func forEach(t *testing.T, names string, test func(t *testing.T, server string)) {
	t.Parallel()
	for server := range strings.FieldsSeq(names) {
		if slices.Contains(servers(), server) {
			t.Run(server, func(t *testing.T) { test(t, server) })
		}
	}
}

func image(server string) string { return "mcps/" + server + ":latest" }

func output(t *testing.T, env []string, program string, words ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, words...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s\n%s", program, words, err, out, &stderr)
	}
	return string(out)
}

func docker(t *testing.T, words ...string) string {
	t.Helper()
	return output(t, nil, "docker", words...)
}

// An entry is what a client's file says of a server.
type entry struct {
	Args []string
	Env  map[string]string
}

// written returns an entry that a user wrote, with the given flags of docker run.
func written(server, flags string) entry {
	return entry{Args: []string{"run", "-i", "--rm", "--pull=never", image(server)}}.with(flags)
}

func (e entry) with(flags string) entry {
	e.Args = slices.Insert(slices.Clone(e.Args), len(e.Args)-1, strings.Fields(flags)...)
	return e
}

// session starts a container, as a client does for each conversation, and ends it afterwards.
func (e entry) session(t *testing.T, work func(*servetest.Client)) {
	t.Helper()
	cmd := exec.Command("docker", e.Args...)
	cmd.Env = os.Environ()
	for name, value := range e.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	c := servetest.Spawn(t, cmd)
	defer c.Stop()
	work(c)
}

// printed returns the entry that a server prints under the given settings, which must be the same inside its image as outside.
// reveal are the flags that show the image a file that it has to read for that.
func printed(t *testing.T, server string, settings []string, reveal string, folders ...string) entry {
	t.Helper()
	bin := t.TempDir()
	id := strings.TrimSpace(docker(t, "create", image(server)))
	docker(t, "cp", id+":/usr/local/bin/.", bin)
	docker(t, "rm", "-v", id)
	command := append([]string{"config", "cursor", "--docker"}, folders...)
	outside := output(t, nil, "env", slices.Concat([]string{"-i"}, settings, []string{filepath.Join(bin, "mcp-"+server)}, command)...)
	inside := written(server, reveal)
	for _, setting := range settings {
		inside.Args = slices.Insert(inside.Args, 1, "-e", setting)
	}
	servetest.Equal(t, docker(t, append(inside.Args, command...)...), outside)
	servetest.Lacks(t, outside, "/path/to")
	return servetest.Decode[struct{ MCPServers map[string]entry }](t, outside).MCPServers[server]
}

// usersFolder returns a folder that belongs to owner, with all that is in it.
func usersFolder(t *testing.T, files servetest.Files) string {
	folder := servetest.Folder(t, files)
	output(t, nil, "chown", "-R", "4321:4321", folder)
	return folder
}

func checkOwner(t *testing.T, path ...string) {
	t.Helper()
	info, err := os.Stat(filepath.Join(path...))
	servetest.Must(t, err)
	stat := info.Sys().(*syscall.Stat_t)
	servetest.Equal(t, []uint32{stat.Uid, stat.Gid}, []uint32{owner, owner})
}

func TestLabelsAndVersions(t *testing.T) {
	if len(servers()) == 0 {
		t.Fatal("TEST_IMAGES names no server; run .ci/images")
	}
	forEach(t, os.Getenv("TEST_IMAGES"), func(t *testing.T, server string) {
		labels := servetest.Decode[map[string]string](t, docker(t, "inspect", "-f", "{{json .Config.Labels}}", image(server)))
		servetest.Equal(t, labels["io.modelcontextprotocol.server.name"], "local.mcps/"+server)
		version := docker(t, append(written(server, "").Args, "--version")...)
		servetest.Equal(t, version, server+" "+labels["org.opencontainers.image.version"]+"\n")
	})
}
