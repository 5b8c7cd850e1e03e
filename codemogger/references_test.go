package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAQualifiedNameNarrowsReferences(t *testing.T) {
	projects := map[string]servetest.Files{}
	for _, file := range txtar.Parse([]byte(servetest.Read(t, "testdata", "owners.txtar"))).Files {
		name, path, _ := strings.Cut(file.Name, " ")
		if projects[name] == nil {
			projects[name] = servetest.Files{}
		}
		projects[name][path] = string(file.Data)
	}
	for name, files := range projects {
		t.Run(name, func(t *testing.T) {
			c, _ := indexed(t, files)
			text := c.OK("codemogger_references", args{"name": name})
			sure, unsure, _ := strings.Cut(text, "Unsure")
			var code string
			for _, content := range files {
				code += content
			}
			got := []int{strings.Count(sure, "YES"), strings.Count(unsure, "MAYBE"), strings.Count(text, "| ")}
			yes, maybe := strings.Count(code, "YES"), strings.Count(code, "MAYBE")
			if want := []int{yes, maybe, yes + maybe}; !slices.Equal(got, want) {
				t.Errorf("sure, unsure and all are %v, not %v:\n%s", got, want, text)
			}
			servetest.Equal(t, strings.Contains(text, "left out because"), strings.Contains(code, "NO"))
		})
	}
}

func TestFewUnsureReferencesAreListedUnasked(t *testing.T) {
	c, _ := indexed(t, servetest.Files{
		"a.py": "class Job:\n    def run(self): pass\ndef f(thing):\n" + strings.Repeat("    thing.run()\n", 40) +
			"def g(job: Job):\n    job.run()\n",
	})
	text := c.OK("codemogger_references", args{"name": "Job.run"})
	servetest.Contains(t, text, ": 1, and 40 that may", "40 on thing", "other 28, call again with offset=13")
	servetest.Equal(t, strings.Count(c.OK("codemogger_references", args{"name": "Job.run", "offset": 13}), "| thing.run()"), 28)
}
