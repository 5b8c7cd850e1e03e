//go:build images

package imagetest

import (
	"crypto/rand"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// A store says how to save a text in a server, and how to find it again.
type store struct {
	setting, file string
	other         string // a setting without which nothing can be saved
	save, find    string
	saved         func(text string) args
}

func stores() map[string]store {
	return map[string]store{
		"todo": {"TODO_FILE_PATH", "todos.json", "TODO_ADMIN_MODE=true", "add_todo", "list_todos",
			func(text string) args { return args{"id": text, "title": text} }},
		"mailbox": {"MAILBOX_FILE_PATH", "mailbox.json", "MAILBOX_AGENT_NAME=agent1", "send_message", "read_messages",
			func(text string) args { return args{"recipient": "agent1", "content": text} }},
		"memory": {"MEMORY_INDEX_PATH", "memory.bleve", "MEMORY_AGENT_NAME=agent1", "add_memory", "list_memory",
			func(text string) args { return args{"name": text, "content": text} }},
	}
}

// checkKept saves in a container of one entry, and looks in one of another.
func (s store) checkKept(t *testing.T, first, second entry) {
	t.Helper()
	text := rand.Text()
	first.session(t, func(c *servetest.Client) { c.OK(s.save, s.saved(text)) })
	second.session(t, func(c *servetest.Client) { servetest.Contains(t, c.OK(s.find, nil), text) })
}

func TestStoresOutlastTheirContainers(t *testing.T) {
	forEach(t, "todo mailbox memory", func(t *testing.T, server string) {
		s := stores()[server]
		onVolume := printed(t, server, []string{s.other}, "")
		s.checkKept(t, onVolume, onVolume)

		folder := usersFolder(t, nil)
		if server == "memory" {
			output(t, nil, "install", "-d", "-o", "4321", "-g", "4321", filepath.Join(folder, s.file))
		}
		inFolder := printed(t, server, []string{s.other, s.setting + "=" + filepath.Join(folder, s.file)}, "")
		s.checkKept(t, inFolder, inFolder.with(locked))
		s.checkKept(t, inFolder.with(locked), inFolder)

		// The entry of mudler/MCPs, on a store that was written as root.
		folder = usersFolder(t, nil)
		theirs := written(server, "-v "+folder+":/data -e "+s.setting+"=/data/"+s.file+" -e "+s.other)
		s.checkKept(t, theirs.with("-e MCP_RUN_AS=root"), theirs)
		s.checkKept(t, theirs, theirs)
	})
}

func TestAStoreThatWouldBeLostIsRefused(t *testing.T) {
	forEach(t, "todo mailbox memory", func(t *testing.T, server string) {
		s := stores()[server]
		bare := written(server, "-e "+s.other)
		// mudler/MCPs shows this one, whose store is beside its mount.
		misplaced := bare.with("-v " + usersFolder(t, nil) + ":/data -e " + s.setting + "=/custom/path/" + s.file)
		for _, flags := range []string{"", "-v /data", "--tmpfs /data"} {
			bare.with(flags).session(t, func(c *servetest.Client) { c.Fail(s.save, s.saved("a"), "-v mcps-data:/data ") })
		}
		misplaced.session(t, func(c *servetest.Client) { c.Fail(s.save, s.saved("a"), "-v mcps-data:/custom/path ") })
		mended := misplaced.with("-v mcps-data:/custom/path")
		s.checkKept(t, mended, mended)

		report, err := exec.CommandContext(t.Context(), "docker", append(bare.Args, "doctor")...).Output()
		servetest.Equal(t, err != nil, true)
		servetest.Contains(t, string(report), "FAIL  container")
		bare.with("-e MCP_TEMPORARY=true").session(t, func(c *servetest.Client) { c.OK(s.save, s.saved("a")) })
	})
}

func searchByMeaning(t *testing.T, c *servetest.Client) {
	c.OK("add_memory", args{"name": "Rex", "content": "Our puppy is called Rex"})
	c.OK("add_memory", args{"name": "Invoice", "content": "The invoice for March is unpaid"})
	servetest.Eventually(t, "the note is found by its meaning", func() bool {
		return len(servetest.Get[struct{ Results []any }](c, "search_memory", args{"query": "dog"}).Results) > 0
	})
	servetest.Contains(t, c.OK("search_memory", args{"query": "dog", "limit": 1}), "Rex")
}

func TestTheImageCarriesItsModels(t *testing.T) {
	forEach(t, "memory", func(t *testing.T, server string) {
		e := written(server, "-e MCP_TEMPORARY=true --network none")
		e.session(t, func(c *servetest.Client) { searchByMeaning(t, c) })
		servetest.Contains(t, docker(t, append(e.Args, "doctor")...), "all-MiniLM-L6-v2", "ms-marco-MiniLM-L6-v2")
	})
}
