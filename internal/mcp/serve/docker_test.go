package serve_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/mcp/serve"
	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/testing/servetest"
)

type paths struct {
	Roots    []settings.Path `env:"ROOTS" mount:"project" help:"Folders."`
	CA       settings.Path   `env:"CA" help:"A file to read."`
	Program  settings.Path   `env:"PROGRAM" mount:"nothing" help:"A program."`
	Store    settings.Path   `env:"STORE" is:"store" mount:"writable" help:"A folder."`
	Database settings.Secret `env:"DATABASE" mount:"no-store" help:"An address."`
}

func TestAnEntryMountsWhatTheSettingsName(t *testing.T) {
	server := serve.Server[paths]{Name: "s", Docker: serve.Docker{Project: serve.ChangesProject}}
	folder := t.TempDir()
	odd := filepath.Join(folder, "a:b")
	servetest.Must(t, os.Mkdir(odd, 0o700))
	const noProject = "-v mcps-workspace:/workspace -w /workspace"
	for _, c := range []struct{ env, folder, want string }{
		{"", "", "-v mcps-data:/data " + noProject},
		{"DATABASE=postgres://db", "", noProject + " -e DATABASE"},
		{"STORE=/srv/notes PROGRAM=/opt/p", "", "-v /srv/notes:/srv/notes " + noProject + " -e PROGRAM -e STORE"},
		{"CA=/srv/a,b.pem", "",
			`--mount 'type=bind,"source=/srv/a,b.pem","target=/srv/a,b.pem",readonly' -v mcps-data:/data ` + noProject + " -e CA"},
		{"ROOTS=F", "F", "-v F:F -v mcps-data:/data -w F -e ROOTS"},
		{"", "F/a:b", "-v mcps-data:/data --mount type=bind,source=F/a:b,target=F/a:b -w F/a:b"},
	} {
		actual := strings.NewReplacer("F", folder).Replace
		for _, where := range []string{"MCPS_IMAGE=", "MCPS_IMAGE=s"} {
			out, _ := servetest.Run(t, server, append(strings.Fields(actual(c.env)), where),
				strings.Fields("config claude-code --docker "+actual(c.folder))...)
			servetest.Contains(t, out, "--pull=never "+actual(c.want)+" mcps/s:latest")
		}
	}
	out, status := servetest.Run(t, server, []string{"ROOTS=" + folder + "/missing"}, "config", "cursor", "--docker")
	servetest.Equal(t, status, 1)
	servetest.Contains(t, out, "ROOTS", "missing")
}
