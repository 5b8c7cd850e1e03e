// Eval has a model do everyday tasks with real MCP servers, through sub-agent's loop, and judges each by its outcome.
// It runs in the top folder of the repository; docs/small-models.md describes it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/sub-agent/internal/chat"
)

const folder = "sub-agent/internal/eval"

type options struct {
	servers, format, model, out string
	suites, toolset, half       string
	run                         *regexp.Regexp
	firstSeed, seeds            int
	temperature                 float64
	maxTokens                   int
	mustCall                    bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Environ(), os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(1)
	}
}

func parseFlags(args []string) (options, error) {
	var o options
	flags := flag.NewFlagSet("eval", flag.ContinueOnError)
	flags.StringVar(&o.servers, "servers", folder+"/servers/ours.yaml", "the file of MCP servers to score")
	flags.StringVar(&o.suites, "suites", folder+"/suites", "the folder of the suites, one world with its tasks in each .yaml file")
	flags.StringVar(&o.toolset, "toolset", "simple", "the servers' MCP_TOOLSET: simple or full")
	flags.StringVar(&o.format, "format", "text", "the servers' MCP_RESULT_FORMAT: text or json")
	flags.StringVar(&o.model, "model", defaultModel, "unless OPENAI_BASE_URL is set: a SmolLM3 model on Hugging Face, or its .gguf file")
	flags.StringVar(&o.out, "out", "bin/transcripts", "the folder for the transcripts")
	flags.StringVar(&o.half, "half", "both", "the worlds to run: tuning, aside or both")
	pattern := flags.String("run", "", "run only the tasks whose suite/name matches this regular expression")
	flags.IntVar(&o.firstSeed, "seed", 1, "the first seed")
	flags.IntVar(&o.seeds, "seeds", 1, "the number of passes, each with the next seed")
	flags.Float64Var(&o.temperature, "temperature", 0.3, "the sampling temperature")
	flags.IntVar(&o.maxTokens, "max-tokens", 200, "the token limit of a reply; a model that thinks needs far more")
	flags.BoolVar(&o.mustCall, "must-call", true, "have the endpoint make the first reply a tool call, as every task needs one")
	err := flags.Parse(args)
	switch {
	case err != nil:
		return o, err
	case flags.NArg() > 0:
		return o, fmt.Errorf("%q is no flag; -help lists them", flags.Arg(0))
	case !slices.Contains([]string{"tuning", "aside", "both"}, o.half):
		return o, errors.New("-half must be tuning, aside or both")
	case o.format != "text" && o.format != "json":
		return o, errors.New("-format must be text or json")
	case o.toolset != "simple" && o.toolset != "full":
		return o, errors.New("-toolset must be simple or full")
	case o.seeds < 1:
		return o, errors.New("-seeds must be at least 1")
	}
	o.run, err = regexp.Compile(*pattern)
	return o, err
}

func run(ctx context.Context, args []string, environ settings.Environ, out io.Writer) error {
	o, err := parseFlags(args)
	if err != nil {
		return err
	}
	tasks, err := o.choose(environ, out)
	if err != nil {
		return err
	}
	if environ.Get("OPENAI_BASE_URL") == "" {
		url, stop, err := serveModel(ctx, o.model, environ)
		if err != nil {
			return err
		}
		defer stop()
		environ = append(slices.Clone(environ), "OPENAI_BASE_URL="+url, "OPENAI_API_KEY=", "OPENAI_MODEL="+servedName)
	}
	var config chat.Config
	if _, err := settings.Load(&config, environ); err != nil {
		return err
	}
	e := examiner{options: o, environ: environ, client: chat.New(config)}
	var outcomes []outcome
	printHeading(out)
	for seed := o.firstSeed; seed < o.firstSeed+o.seeds; seed++ {
		for _, t := range tasks {
			result, err := e.attempt(ctx, t, seed)
			if err != nil {
				return fmt.Errorf("%s: %w", t.id(), err)
			}
			printOutcome(out, result)
			if err := saveTranscript(o.transcriptFolder(), result); err != nil {
				return err
			}
			outcomes = append(outcomes, result)
		}
	}
	printSummary(out, outcomes)
	fmt.Fprintln(out, "The transcripts are in", o.transcriptFolder())
	return nil
}

// transcriptFolder keeps apart the runs that people compare.
func (o options) transcriptFolder() string {
	return filepath.Join(o.out, withoutExtension(o.servers)+"-"+o.toolset+"-"+o.format)
}

// choose returns the tasks that the flags ask for, and says which suites the file of servers cannot take.
func (o options) choose(environ settings.Environ, out io.Writer) ([]task, error) {
	suites, err := readSuites(o.suites)
	if err != nil {
		return nil, err
	}
	// No world exists yet, and none is needed to learn the servers' names.
	specs, err := readServers(o.servers, slices.Concat(environ, placeholders()))
	if err != nil {
		return nil, err
	}
	var tasks []task
	for _, s := range suites {
		wanted := slices.DeleteFunc(slices.Clone(s.Tasks), func(t task) bool {
			return !o.run.MatchString(t.id()) || o.half != "both" && o.half != t.half()
		})
		if _, found := specs[s.Server]; !found && len(wanted) > 0 {
			fmt.Fprintf(out, "Left out %d tasks, since the file has no server named %s.\n", len(wanted), s.Server)
			continue
		}
		tasks = append(tasks, wanted...)
	}
	if len(tasks) == 0 {
		return nil, errors.New("no task is left to run; check -suites, -run, -half and -servers")
	}
	return tasks, nil
}
