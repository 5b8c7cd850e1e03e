package main

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	defaultModel = "HuggingFaceTB/SmolLM3-3B"
	// quantisation is the one that llama.cpp runs fastest on a CPU.
	quantisation = "Q4_0"
	servedName   = "scored"
)

// cache is the folder of internal/testing/programs/install.
func cache(environ settings.Environ) string {
	return filepath.Join(cmp.Or(environ.Get("XDG_CACHE_HOME"), filepath.Join(environ.Home(), ".cache")), "mcps-test")
}

// install returns the folder that holds the programs of a set, which it installs if need be.
func install(ctx context.Context, set string, environ settings.Environ) (string, error) {
	return filepath.Join(cache(environ), set, "bin"), runAloud(ctx, "internal/testing/programs/install", set)
}

func runAloud(ctx context.Context, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdout = os.Stderr
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", cmd, err)
	}
	return nil
}

// modelFile returns the GGUF file of a model on Hugging Face, which it downloads and converts the first time.
func modelFile(ctx context.Context, model string, environ settings.Environ) (string, error) {
	if strings.HasSuffix(model, ".gguf") {
		return model, nil
	}
	file := filepath.Join(cache(environ), "gguf", path.Base(model)+"-"+quantisation+".gguf")
	if _, err := os.Stat(file); err == nil {
		return file, nil
	}
	programs, err := install(ctx, "llama", environ)
	if err != nil {
		return "", err
	}
	return file, runAloud(ctx, filepath.Join(programs, "python"), "internal/testing/programs/llama/pull.py", model, quantisation, file)
}

// serveModel runs conda-forge's Ollama on loopback until stop is called. Unlike its llama.cpp, that build has AVX2 kernels.
func serveModel(ctx context.Context, model string, environ settings.Environ) (url string, stop func(), err error) {
	file, err := modelFile(ctx, model, environ)
	if err != nil {
		return "", nil, err
	}
	programs, err := install(ctx, "bench-ollama", environ)
	if err != nil {
		return "", nil, err
	}
	port, err := freePort()
	if err != nil {
		return "", nil, err
	}
	home := filepath.Join(cache(environ), "ollama")
	environ = append(slices.Clone(environ), "HOME="+home, "OLLAMA_HOST=127.0.0.1:"+port, "OLLAMA_NO_CLOUD=1", "OLLAMA_KEEP_ALIVE=1h")
	ollama, url := filepath.Join(programs, "ollama"), "http://127.0.0.1:"+port+"/v1"
	stop, err = startServer(ctx, proc.Command{Args: []string{ollama, "serve"}, Env: environ}, url+"/models")
	if err != nil {
		return "", nil, err
	}
	if err := register(ctx, ollama, file, environ); err != nil {
		stop()
		return "", nil, err
	}
	return url, stop, nil
}

//go:embed template.txt
var template string

// register makes a file known to Ollama under servedName, with a template that shows the model its tools and its calls.
func register(ctx context.Context, ollama, file string, environ settings.Environ) error {
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	recipe := filepath.Join(environ.Home(), "Modelfile")
	const form = "FROM %s\nPARAMETER num_ctx %d\nPARAMETER stop <|im_end|>\nTEMPLATE \"\"\"%s\"\"\"\n"
	content := fmt.Sprintf(form, file, contextTokens, template)
	if err := os.WriteFile(recipe, []byte(content), 0o600); err != nil {
		return err
	}
	create := exec.CommandContext(ctx, ollama, "create", servedName, "--file", recipe)
	create.Env = environ
	if out, err := create.CombinedOutput(); err != nil {
		return fmt.Errorf("ollama create: %w\n%s", err, clip.Tail(string(out), 2000))
	}
	return nil
}

// startServer returns once the server answers at an address.
func startServer(ctx context.Context, command proc.Command, address string) (stop func(), err error) {
	log := proc.NewCapture(4000)
	command.Stdout = log
	command.MergeStderr = true
	command.Leftovers = proc.StopLeftovers
	server, err := new(proc.Runner).Start(ctx, command)
	if err != nil {
		return nil, err
	}
	for !healthy(ctx, address) {
		select {
		case <-server.Done():
			return nil, fmt.Errorf("%s ended with %s:\n%s", command.Args[0], server.Wait().Problem(), log.Text(4000).Text)
		case <-time.After(100 * time.Millisecond):
		}
	}
	return func() { server.Stop() }, nil
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}

func healthy(ctx context.Context, url string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
