package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/proc"
)

const (
	defaultModel = "HuggingFaceTB/SmolLM3-3B"
	// quantisation is the one that llama.cpp runs fastest on a CPU.
	quantisation = "Q4_0"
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

// llamaServer prefers the user's own, which is likely to be built for the machine.
func llamaServer(ctx context.Context, environ settings.Environ) (string, error) {
	if own, err := proc.LookPath("llama-server", "", environ); err == nil {
		return own, nil
	}
	fmt.Fprintln(os.Stderr, "There is no llama-server on PATH. conda-forge's is used, which on x86 lacks AVX and is very slow.")
	programs, err := install(ctx, "llama", environ)
	return filepath.Join(programs, "llama-server"), err
}

// serveModel runs llama-server on loopback until stop is called.
func serveModel(ctx context.Context, model string, environ settings.Environ) (url string, stop func(), err error) {
	file, err := modelFile(ctx, model, environ)
	if err != nil {
		return "", nil, err
	}
	program, err := llamaServer(ctx, environ)
	if err != nil {
		return "", nil, err
	}
	port, err := freePort()
	if err != nil {
		return "", nil, err
	}
	log := proc.NewCapture(4000)
	server, err := new(proc.Runner).Start(ctx, proc.Command{
		Args: []string{
			program, "--model", file, "--host", "127.0.0.1", "--port", port, "--ctx-size", strconv.Itoa(contextTokens),
			"--parallel", "1", "--jinja", "--reasoning", "off",
		},
		Env: environ, Stdout: log, MergeStderr: true, Leftovers: proc.StopLeftovers,
	})
	if err != nil {
		return "", nil, err
	}
	url = "http://127.0.0.1:" + port + "/v1"
	for !healthy(ctx, url) {
		select {
		case <-server.Done():
			return "", nil, fmt.Errorf("llama-server ended with %s:\n%s", server.Wait().Problem(), log.Text(4000).Text)
		case <-time.After(100 * time.Millisecond):
		}
	}
	return url, func() { server.Stop() }, nil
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
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url+"/health", nil)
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
