package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcps/mcps/internal/mcp/simple"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/shell/internal/policy"
)

type commandArgs struct {
	Command string `json:"command" alias:"script,cmd" help:"A shell command, such as ls -l"`
}

type simpleJobArgs struct {
	JobID string `json:"job_id" help:"The job"`
}

func (s *shell) simpleTools(full []tool.Tool) []tool.Tool {
	s.jobs.WaitTool = "wait_for_job" // a small model takes read_job for a way to read files
	set := &simple.Set{Full: full}
	simple.Add(set, simple.Spec{
		Name: "run_command", Full: "execute_command",
		Description: strings.TrimSpace("Run a shell command in the user's folder, and get its output. " + s.policy.Summary()),
		Preview:     s.previewFolder,
	}, func(ctx context.Context, args commandArgs) (simple.Args, error) {
		script := args.Command
		if name := s.scriptHere(script, s.dir); name != "" {
			script = "./" + strings.TrimLeft(script, " \t\n")
			simple.Notes(ctx).Addf("%s is a file in the folder, so it was run as ./%[1]s.", name)
		}
		return simple.Args{"script": script}, nil
	})
	simple.Add(set, simple.Spec{Name: s.jobs.WaitTool, Full: "read_job", Description: "Wait for a command that went on as a job."},
		func(_ context.Context, args simpleJobArgs) (simple.Args, error) {
			return simple.Args{"job_id": args.JobID, "until_done": true}, nil
		})
	simple.Add(set, simple.Spec{Name: "stop_job", Full: "stop_job", Description: "Stop such a job."},
		func(_ context.Context, args simpleJobArgs) (simple.Args, error) {
			return simple.Args{"job_id": args.JobID}, nil
		})
	return set.Tools
}

// previewFolder names what is in the working folder, if the policy would let ls do so.
func (s *shell) previewFolder(context.Context) string {
	if _, err := s.policy.Judge(policy.Call{Script: "ls", Dir: s.dir}); err != nil {
		return ""
	}
	entries, _ := os.ReadDir(s.dir) // a command will say why it fails
	var names []string
	for _, entry := range entries {
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			names = append(names, entry.Name()+"/")
		default:
			names = append(names, entry.Name())
		}
	}
	return simple.Quoted("In the folder:", names, 400)
}

// scriptHere returns the first word of a script if that is no program on PATH, but one in the folder.
func (s *shell) scriptHere(script, dir string) string {
	words := strings.Fields(script)
	// Only a name with an extension, so that a file called cd or test never stands in for what the shell has built in.
	if len(words) == 0 || filepath.Base(words[0]) != words[0] || filepath.Ext(words[0]) == "" {
		return ""
	}
	environ := s.environ(s.policy, false)
	if _, err := proc.LookPath(words[0], dir, environ); err == nil {
		return ""
	}
	if _, err := proc.LookPath("./"+words[0], dir, environ); err != nil {
		return ""
	}
	return words[0]
}
