package main

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// BenchmarkRecall reports evidence recall at 10, on which the ranking's constants are tuned. BENCH_LOCOMO
// names a zip of conversations from snap-research/locomo, one JSON file each.
func BenchmarkRecall(b *testing.B) {
	archive, err := zip.OpenReader(os.Getenv("BENCH_LOCOMO"))
	if err != nil {
		b.Skip("BENCH_LOCOMO names no zip file")
	}
	defer archive.Close()
	names, err := fs.Glob(archive, "*.json")
	servetest.Must(b, err)
	for way, env := range map[string][]string{"words": nil, "model": servetest.WithModel(b)} {
		b.Run(way, func(b *testing.B) {
			var sum, questions float64
			for _, name := range names {
				content, err := fs.ReadFile(archive, name)
				servetest.Must(b, err)
				for _, recall := range recalls(b, string(content), env) {
					sum += recall
					questions++
				}
			}
			b.ReportMetric(sum/questions, "recall")
		})
	}
}

// recalls stores each turn of a conversation, and returns the share of its evidence that each question finds.
func recalls(b *testing.B, conversation string, env []string) (shares []float64) {
	c := servetest.Start(b, server(), append(env, at(newFolder(b)))...)
	parts := servetest.Decode[map[string]json.RawMessage](b, conversation)
	noteOf := map[string]string{}
	for _, part := range slices.Sorted(maps.Keys(parts)) {
		var turns []struct {
			Speaker, Text string
			Clean         string `json:"clean_text"`
			ID            string `json:"dia_id"`
		}
		_ = json.Unmarshal(parts[part], &turns) // not every part is a session
		for _, turn := range turns {
			if turn.ID != "" {
				noteOf[turn.ID] = add(c, turn.Speaker, cmp.Or(turn.Clean, turn.Text))
			}
		}
	}
	const adversarial = 5
	for _, q := range servetest.Decode[[]struct {
		Question string
		Evidence []string
		Category int
	}](b, string(parts["qa"])) {
		evidence := map[string]bool{}
		for _, turn := range q.Evidence {
			evidence[noteOf[turn]] = true
		}
		delete(evidence, "")
		if len(evidence) == 0 || q.Category == adversarial {
			continue
		}
		hits := servetest.Get[searchResult](c, "search_memory", args{"query": q.Question}).Results
		hits = slices.DeleteFunc(hits, func(h hit) bool { return !evidence[h.ID] })
		shares = append(shares, float64(len(hits))/float64(len(evidence)))
	}
	return shares
}
