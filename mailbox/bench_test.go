package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/mcps/mcps/internal/testing/pgtest"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/storetest"
	"github.com/mcps/mcps/mailbox/internal/mail"
)

const text = "The build is green; please review the change to the parser and tell me what is left."

// stored writes a file of n messages among 8 agents, half of them read.
func stored(b *testing.B, n int) (path string, content []byte) {
	all := make([]mail.Message, n)
	for i := range all {
		all[i] = mail.Message{ID: fmt.Sprint(1700000000000000000 + i), Sender: fmt.Sprint("a", i/8%8), Recipient: fmt.Sprint("a", i%8),
			Content: text, Timestamp: "2025-01-02T03:04:05.123456789Z", Read: i < n/2}
	}
	content, _ = json.MarshalIndent(args{"messages": all}, "", "  ")
	path = filepath.Join(b.TempDir(), "mailbox.json")
	servetest.Must(b, os.WriteFile(path, content, 0o600))
	return path, content
}

// BenchmarkSend has 8 processes send into 10,000 messages, beside a bare synced rewrite of that file.
func BenchmarkSend(b *testing.B) {
	path, content := stored(b, 10_000)
	program, senders := servetest.Build(b, "mailbox"), make([]*servetest.Client, 8)
	for i := range senders {
		senders[i] = storetest.Spawn(b, program, "MAILBOX_FILE_PATH="+path, fmt.Sprint("MAILBOX_AGENT_NAME=a", i))
	}
	const each = 50
	for b.Loop() {
		bare := storetest.Time(100, func(int) {
			file, err := os.Create(path + ".new")
			servetest.Must(b, err)
			_, err = file.Write(content)
			servetest.Must(b, err)
			servetest.Must(b, file.Sync())
			servetest.Must(b, file.Close())
			servetest.Must(b, os.Rename(file.Name(), path+".bare"))
		})
		ours := storetest.Time(1, func(int) {
			var all sync.WaitGroup
			for _, c := range senders {
				all.Go(func() { storetest.Time(each, func(int) { send(c, "a0", text) }) })
			}
			all.Wait()
		}) / float64(each*len(senders))
		b.ReportMetric(ours, "ms/send")
		b.ReportMetric(bare, "ms/rewrite")
		b.ReportMetric(ours/bare, "rewrites/send")
	}
}

// BenchmarkPostgres shows the cost of each call at two sizes.
func BenchmarkPostgres(b *testing.B) {
	cluster, program := pgtest.Start(b), servetest.Build(b, "mailbox")
	for _, rows := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			env := []string{"MAILBOX_DATABASE_URL=" + cluster.URL(b), "MAILBOX_AGENT_NAME=a0"}
			path, _ := stored(b, rows)
			if out, status := servetest.Run(b, server(), env, "import", path); status != 0 {
				b.Fatal(out)
			}
			c := storetest.Spawn(b, program, env...)
			measure := func(name string, a args) {
				b.ReportMetric(storetest.Time(200, func(int) { c.OK(name, a) }), "ms/"+name)
			}
			for b.Loop() {
				measure("send_message", args{"recipient": "a0", "content": text})
				measure("read_messages", args{"unread_only": true, "mark_read": true, "limit": 2})
				measure("list_agents", nil)
			}
		})
	}
}
