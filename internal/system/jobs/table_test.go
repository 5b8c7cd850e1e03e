package jobs

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
)

type job struct {
	id    string
	ended time.Time
	size  int64
}

func (j *job) ID() string       { return j.id }
func (j *job) Ended() time.Time { return j.ended }

func ids(jobs []*job) (all string) {
	for _, j := range jobs {
		all += j.id
	}
	return all
}

func TestACallerSeesOnlyItsOwnJobs(t *testing.T) {
	table := NewTable(Options[*job]{})
	first, second := tool.WithCaller(t.Context(), "first"), tool.WithCaller(t.Context(), "second")
	table.Add(first, &job{id: "a"})
	table.Add(second, &job{id: "b"})
	table.Add(first, &job{id: "c"})
	servetest.Equal(t, []string{ids(table.List(first)), ids(table.List(t.Context())), ids(table.All())}, []string{"ca", "", "cba"})
	_, own := table.Find(second, "b")
	_, foreign := table.Find(second, "a")
	servetest.Equal(t, []bool{own, foreign}, []bool{true, false})
}

func TestAPlaceIsHeldFromBeforeTheStartUntilTheEnd(t *testing.T) {
	table := NewTable(Options[*job]{MaxRunning: 1})
	start := func() error {
		_, err := table.Start(t.Context(), func() (*job, error) { return &job{}, nil })
		return err
	}
	_, err := table.Start(t.Context(), func() (*job, error) { return nil, start() })
	servetest.Equal(t, errors.Is(err, ErrFull), true)
	servetest.Must(t, start())
	servetest.Equal(t, start(), ErrFull)
	table.All()[0].ended = time.Now()
	servetest.Must(t, start())
	servetest.Equal(t, len(table.Close()), 1)
	servetest.Equal(t, start(), ErrClosed)
}

func TestEndedJobsAreForgottenByNumberSizeAndAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var released string
		table := NewTable(Options[*job]{
			MaxEnded: 2, MaxSize: 10, Retention: time.Hour,
			Size:    func(j *job) int64 { return j.size },
			Release: func(j *job) { released += j.id },
		})
		table.Add(t.Context(), &job{id: "R", size: 99})
		for _, id := range []string{"a", "b", "c"} {
			table.Add(t.Context(), &job{id: id, ended: time.Now(), size: 4})
		}
		servetest.Equal(t, ids(table.All()), "cbR")
		table.Add(t.Context(), &job{id: "d", ended: time.Now(), size: 7})
		servetest.Equal(t, ids(table.All()), "dR")
		time.Sleep(2 * time.Hour)
		servetest.Equal(t, ids(table.All()), "R")
		servetest.Equal(t, released, "acbd")
	})
}
