package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/testing/pgtest"
	"github.com/mcps/mcps/internal/testing/servetest"
)

// released holds files and a pg_dump that release 07cb3d3 wrote, from the same calls.
const released = "testdata/07cb3d3"

func TestAReleasedFileOpensWhole(t *testing.T) {
	folder := t.TempDir()
	servetest.Must(t, os.CopyFS(folder, os.DirFS(released)))
	goesOnFromTheRelease(t, "MAILBOX_FILE_PATH="+filepath.Join(folder, "mailbox.json"))
}

func TestAReleasedDatabaseOpensWholeAndOutlastsADrop(t *testing.T) {
	url := pgtest.Start(t).URL(t)
	pgtest.Exec(t, url, servetest.Read(t, released, "dump.sql"))
	lead := goesOnFromTheRelease(t, "MAILBOX_DATABASE_URL="+url)

	pgtest.Exec(t, url, `DROP TABLE mailbox_messages, mailbox_routes, mailbox_agents`)
	lead.Fail("read_messages", nil, "have been dropped")
	send(lead, "lead", "afresh")
	servetest.Equal(t, contents(lead, nil), []string{"afresh"})
}

func goesOnFromTheRelease(t *testing.T, store string) *servetest.Client {
	servetest.Equal(t, contents(as(t, "", store, "MAILBOX_READ_ALL=true"), nil), []string{"Plan ready ✓", "Plan ready ✓", "On it"})
	servetest.Contains(t, as(t, "coder", store).OK("read_messages", nil), `"read":true,"recipients":["coder","all"]`)
	lead := as(t, "lead", store)
	servetest.Equal(t, send(lead, "*", "Next").Recipients, []string{"all", "coder", "tester"})
	return lead
}
