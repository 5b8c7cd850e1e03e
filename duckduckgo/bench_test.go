package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
)

// BenchmarkFetch sets a call to fetch beside a bare download of the same page.
func BenchmarkFetch(b *testing.B) {
	const section = `<h2>Diet</h2><p>Ducks eat <a href="/seeds">seeds</a>, snails and <em>pondweed</em>, which they find by dabbling
		in shallow water, and most kinds also graze on land in the early morning.</p><ul><li>Teal<li>Wigeon</ul>`
	for _, kib := range []int{100, 1000} {
		site := webtest.Serve(b, page("text/html", "<article>"+strings.Repeat(section, kib<<10/len(section))))
		b.Run(fmt.Sprintf("%dKiB/fetch", kib), func(b *testing.B) {
			c := servetest.Start(b, server(), append(env(site.URL), allowPrivate)...)
			for b.Loop() {
				c.OK("fetch", object{"url": site.URL})
			}
		})
		b.Run(fmt.Sprintf("%dKiB/download", kib), func(b *testing.B) {
			for b.Loop() {
				resp, err := http.Get(site.URL)
				servetest.Must(b, err)
				_, err = io.Copy(io.Discard, resp.Body)
				servetest.Must(b, err)
				resp.Body.Close()
			}
		})
	}
}

// trafilatura prints the seconds that the library takes over the pages that it is given, without reading them from disk.
const trafilatura = `
import gzip, sys, time, trafilatura
total: float = 0
for path in sys.argv[1:]:
    page: str = gzip.open(path).read().decode(errors="replace")
    start: float = time.perf_counter()
    trafilatura.extract(page, output_format="markdown", include_links=True)
    total += time.perf_counter() - start
print(total)
`

// BenchmarkWCXB scores and times fetch on the WCXB pages in the folder WCXB_DIR, which holds html/ID.html.gz and
// ground-truth/ID.json. Its peer is trafilatura.
func BenchmarkWCXB(b *testing.B) {
	folder := os.Getenv("WCXB_DIR")
	pages, _ := filepath.Glob(filepath.Join(folder, "html", "*.html.gz"))
	if folder == "" || len(pages) == 0 {
		b.Skip("set WCXB_DIR to a split of github.com/Murrough-Foley/web-content-extraction-benchmark")
	}
	b.Run("fetch", func(b *testing.B) {
		site := webtest.Serve(b, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.Header().Set("Content-Encoding", "gzip")
			http.ServeFile(w, r, filepath.Join(folder, "html", r.URL.Path+".html.gz"))
		}))
		c := servetest.Start(b, server(), allowPrivate, "MCP_MAX_OUTPUT=10000000")
		scores := map[string][]float64{}
		var spent time.Duration
		for _, path := range pages {
			id := strings.TrimSuffix(filepath.Base(path), ".html.gz")
			start := time.Now()
			reply := c.Call(b.Context(), "fetch", object{"url": site.URL + "/" + id, "limit": 9_000_000})
			spent += time.Since(start)
			var got fetchResult
			_ = json.Unmarshal([]byte(reply.Text), &got) // a failure scores 0
			if kind, want := groundTruth(b, filepath.Join(folder, "ground-truth", id+".json")); want != "" {
				score := wordF1(got.Content, want)
				scores[kind] = append(scores[kind], score)
				scores["all"] = append(scores["all"], score)
			}
		}
		b.ReportMetric(spent.Seconds()*1000/float64(len(pages)), "ms/page")
		for kind, figures := range scores {
			sum := 0.0
			for _, figure := range figures {
				sum += figure
			}
			b.ReportMetric(sum/float64(len(figures)), "F1-"+kind)
		}
	})
	b.Run("trafilatura", func(b *testing.B) {
		python := servetest.Installed(b, "bench-extract", "bin/python")
		out, err := exec.CommandContext(b.Context(), python, append([]string{"-c", trafilatura}, pages...)...).Output()
		servetest.Must(b, err)
		seconds, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
		servetest.Must(b, err)
		b.ReportMetric(seconds*1000/float64(len(pages)), "ms/page")
	})
}

func groundTruth(b *testing.B, path string) (kind, content string) {
	var record struct {
		Truth struct {
			Content string `json:"main_content"`
		} `json:"ground_truth"`
		Internal struct {
			Kind any `json:"page_type"` // a name, or an object that has one as primary
		} `json:"_internal"`
	}
	data, err := os.ReadFile(path)
	servetest.Must(b, err)
	servetest.Must(b, json.Unmarshal(data, &record))
	if kinds, ok := record.Internal.Kind.(map[string]any); ok {
		record.Internal.Kind = kinds["primary"]
	}
	return fmt.Sprint(record.Internal.Kind), record.Truth.Content
}

// wordF1 compares two texts as bags of words, without the images, addresses, list numbers and marks of the Markdown.
func wordF1(markdown, want string) float64 {
	const address = `\]\((?:[^()\s]|\([^()\s]*\))*\)`
	markup := regexp.MustCompile(`(?m)!\[[^\]]*` + address + `|` + address + "|^\\s*(?:```\\S*$|\\d+\\. )|[\\\\*`\\[]")
	word := regexp.MustCompile(`[\pL\pN_]+`)
	got := word.FindAllString(strings.ToLower(markup.ReplaceAllString(markdown, "")), -1)
	wanted := word.FindAllString(strings.ToLower(want), -1)
	left := map[string]int{}
	for _, w := range wanted {
		left[w]++
	}
	common := 0
	for _, w := range got {
		if left[w] > 0 {
			left[w]--
			common++
		}
	}
	return 2 * float64(common) / float64(max(len(got)+len(wanted), 1))
}
