package command

import (
	"context"
	"io"
	"testing"

	"github.com/mcps/mcps/internal/command/output"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAJobIsItsCallersAlone(t *testing.T) {
	var runner proc.Runner
	defer runner.Close()
	store := NewStore(Options{Limits: output.Limits{Result: 4000, Kept: 1 << 20}})
	defer store.Close()
	start := func(ctx context.Context, word string) string {
		result, err := store.Run(ctx, Request{
			Args: Args{Background: true},
			Start: func(_ context.Context, stdout, _ io.Writer) (Process, error) {
				return runner.Start(t.Context(), proc.Command{Args: []string{"echo", word}, Stdout: stdout})
			},
		})
		servetest.Must(t, err)
		return result.JobID
	}
	first, second := tool.WithCaller(t.Context(), "first"), tool.WithCaller(t.Context(), "second")
	servetest.Equal(t, []string{start(first, "a"), start(first, "b"), start(second, "c")}, []string{"1", "2", "1"})

	own, err := store.readJob(second, readJobArgs{jobArgs: jobArgs{"1"}, UntilDone: true, Timeout: 60})
	servetest.Must(t, err)
	servetest.Equal(t, own.Stdout, "c\n")
	listed, err := store.listJobs(second, tool.PageArgs{})
	servetest.Must(t, err)
	servetest.Equal(t, listed.Total, 1)
	foreign := jobArgs{"2"}
	_, stopErr := store.stopJob(second, foreign)
	_, typeErr := store.sendInput(second, inputArgs{jobArgs: foreign, Text: "x"})
	_, pageErr := store.readOutput(second, readOutputArgs{jobArgs: foreign})
	for _, err := range []error{stopErr, typeErr, pageErr} {
		servetest.Contains(t, err.Error(), "there is no job")
	}
}
