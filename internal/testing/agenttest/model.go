// Package agenttest runs real coding CLIs against a loopback stand-in for the
// model, and makes strict stubs of them.
package agenttest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// A Request is one turn, as the model sees it.
type Request struct {
	Model   string
	Tools   []string
	Texts   []string // of the user and the assistant, in order
	Results []string // of the tools called so far
}

// A Reply is text, a call of a tool, or with Status an error of the API.
type Reply struct {
	Text   string
	Tool   string
	Input  map[string]any
	Status int
}

// A Model speaks the streaming forms of Anthropic's messages, OpenAI's chat completions and responses, and Gemini's API.
type Model struct {
	URL      string
	mu       sync.Mutex
	requests []Request
}

// A dialect is one API's form of a request and of a reply.
type dialect struct {
	decode func(io.Reader) (Request, error)
	write  func(w io.Writer, id string, request Request, reply Reply)
}

// NewModel serves until the test ends. Each turn costs 10 tokens in and 5 out.
func NewModel(tb testing.TB, answer func(Request) Reply) *Model {
	m := new(Model)
	mux := http.NewServeMux()
	for path, api := range map[string]dialect{
		"/v1/messages":            {decodeChat, writeMessage},
		"/v1/chat/completions":    {decodeChat, writeChunks},
		"/v1/responses":           {decodeResponses, writeResponse},
		"/v1beta/models/{method}": {decodeGemini, writeGemini},
	} {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
			request, err := api.decode(r.Body)
			if err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			id := m.note(request)
			reply := answer(request)
			if reply.Status != 0 {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(reply.Status)
				fmt.Fprint(w, encode(object{"type": "error", "error": object{"type": "invalid_request_error", "message": reply.Text}}))
				return
			}
			w.Header().Set("Content-Type", "text/event-stream")
			api.write(w, id, request, reply)
		})
	}
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

func (m *Model) note(r Request) (id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, r)
	return fmt.Sprint("id_", len(m.requests))
}

// Last returns the latest request that offered tools, which one for a title does not.
func (m *Model) Last() Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range slices.Backward(m.requests) {
		if len(r.Tools) > 0 {
			return r
		}
	}
	return Request{}
}

type object = map[string]any

func encode(v any) string {
	data, _ := json.Marshal(v) // only maps, strings and numbers
	return string(data)
}
