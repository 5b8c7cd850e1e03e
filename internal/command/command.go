// Package command gives a server that runs scripts its background jobs, terminals and searchable output, with their tools.
// The server adds only how a script is started.
//
// A job is running, and then completed, failed or stopped. It has no timeout unless its call gave one. A daemon that detaches
// by itself and closes its output is not noticed, and so is no job.
package command

import (
	"context"
	"io"
	"time"

	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/note"
)

// Patience is the usual Request.Patience. Some clients give up on a call after 30 seconds.
const Patience = 25 * time.Second

// A Process is a script that has been started, here or on another machine. A *proc.Process is one.
type Process interface {
	// Done is closed when the script has ended and its output has been written.
	Done() <-chan struct{}
	Wait() proc.Exit
	// Left reports whether the script, once done, has left processes running. Gone is closed when they have ended too.
	Left() bool
	Gone() <-chan struct{}
	// Stop ends it all. If that cuts the script short, Stopped is proc.ErrStopped, or else says what went wrong.
	Stop() proc.Exit
	// Input is the keyboard of its terminal.
	Input() io.Writer
	Reading() proc.Reading
	// Programs names its processes that have no children, where that can be known.
	Programs() []string
}

// Args are the arguments that every tool which runs a script has, beside the script.
type Args struct {
	Timeout    int    `json:"timeout,omitempty" min:"0" max:"604800"`
	WorkingDir string `json:"working_dir,omitempty" alias:"cwd,workdir,dir_path,directory,working_directory" help:"Folder to run in"`
	Stdin      string `json:"stdin,omitempty" help:"Input text"`
	Base64     bool   `json:"base64,omitempty" help:"For binary output"`
	Merge      bool   `json:"merge,omitempty" help:"stderr in stdout, in order"`
	Background bool   `json:"background,omitempty" alias:"run_in_background,is_background" help:"Return a job_id at once"`
	Terminal   bool   `json:"terminal,omitempty" alias:"tty,pty" help:"For prompts, REPLs, sudo, editors"`
}

// A Request asks for a script to be run.
type Request struct {
	Script string
	Args
	Where string // for list_jobs, if a server runs scripts in several places
	// DefaultTimeout holds while the call waits, unless Timeout is given. MaxTime caps both, and holds for
	// whatever the script leaves behind. Either may be 0, for none.
	DefaultTimeout, MaxTime time.Duration
	MaxTimeSetting          string // as the user knows it
	// Patience is how long the call waits if it has neither Timeout nor DefaultTimeout. The script then goes on as a job.
	// With 0 the call waits for its end.
	Patience time.Duration
	// Waited is how long the call has taken already, as for its turn in a session. It counts against Patience.
	Waited time.Duration
	// FirstInput is typed on the terminal once the program is ready for it.
	FirstInput string
	// Start starts the script. Its context ends with the call or the timeout, and is only for the start.
	// With Terminal set, all output goes to stdout.
	Start func(ctx context.Context, stdout, stderr io.Writer) (Process, error)
}

// Output is what a command has printed since the last result about it.
type Output struct {
	proc.Output
	Screen  string `json:"screen,omitempty"`
	Waiting bool   `json:"waiting_for_input,omitempty"`
}

// A Result is embedded in the result of a tool that runs a script.
type Result struct {
	Script string `json:"script"`
	Output
	ExitCode int       `json:"exit_code"`
	Success  bool      `json:"success"`
	Error    string    `json:"error"`
	JobID    string    `json:"job_id,omitempty"`
	Status   string    `json:"status,omitempty"`
	Note     note.List `json:"note,omitempty"`
}
