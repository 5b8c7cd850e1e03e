package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// episodeRules follows MiniWoB++'s core.js. It seeds the task, lifts its limit of a few seconds, and puts the reward in the title.
const episodeRules = `
{
  const start = core.startEpisodeReal
  core.startEpisodeReal = () => {
    Math.seedrandom(location.search)
    core.EPISODE_MAX_TIME = 600000
    start()
  }
  core.updateDisplay = () => { document.title = 'Reward ' + WOB_RAW_REWARD_GLOBAL }
}`

func miniwobSite(t *testing.T) string {
	t.Helper()
	pages := servetest.Installed(t, "miniwob", "packages/miniwob/html")
	core := servetest.Read(t, filepath.Join(pages, "core", "core.js"))
	return serveSite(t, nil, func(mux *http.ServeMux) {
		for _, folder := range []string{"/miniwob/", "/core/", "/common/"} {
			mux.Handle(folder, http.FileServer(http.Dir(pages)))
		}
		mux.HandleFunc("/core/core.js", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, core, episodeRules)
		})
	})
}

// TestMiniWoB solves tasks of MiniWoB++ (Liu et al., 2018; Farama Foundation) with the default tools.
// Each solver reads its instruction and its targets from the tools' answers. TEST_MINIWOB_SEED deals other problems.
func TestMiniWoB(t *testing.T) {
	t.Parallel()
	site := miniwobSite(t)
	for group, solvers := range map[string]map[string]solver{"forms": formTasks(), "widgets": widgetTasks(), "drawings": drawingTasks()} {
		t.Run(group, func(t *testing.T) {
			t.Parallel()
			shared := visit(t, site, "CUA_BROWSER_TIMEOUT=90s") // a browser for each task would take most of the time
			for task, solve := range solvers {
				t.Run(task, func(t *testing.T) {
					v := &visitor{Client: shared.Client, t: t, site: site}
					v.open("/miniwob/" + task + ".html?" + os.Getenv("TEST_MINIWOB_SEED"))
					v.do("click", args{"text": "START"})
					solve(v)
					v.shows("Title: Reward 1\n")
				})
			}
		})
	}
}

// A solver starts at the answer that shows its task, and ends at the one that shows the reward.
type solver func(v *visitor)

// asked returns the groups of a pattern that the task's instruction matches.
func (v *visitor) asked(pattern string) []string {
	v.t.Helper()
	matches := v.all(pattern)
	if len(matches) == 0 {
		v.t.Fatalf("no %s in:\n%s", pattern, v.page)
	}
	return matches[0]
}

func (v *visitor) submit() {
	v.t.Helper()
	v.click(`button "Submit"`)
}
