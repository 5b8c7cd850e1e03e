package redact_test

import (
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestSecretsAreFoundByNameAndByLooks(t *testing.T) {
	for entry, want := range map[string]string{
		"JIRA_PROJECT_KEY=PLATFORM":                       "PLATFORM",
		"SORT_KEY=created_at":                             "created_at",
		"SSH_KEY=/home/a/.ssh/id_rsa":                     "/home/a/.ssh/id_rsa",
		"MAX_TOKENS=128000":                               "128000",
		"PWD=/home/someone":                               "/home/someone",
		"HA_URL=http://home.example:8123/a@b":             "http://home.example:8123/a@b",
		"OPENAI_API_KEY=ollama":                           "#",
		"MAPS_KEY=a81bc4f09d":                             "#",
		"DB_PASS=letmein":                                 "#",
		"Authorization=Bearer hunter22":                   "#",
		"DATABASE_URL=postgres://app:p%40ss:w0rd@db/app":  "postgres://app:#@db/app",
		"DSN=host=db password=hunter22 user=app":          "host=db password=# user=app",
		"CONNECTION=Server=db;Pwd=hunter22;Database=shop": "Server=db;Pwd=#;Database=shop",
		"HOOK=https://a.example/x?v=2&api_key=hunter22":   "https://a.example/x?v=2&api_key=#",
		"ANYTHING=ghp_" + strings.Repeat("a1", 18):        "#",
	} {
		_, value, _ := strings.Cut(entry, "=")
		hidden := redact.New(redact.InEnvironment([]string{entry})...).Text(value)
		servetest.Equal(t, strings.ReplaceAll(hidden, redact.Mark, "#"), want)
	}
}

func TestSecretsOnACommandLine(t *testing.T) {
	args := []string{
		"--api-key=first1", "--token", "second", "-e", "DB_PASSWORD=a third",
		"--header", "Authorization: Bearer fourth", "--project", "PLATFORM",
	}
	hidden := redact.New(redact.InArguments(args)...).Text(strings.Join(args, " "))
	servetest.Equal(t, strings.ReplaceAll(hidden, redact.Mark, "#"),
		"--api-key=# --token # -e DB_PASSWORD=# --header Authorization: Bearer # --project PLATFORM")
}
