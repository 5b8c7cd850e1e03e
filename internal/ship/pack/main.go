// Package pack is the command that makes a server's .mcpb bundles and its server.json, from what its describe command prints.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
)

type object = map[string]any

// A release is one version of one server.
type release struct {
	serve.Description
	version, namespace, url string
}

func main() {
	var r release
	builds := flag.String("builds", "", "a folder with one folder for each OS_ARCH, which holds the binary and what goes with it")
	out := flag.String("out", ".", "the folder to write to")
	flag.StringVar(&r.version, "version", "dev", "the version, as it stands in the files' names")
	flag.StringVar(&r.namespace, "namespace", "", "the namespace in the MCP registry")
	flag.StringVar(&r.url, "url", "", "where the bundles will be downloaded from")
	flag.Parse()
	if err := r.pack(*builds, *out); err != nil {
		fmt.Fprintln(os.Stderr, "pack:", err)
		os.Exit(1)
	}
}

func (r release) pack(builds, out string) error {
	if err := json.NewDecoder(os.Stdin).Decode(&r.Description); err != nil {
		return fmt.Errorf("reading the server's description: %w", err)
	}
	r.Settings = slices.DeleteFunc(r.Settings, func(s settings.Setting) bool {
		// A package runs on stdio, and its client keeps the log.
		return strings.HasPrefix(s.Name, "MCP_HTTP_") || strings.HasPrefix(s.Name, "MCP_LOG_")
	})
	targets, err := os.ReadDir(builds)
	if err != nil {
		return err
	}
	var packages []object
	for _, target := range targets {
		bundle, err := r.bundle(os.DirFS(filepath.Join(builds, target.Name())), target.Name())
		if err != nil {
			return err
		}
		name := r.fileName(target.Name() + ".mcpb")
		if err := os.WriteFile(filepath.Join(out, name), bundle, 0o644); err != nil {
			return err
		}
		packages = append(packages, r.registryPackage(name, bundle))
	}
	return os.WriteFile(filepath.Join(out, r.fileName("server.json")), encode(r.registryEntry(packages)), 0o644)
}

func (r release) fileName(end string) string { return "mcp-" + r.Name + "_" + r.version + "_" + end }

// semanticVersion is the form that both formats ask for. A build without a tag becomes a pre-release of 0.0.0.
func (r release) semanticVersion() string {
	if strings.Count(r.version, ".") < 2 {
		return "0.0.0-" + r.version
	}
	return strings.TrimPrefix(r.version, "v")
}

func encode(v object) []byte {
	data, _ := json.MarshalIndent(v, "", "  ") // only maps, lists and strings
	return append(data, '\n')
}
