package serve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/mcp/settings"
)

// A usageError is a mistake on the command line. It gives exit status 2.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported gives exit status 1 for a failure that has been printed already.
var errReported = errors.New("failed")

// Run does what the command line asks and returns the exit status. Cancelling
// ctx ends the server as SIGTERM does.
func (s Server[Config]) Run(ctx context.Context, p Process) int {
	err := s.dispatch(ctx, p)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return 1
	case errors.As(err, &usageError{}):
		fmt.Fprintf(p.Stderr, "%s: %v (see --help)\n", s.Name, err)
		return 2
	}
	fmt.Fprintf(p.Stderr, "%s: %v\n", s.Name, err)
	return 1
}

func (s Server[Config]) dispatch(ctx context.Context, p Process) error {
	p, err := s.applyFlags(p)
	if err != nil {
		return err
	}
	var command string
	if len(p.Args) > 0 {
		command, p.Args = p.Args[0], p.Args[1:]
	}
	switch {
	case command == "help" || isHelpFlag(command) || slices.ContainsFunc(p.Args, isHelpFlag):
		s.printHelp(p.Stdout)
		return nil
	case command == "version" || command == "--version":
		fmt.Fprintln(p.Stdout, s.Name, currentVersion())
		return nil
	case command == "describe":
		return printJSON(p.Stdout, s.describe())
	case command == "doctor":
		return s.doctor(ctx, p)
	}
	if command == "call" && isTerminal(p.Stdout) && p.Environ.Get("MCP_RESULT_FORMAT") == "" {
		p.Environ = append(p.Environ, "MCP_RESULT_FORMAT="+textFormat)
	}
	in, err := s.load(p)
	if err != nil {
		return err
	}
	for _, warning := range slices.Concat(in.report.Warnings, in.report.Unusable) {
		in.env.Log.Warn(warning.Error())
	}
	return in.redacted(in.run(ctx, command, p))
}

func (in *instance[Config]) run(ctx context.Context, command string, p Process) error {
	switch command {
	case "":
		if in.env.Site.Addr != "" {
			return in.serveHTTP(ctx, p.Stderr)
		}
		return in.serve(ctx, p.Stdin, p.Stdout)
	case "tools":
		return in.listTools(ctx, p)
	case "call":
		return in.call(ctx, p)
	case "config":
		return in.runConfig(ctx, p)
	}
	for _, c := range in.Commands {
		if c.Name == command {
			return c.Run(ctx, in.config, in.env, p)
		}
	}
	return usagef("unknown command %q", command)
}

func isHelpFlag(arg string) bool { return arg == "--help" || arg == "-help" || arg == "-h" }

// applyFlags moves each flag that stands for a setting from the arguments into the environment.
func (s Server[Config]) applyFlags(p Process) (Process, error) {
	if len(p.Args) == 0 {
		return p, nil
	}
	args, all := p.Args, s.Settings()
	p.Args = nil
	p.Environ = slices.Clone(p.Environ)
	for i := 0; i < len(args); i++ {
		flag, value, hasValue := strings.Cut(args[i], "=")
		at := slices.IndexFunc(all, func(s settings.Setting) bool { return s.Flag != "" && flag == "--"+s.Flag })
		if at < 0 {
			p.Args = append(p.Args, args[i])
			continue
		}
		if !hasValue {
			i++
			if i == len(args) {
				return p, usagef("%s needs a value", flag)
			}
			value = args[i]
		}
		p.Environ = append(p.Environ, all[at].Name+"="+value)
	}
	return p, nil
}
