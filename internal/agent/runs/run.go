package runs

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/clip"
)

// The states of a run.
const (
	Running   = "running"
	Completed = "completed"
	Failed    = "failed"
	Stopped   = "stopped"
)

const maxError = 2000

// A Record is all that is known of a run. It is saved when the run ends.
type Record struct {
	Version  int       `json:"version"`
	ID       string    `json:"id"`
	Status   string    `json:"status"`
	PID      int       `json:"pid"`
	ExitCode int       `json:"exit_code"`
	Started  time.Time `json:"started_at"`
	Ended    time.Time `json:"stopped_at"`
	Title    string    `json:"title"`
	Preview  string    `json:"message_preview"`
	Model    string    `json:"model"`
	Place
	Report
	Logs map[Log]Extent `json:"logs"`
	// Caller started the run. A record that names none is older than this field, and open to every caller.
	Caller *string `json:"caller,omitempty"`
}

func (r Record) belongsTo(caller string) bool {
	return r.Caller == nil || *r.Caller == caller
}

// A Run is one execution of the CLI.
type Run struct {
	folder  string
	process *proc.Process // nil for a run that was read from disk
	done    chan struct{}

	mu     sync.Mutex
	record Record
	logs   map[Log]*logFile // nil once the run has ended
}

// ID returns the run's id, which is also the name of its folder.
func (r *Run) ID() string { return filepath.Base(r.folder) }

// Ended returns when the run ended, or the zero time while it has not.
func (r *Run) Ended() time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.record.Ended
}

// Record returns the run as it is now.
func (r *Run) Record() Record {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.snapshot()
}

func (r *Run) snapshot() Record {
	record := r.record
	record.Denied = slices.Clone(record.Denied)
	if r.logs != nil {
		record.Logs = map[Log]Extent{}
		for name, log := range r.logs {
			record.Logs[name] = log.extent()
		}
	}
	return record
}

// Done is closed when the run has ended and its record is final.
func (r *Run) Done() <-chan struct{} { return r.done }

// Stop ends the run's whole tree, with no grace if force is set.
func (r *Run) Stop(force bool) {
	switch {
	case r.process == nil:
	case force:
		r.process.Kill()
	default:
		r.process.Stop()
	}
	<-r.done
}

// follow takes a line of stdout.
func (r *Run) follow(cli CLI, line []byte, maxAnswer int) {
	r.mu.Lock()
	text := cli.Read(line, &r.record.Report)
	r.record.Answer = clip.Abbreviate(r.record.Answer, maxAnswer)
	r.record.Error = clip.Abbreviate(r.record.Error, maxError)
	readable := r.logs[Readable]
	r.mu.Unlock()
	if text != "" {
		fmt.Fprintln(readable, text)
	}
}

// finish decides how the run ended, and saves that.
func (r *Run) finish(name string, exit proc.Exit) error {
	stderr, _ := r.Tail(Stderr, 10, maxError) // it only adds detail
	r.mu.Lock()
	defer r.mu.Unlock()
	record := r.snapshot()
	record.ExitCode = exit.Code
	record.Ended = time.Now()
	record.Activity = ""
	record.Status, record.Error = verdict(name, exit, record.Report, strings.TrimSpace(stderr.Text))
	r.closeLogs()
	r.record = record
	return save(filepath.Join(r.folder, recordFile), record)
}

func verdict(name string, exit proc.Exit, report Report, stderr string) (status, problem string) {
	switch {
	case errors.Is(exit.Stopped, proc.ErrStopped), errors.Is(exit.Stopped, proc.ErrClosed):
		return Stopped, ""
	case exit.Stopped != nil:
		return Failed, exit.Problem()
	case report.Error != "":
		return Failed, report.Error
	case exit.Code == 0 && report.Finished:
		return Completed, ""
	}
	problem = name + ": " + cmp.Or(exit.Problem(), "ended without a final answer")
	if stderr != "" {
		problem += ": " + stderr
	}
	return Failed, problem
}
