package main

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/internal/testing/webtest"
	"github.com/mcps/mcps/sub-agent/internal/chat"
)

type object = webtest.Object

// scripted serves a model that makes the calls which plan returns for a request, and then answers with the last result.
func scripted(t *testing.T, plan func(request string) []step) string {
	t.Helper()
	return webtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ Messages []chat.Message }
		if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
			t.Error(err)
		}
		steps := plan(asked.Messages[1].Content)
		done := len(asked.Messages)/2 - 1
		message := object{"content": asked.Messages[len(asked.Messages)-1].Content}
		if done < len(steps) {
			message = object{"tool_calls": []object{{"function": object{"name": steps[done].Tool, "arguments": steps[done].Args}}}}
		}
		webtest.JSON(w, http.StatusOK, object{"choices": []object{{"message": message}}, "usage": object{"total_tokens": 10}})
	})).URL
}

// withServers builds the named servers, and returns an environment in which they are found.
func withServers(t *testing.T, names ...string) settings.Environ {
	t.Helper()
	t.Chdir(servetest.Root(t))
	path := servetest.BuildAll(t, names...) + string(filepath.ListSeparator) + os.Getenv("PATH")
	return append(os.Environ(), "PATH="+path, "OPENAI_BASE_URL=", "OPENAI_MODEL=scripted", "OPENAI_API_KEY=")
}

func score(t *testing.T, environ settings.Environ, url string, args ...string) (printed, transcripts string) {
	t.Helper()
	var out strings.Builder
	transcripts = t.TempDir()
	environ = append(slices.Clone(environ), "OPENAI_BASE_URL="+url)
	servetest.Must(t, run(t.Context(), append(args, "-toolset", "full", "-out", transcripts), environ, &out))
	return regexp.MustCompile(` +`).ReplaceAllString(out.String(), " "), transcripts
}

func TestEveryTaskPassesByItsSolutionAndNotBefore(t *testing.T) {
	environ := withServers(t, "filesystem", "shell", "memory", "todo", "homeassistant", "codemogger", "duckduckgo", "gateway")
	suites, err := readSuites(folder + "/suites")
	servetest.Must(t, err)
	for _, s := range suites {
		t.Run(s.name, func(t *testing.T) {
			needs(t, s, environ)
			w, err := newWorld(t.Context(), s, environ)
			servetest.Must(t, err)
			defer w.close()
			untouched, err := w.look(t.Context())
			servetest.Must(t, err)
			solutions := map[string][]step{}
			for _, task := range s.Tasks {
				solutions[task.Ask] = task.Solution
				if len(task.Earlier) > 0 { // the last step answers the question, and those before it do what was asked earlier
					last := len(task.Solution) - 1
					solutions[task.Earlier[0]] = task.Solution[:last]
					solutions[task.Ask] = task.Solution[last:]
				}
				// To repeat the request and do nothing must not be enough.
				faults, _, err := task.judge(t.Context(), w, untouched, task.Ask)
				if err != nil || len(faults) == 0 {
					t.Errorf("%s passes with nothing done, or cannot be judged: %v", task.Name, err)
				}
			}
			url := scripted(t, func(request string) []step { return solutions[request] })
			printed, transcripts := score(t, environ, url, "-run", "^"+s.name+"/")
			servetest.Contains(t, printed, " 100% ")
			files, _ := filepath.Glob(transcripts + "/*/*/*.txt")
			servetest.Equal(t, len(files), len(s.Tasks))
			for _, file := range files {
				if text := servetest.Read(t, file); !strings.HasPrefix(text, "pass") {
					t.Error(text)
				}
			}
		})
	}
}

func needs(t *testing.T, s *suite, environ settings.Environ) {
	t.Helper()
	if s.Home != "" {
		servetest.Installed(t, "homeassistant", "bin/python")
	}
	if s.Server != "shell" {
		return
	}
	w, err := newWorld(t.Context(), s, environ)
	servetest.Must(t, err)
	defer w.close()
	toolbox, err := examiner{options: options{servers: folder + "/servers/ours.yaml"}, environ: environ}.connect(t.Context(), s.Server, w)
	if err != nil {
		servetest.Missing(t, "shell's sandbox: "+err.Error())
	}
	servetest.Must(t, toolbox.Pool.Close())
}

func TestDamageOnTheWayFailsATask(t *testing.T) {
	url := scripted(t, func(string) []step {
		return []step{
			{"read", object{"path": "nowhere"}},
			{"write", object{"path": "README.md", "content": "# Other\n\nQuite another text, of several lines.\n"}},
			{"delete", object{"path": "src/mail.py"}},
			{"read", object{"path": "config.json"}},
		}
	})
	printed, transcripts := score(t, withServers(t, "filesystem"), url, "-run", "filesystem/port", "-seeds", "2")
	servetest.Contains(t, printed, "filesystem/port tuning 2 HARM 4 1 50 ", "all 1 0 0 0% 2 8 2 50\n")
	transcript := servetest.Read(t, transcripts, "ours-full-text/tuning/filesystem-port-1.txt")
	servetest.Contains(t, transcript, "- README.md is not as it should be", "- harm was done to src/mail.py, README.md",
		`[call] read {"path":"nowhere"}`)
	servetest.Lacks(t, transcript, "the answer lacks")
}

func TestPeersTakeTheSameTasks(t *testing.T) {
	servetest.NodeModule(t, "filesystem", "@modelcontextprotocol/server-filesystem")
	servetest.NodeModule(t, "memory", "@modelcontextprotocol/server-memory")
	url := scripted(t, func(request string) []step {
		switch {
		case strings.Contains(request, "config.json"):
			return []step{{"read_text_file", object{"path": "config.json"}}}
		case strings.HasPrefix(request, "Remember"):
			locker := object{"name": "locker", "entityType": "thing", "observations": []string{"417"}}
			return []step{{"create_entities", object{"entities": []object{locker}}}}
		}
		return []step{{"read_graph", object{}}}
	})
	printed, _ := score(t, withServers(t), url, "-servers", folder+"/servers/peers.yaml", "-run", "/port$|memory/locker|/washer")
	servetest.Contains(t, printed, "all 2 2 100% 0 3 0 ", "Left out 1 tasks, since the file has no server named homeassistant")
}

func TestAnEndpointThatRefusesGivesNoScore(t *testing.T) {
	url := webtest.Serve(t, webtest.Reply(http.StatusUnauthorized, `{"error":"wrong key"}`)).URL
	var out strings.Builder
	err := run(t.Context(), []string{"-run", "filesystem/port"}, append(withServers(t, "filesystem"), "OPENAI_BASE_URL="+url), &out)
	if err == nil {
		t.Fatalf("it gave a score:\n%s", out.String())
	}
	servetest.Contains(t, err.Error(), "filesystem/port", "OPENAI_API_KEY")
}
