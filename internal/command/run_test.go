package command

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/command/output"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestASlowCommandGoesOnAsAJobUnlessATimeoutIsSet(t *testing.T) {
	var runner proc.Runner
	defer runner.Close()
	s := NewStore(Options{Limits: output.Limits{Result: 4000, Kept: 1 << 20}})
	defer s.Close()
	dir := t.TempDir()
	r := Request{Script: "until [ -e go ]; do sleep 0.05; done; echo done", Patience: 200 * time.Millisecond}
	r.Start = func(ctx context.Context, stdout, stderr io.Writer) (Process, error) {
		c := proc.Command{Args: []string{"sh", "-c", r.Script}, Dir: dir, Env: os.Environ(), Stdout: stdout, Stderr: stderr}
		return runner.Start(context.WithoutCancel(ctx), c)
	}
	slow, err := s.Run(t.Context(), r)
	servetest.Must(t, err)
	servetest.Equal(t, []any{slow.Status, slow.Success}, []any{running, false})
	servetest.Contains(t, slow.Note.String(), "goes on as job 1", "hold output back")

	r.DefaultTimeout = 400 * time.Millisecond
	_, err = s.Run(t.Context(), r)
	servetest.Contains(t, err.Error(), "timed out after 400ms")

	servetest.Must(t, os.WriteFile(filepath.Join(dir, "go"), nil, 0o600))
	last, err := s.readJob(t.Context(), readJobArgs{jobArgs: jobArgs{slow.JobID}, Timeout: 60, UntilDone: true})
	servetest.Must(t, err)
	servetest.Equal(t, []string{last.Status, last.Stdout}, []string{completed, "done\n"})
}

func TestTimeInAQueueCountsAgainstPatience(t *testing.T) {
	for waited, want := range map[time.Duration]time.Duration{0: Patience, 20 * time.Second: 5 * time.Second, time.Minute: 2 * time.Second} {
		servetest.Equal(t, Request{Patience: Patience, Waited: waited}.patience(), want)
	}
}

func TestEntitiesAreRefusedOnlyInCode(t *testing.T) {
	for script, want := range map[string]string{
		"mkdir d &amp;&amp; echo made":     "&amp;",
		"echo hi &gt; out":                 "&gt;",
		"make 2&gt;&amp;1 | tail":          "&gt;",
		"echo &quot;a b&quot;":             "&quot;",
		"echo &#39;a&#39;":                 "&#39;",
		"sed 's/&/\\&amp;/' a # &lt;":      "",
		"cat <<END\n<p>a &amp; b</p>\nEND": "",
		"sleep 1 & gt; true":               "",
	} {
		servetest.Equal(t, entityInCode(script), want)
	}
	servetest.Property(t, func(rt *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{"&amp;", "&gt;", "'", `"`, "\n", "a", " ", "&"})).Draw(rt, "pieces")
		if err := checkEntities("echo " + proc.Quote(strings.Join(pieces, ""))); err != nil {
			rt.Fatal(err)
		}
	})
}
