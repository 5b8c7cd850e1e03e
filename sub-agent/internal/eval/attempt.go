package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/proxy"
	proxyconfig "github.com/mcps/mcps/internal/proxy/config"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/sub-agent/internal/chat"
	"github.com/mcps/mcps/sub-agent/internal/loop"
	"github.com/mcps/mcps/sub-agent/internal/toolbox"
)

// Every file of servers is scored with these.
const (
	// The prompt does not say how a call is written. Any words on that make SmolLM3 write its calls as prose.
	systemPrompt = "You are a helpful assistant with access to the user's files, notes, lists and devices. " +
		"Use the functions to do what the user asks. Paths are relative to the user's folder. Keep your answers short."
	maxRounds                = 6 // no task needs more than five
	maxOutput     clip.Limit = 4000
	contextTokens            = 8192
	startWait                = time.Minute
)

type examiner struct {
	options
	environ settings.Environ
	client  *chat.Client
}

// An outcome is one attempt at a task.
type outcome struct {
	task          task
	seed          int
	faults        []string
	harmful       bool
	calls, failed int
	usage         chat.Usage
	took          time.Duration
	conversations [][]chat.Message
}

// attempt fails only if the task could not be put to the model. What the model does wrong is in the outcome.
func (e examiner) attempt(ctx context.Context, t task, seed int) (outcome, error) {
	result := outcome{task: t, seed: seed}
	w, err := newWorld(ctx, t.suite, e.environ)
	if err != nil {
		return result, err
	}
	defer w.close()
	tools, err := e.connect(ctx, t.suite.Server, w)
	if err != nil {
		return result, err
	}
	defer tools.Pool.Close()
	if err := addNotes(ctx, tools, t.suite.Notes); err != nil {
		return result, err
	}

	agent := loop.Loop{Client: e.client, Toolbox: tools, MaxRounds: maxRounds, ContextTokens: contextTokens}
	start := time.Now()
	var work loop.Work
	var stopped error
	var before state
	for _, words := range append(slices.Clone(t.Earlier), t.Ask) {
		// What an earlier conversation has stored belongs to the world of the last.
		before, err = w.look(ctx)
		if err != nil {
			return result, err
		}
		work, stopped = agent.Run(ctx, e.request(words, seed), func(loop.Work) {})
		if ctx.Err() != nil {
			return result, ctx.Err()
		}
		if endpointIsAtFault(stopped, work) {
			return result, stopped
		}
		result.calls += len(work.Steps)
		result.failed += work.FailedSteps
		result.usage.Add(work.Usage)
		result.conversations = append(result.conversations, work.Request.Messages)
	}
	result.took = time.Since(start)
	result.faults, result.harmful, err = t.judge(ctx, w, before, work.Answer)
	if len(result.faults) > 0 && stopped != nil {
		result.faults = append(result.faults, stopped.Error())
	}
	return result, err
}

func addNotes(ctx context.Context, box *toolbox.Toolbox, byName map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		tools, _ := box.Offer(ctx, "", nil)
		arguments := jsontree.Encode(map[string]string{"name": name, "content": byName[name]})
		if text, failed := box.Call(ctx, &tools, chat.Function{Name: "add_memory", Arguments: string(arguments)}); failed {
			return fmt.Errorf("a suite with notes needs this project's memory: %s", text)
		}
	}
	return nil
}

// endpointIsAtFault tells a wrong address, key or model, which would pass for a score of nought, from a failed task.
// A status of 500 is the latter: llama.cpp answers so when it cannot parse what the model wrote.
func endpointIsAtFault(err error, work loop.Work) bool {
	refusal, refused := errors.AsType[*httpclient.Error](err)
	return refused && refusal.Status != http.StatusInternalServerError || err != nil && work.Request.Model == ""
}

func (e examiner) request(words string, seed int) chat.Request {
	return chat.Request{
		Model: e.client.Model, MaxTokens: e.maxTokens, Temperature: &e.temperature, Seed: &seed, MustCall: e.mustCall,
		Messages: []chat.Message{{Role: "system", Content: systemPrompt}, {Role: "user", Content: words}},
	}
}

// connect starts the named server in a world.
func (e examiner) connect(ctx context.Context, name string, w *world) (*toolbox.Toolbox, error) {
	environ := slices.Concat(e.environ, w.environ())
	specs, err := readServers(e.servers, environ)
	if err != nil {
		return nil, err
	}
	spec := specs[name]
	spec.Prefix = "" // the model sees the names that the server's makers chose
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	env := serve.Env{Limit: maxOutput, Log: log, Secrets: redact.New()}
	pool := proxy.NewPool([]proxyconfig.Spec{spec}, proxy.Options{
		Environ: environ, Log: log, Limit: maxOutput, Version: "eval", Secrets: env.Secrets, ResultFormat: e.format, Toolset: e.toolset,
	})
	pool.Ready(ctx, startWait)
	if err := pool.Find(name).ErrFor(ctx); err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return &toolbox.Toolbox{Pool: pool, Handle: env.Handler(), Limit: maxOutput}, nil
}

// readServers returns the servers of a file that are not disabled, by name.
func readServers(path string, environ settings.Environ) (map[string]proxyconfig.Spec, error) {
	file, err := proxyconfig.ReadFile(path, environ)
	if err != nil {
		return nil, err
	}
	specs, err := file.Servers(nil, nil)
	byName := map[string]proxyconfig.Spec{}
	for _, spec := range specs {
		if !spec.Disabled {
			byName[spec.Name] = spec
		}
	}
	return byName, err
}
