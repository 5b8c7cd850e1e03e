// Localrecall is an MCP server for the document collections of LocalRecall or LocalAI.
package main

import (
	"time"

	"github.com/mcps/mcps/internal/httpclient"
	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/protect"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/localrecall/internal/recall"
)

type config struct {
	URL           settings.URL    `env:"LOCALRECALL_URL" default:"http://localhost:8080" help:"The address of LocalRecall or LocalAI, with its path if it has one."`
	Key           settings.Secret `env:"LOCALRECALL_API_KEY" help:"A key, if the service wants one."`
	Collection    string          `env:"LOCALRECALL_COLLECTION" help:"Confine every tool to this collection. The tools then need no collection's name."`
	Tools         []string        `env:"LOCALRECALL_ENABLED_TOOLS" is:"limit" help:"Offer only these tools, comma-separated."`
	UploadRoots   []settings.Path `env:"LOCALRECALL_UPLOAD_ROOTS" is:"limit" help:"The only folders that file_path may read, comma-separated. Unset, it reads any file."`
	CAFile        settings.Path   `env:"LOCALRECALL_CA_FILE" help:"A PEM file with a private CA to trust."`
	Timeout       time.Duration   `env:"LOCALRECALL_TIMEOUT" default:"30" min:"0.1" help:"Seconds to wait for each request but an upload."`
	UploadTimeout time.Duration   `env:"LOCALRECALL_UPLOAD_TIMEOUT" default:"600" min:"0.1" help:"Seconds to wait for a file to be sent and indexed."`
}

type knowledge struct {
	recall        *recall.Client
	pinned        string // LOCALRECALL_COLLECTION
	roots         *roots.Roots
	protected     *protect.List
	uploadTimeout time.Duration
	room          int
}

func main() { serve.Main(server()) }

func server() serve.Server[config] {
	return serve.Server[config]{
		Name:    "localrecall",
		Summary: "Searches and manages the document collections of LocalRecall or LocalAI.",
		Setup:   setup,
		Trial:   []string{"list_collections"},
	}
}

func setup(c config, env serve.Env) (serve.App, error) {
	if err := recall.CheckName("LOCALRECALL_COLLECTION", c.Collection); c.Collection != "" && err != nil {
		return serve.App{}, err
	}
	k := &knowledge{pinned: c.Collection, uploadTimeout: c.UploadTimeout, room: env.Limit.Room(), recall: recall.New(httpclient.Service{
		URL: c.URL, Key: c.Key, CAFile: c.CAFile, Timeout: c.Timeout,
		URLSetting: "LOCALRECALL_URL", KeySetting: "LOCALRECALL_API_KEY", CASetting: "LOCALRECALL_CA_FILE", TimeoutSetting: "LOCALRECALL_TIMEOUT",
	})}
	tools, err := tool.Select(k.tools(), "LOCALRECALL_ENABLED_TOOLS", c.Tools)
	if err != nil {
		return serve.App{}, err
	}
	k.protected = env.Protected
	k.roots, err = roots.Open("LOCALRECALL_UPLOAD_ROOTS", c.UploadRoots, env.Environ)
	if err != nil {
		return serve.App{}, err
	}
	return serve.App{Tools: tools, Checks: []serve.Check{{Name: "LocalRecall", Run: k.check}}, Close: k.roots.Close}, nil
}

func (k *knowledge) tools() []tool.Tool {
	tools := []tool.Tool{
		tool.New(tool.Spec{
			Name:        "search",
			Description: "Find the passages of a collection that are closest in meaning to a query.",
			Effect:      tool.Reads,
		}, k.search),
		tool.New(tool.Spec{Name: "list_collections", Description: "List the collections.", Effect: tool.Reads}, k.listCollections),
		tool.New(tool.Spec{Name: "list_files", Description: "List the files of a collection.", Effect: tool.Reads}, k.listFiles),
		tool.New(tool.Spec{Name: "get_entry", Description: "Read the text of a file in a collection.", Effect: tool.Reads}, k.getEntry),
		tool.New(tool.Spec{
			Name:        "add_document",
			Description: "Add a local file or some text to a collection. Only .md, .txt and .pdf become searchable.",
			Effect:      tool.Adds,
		}, k.addDocument),
		tool.New(tool.Spec{Name: "delete_entry", Description: "Delete a file from a collection."}, k.deleteEntry),
		tool.New(tool.Spec{
			Name:        "create_collection",
			Description: "Create a collection. One that exists is kept.",
			Effect:      tool.Adds,
			Idempotent:  true,
		}, k.createCollection),
		tool.New(tool.Spec{
			Name:        "reset_collection",
			Description: "Delete all the files and sources of a collection, and leave it empty.",
			Idempotent:  true,
		}, k.resetCollection),
	}
	if k.pinned != "" {
		for _, t := range tools {
			t.Input.Remove("collection_name")
			if name := t.Input.Property("name"); name != nil {
				name.Required = false
				name.Default = k.pinned
			}
		}
	}
	return tools
}
