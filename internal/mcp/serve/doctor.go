package serve

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/system/background"
)

const checkTime = 30 * time.Second

// doctor prints a line for the settings, the start and each of the server's checks.
func (s Server[Config]) doctor(ctx context.Context, p Process) error {
	if slices.Equal(p.Args, []string{"--call"}) {
		p.Args = nil
		if err := s.doctor(ctx, p); err != nil {
			return err
		}
		return s.makeTrialCall(ctx, p)
	}
	if len(p.Args) > 0 {
		return usagef("doctor takes only --call")
	}
	in, err := s.load(p)
	if err != nil {
		fmt.Fprintf(p.Stdout, "FAIL  settings: %v\n", err)
		return errReported
	}
	var verdict error
	report := func(name, finding string, err error) {
		line := fmt.Sprintf("ok    %s: %s", name, finding)
		if err != nil {
			line = fmt.Sprintf("FAIL  %s: %v", name, err)
			if advice := in.env.Container.Advice(err.Error()); advice != "" {
				line += "\n      " + advice
			}
			verdict = errReported
		}
		fmt.Fprintln(p.Stdout, in.env.Secrets.Text(line))
	}

	for _, problem := range slices.Concat(in.report.Unusable, in.report.Warnings) {
		report("settings", "", problem)
	}
	if verdict == nil {
		report("settings", "all understood", nil)
	}
	h, err := in.open()
	if err != nil {
		report("start", "", err)
		return verdict
	}
	if !h.app.learnsTools() {
		report("tools", fmt.Sprintf("%d offered", len(h.Tools())), nil)
	}
	if h.app.StoreLost != nil {
		report("container", "", h.app.StoreLost)
	}
	if in.env.Site.Addr != "" {
		report("http", "would listen on "+in.env.Site.Addr, in.env.Site.Check())
	}
	// A check that ran without its URL or key would only repeat the news.
	if h.unusable == nil {
		for _, check := range h.app.Checks {
			finding, err := h.runCheck(ctx, check)
			report(check.Name, finding, err)
		}
	}
	if err := h.close(); err != nil {
		report("close", "", err)
	}
	return verdict
}

func (h *Host) runCheck(ctx context.Context, check Check) (finding string, err error) {
	defer background.Recover(h.env.Log, &err)
	ctx, cancel := context.WithTimeout(ctx, checkTime)
	defer cancel()
	return check.Run(ctx)
}

func (s Server[Config]) makeTrialCall(ctx context.Context, p Process) error {
	if len(s.Trial) == 0 {
		fmt.Fprintln(p.Stdout, "No tool is known to be harmless and free, so none was called. Try one with: call TOOL")
		return nil
	}
	fmt.Fprintln(p.Stdout, "call", strings.Join(s.Trial, " "))
	p.Args = s.Trial
	// The call is one of the full set, whichever tools the user's client is to get.
	p.Environ = slices.DeleteFunc(slices.Clone(p.Environ), func(entry string) bool { return strings.HasPrefix(entry, "MCP_TOOL") })
	p.Environ = append(p.Environ, "MCP_RESULT_FORMAT="+textFormat, "MCP_MAX_OUTPUT=1000")
	in, err := s.load(p)
	if err != nil {
		return err
	}
	return in.redacted(in.call(ctx, p))
}
