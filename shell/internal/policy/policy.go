// Package policy reads mcp-shell's policy file and judges calls by it.
//
// A block list is tested on the script, on each command with its quotes removed, on stdin, and on what
// send_input types, which then takes no key that edits the line.
//
// An allow list is judged on the parsed script, so the shell must be sh, dash, ash or bash. It also refuses:
//
//   - a command whose name comes from an expansion, functions, and arithmetic or indexing on variables;
//   - redirecting output to a file, and setting any variable but the script's own lower-case ones, LANG, LC_ALL and TZ;
//   - shells, interpreters and builtins such as eval, even if listed, unless the entry names what they run;
//   - an unlisted command behind a launcher (launcher.go names them), even if the entry gives that launcher arguments;
//   - the options of find, git, rg, sort and tar that are known to run another program, and git's less common
//     subcommands unless the entry names them;
//   - terminals and typed input, since what a program does with that cannot be known.
package policy

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/system/roots"
	"github.com/mcps/mcps/internal/text/clip"
)

// A SandboxNeed says how much a policy wants the sandbox.
type SandboxNeed int

// The needs.
const (
	SandboxUnasked   SandboxNeed = iota
	SandboxPreferred             // wherever the kernel has it
	SandboxRequired
)

// A Policy limits what may run. The zero value allows everything.
type Policy struct {
	Scripts   map[string][]string
	MaxTime   time.Duration // 0 for no cap
	MaxOutput int           // bytes of each stream; 0 for no cap
	Dir       string        // a real path, or empty
	User      *proc.User
	Audit     bool
	Sandbox   SandboxNeed

	enabled      bool
	scriptsOnly  bool
	withoutShell bool
	allowed      [][]string // a program, and the arguments that must follow it
	blocked      []block
	dialects     []syntax.LangVariant
	environ      settings.Environ
}

type block struct {
	key, text string
	pattern   *regexp.Regexp
}

// A Call is what a model asks to run.
type Call struct {
	Script, Stdin     string
	Dir               string
	Moved             bool // Dir is not the server's own working folder
	SetsEnv           bool
	InBash            bool // it runs under bash, whatever the configured shell
	Terminal, Session bool
}

// Judge refuses a call or lets it run: as args if it returns any, and otherwise through the shell.
func (p *Policy) Judge(c Call) (args []string, err error) {
	args, err = p.judge(c)
	if err != nil {
		return nil, fmt.Errorf("refused by the policy: %w", err)
	}
	return args, nil
}

func (p *Policy) judge(c Call) ([]string, error) {
	if !p.AllowsDir(c.Dir) {
		return nil, fmt.Errorf(`"working_dir" must be inside %s`, p.Dir)
	}
	if c.Terminal && p.listsAllowed() {
		return nil, errors.New(`on a terminal, programs start pagers and editors, and run what is typed; leave "terminal" out`)
	}
	if args := p.Scripts[strings.TrimSpace(c.Script)]; args != nil {
		if c.Moved || c.SetsEnv || c.Stdin != "" || c.Session {
			return nil, errors.New(`a named script takes no "working_dir", "env", "stdin" or "session"`)
		}
		return args, nil
	}
	switch {
	case !p.enabled:
		return nil, nil
	case p.scriptsOnly:
		return nil, errors.New(p.Summary())
	case c.Session && p.withoutShell:
		return nil, errors.New(`a session needs a shell, and use_shell_execution is false; give "working_dir" instead`)
	case c.SetsEnv:
		return nil, errors.New(`"env" could change what a command runs, so leave it out`)
	}
	if err := errors.Join(p.checkBlocks(c.Script), p.checkBlocks(c.Stdin)); err != nil {
		return nil, err
	}
	return p.judgeScript(c.Script, c.InBash)
}

// listsAllowed reports whether only what the policy names may run.
func (p *Policy) listsAllowed() bool { return len(p.allowed) > 0 || p.scriptsOnly || p.withoutShell }

// AllowsDir reports whether a command may start in a folder.
func (p *Policy) AllowsDir(dir string) bool {
	if p.Dir == "" {
		return true
	}
	resolved, err := filepath.EvalSymlinks(dir)
	return err == nil && roots.Within(p.Dir, resolved)
}

// AllowsVariables reports whether one script may hand variables to the next. They could change what an allowed command runs.
func (p *Policy) AllowsVariables() bool { return !p.listsAllowed() }

func (p *Policy) checkBlocks(text string) error {
	for _, b := range p.blocked {
		if text != "" && b.pattern.MatchString(text) {
			return fmt.Errorf("%q is in %s", b.text, b.key)
		}
	}
	return nil
}

// CapTime returns the timeout that holds when wanted is asked for. 0 is none.
func (p *Policy) CapTime(wanted time.Duration) time.Duration {
	if p.MaxTime > 0 && (wanted == 0 || wanted > p.MaxTime) {
		return p.MaxTime
	}
	return wanted
}

// Environ returns what commands see of the server's environment.
func (p *Policy) Environ(all settings.Environ) settings.Environ {
	if p.enabled {
		// A relative folder in PATH would let a file in the working folder pose as an allowed program.
		folders := slices.DeleteFunc(filepath.SplitList(all.Get("PATH")), func(folder string) bool { return !filepath.IsAbs(folder) })
		var few settings.Environ
		if len(folders) > 0 {
			few = append(few, "PATH="+strings.Join(folders, string(filepath.ListSeparator)))
		}
		for _, name := range []string{"HOME", "LANG", "TMPDIR", "SYSTEMROOT"} {
			if value := all.Get(name); value != "" {
				few = append(few, name+"="+value)
			}
		}
		all = few
	}
	if p.User != nil {
		all = append(slices.Clone(all), "HOME="+p.User.Home, "USER="+p.User.Name, "LOGNAME="+p.User.Name)
	}
	return all
}

// ScriptNames lists the named scripts.
func (p *Policy) ScriptNames() []string { return slices.Sorted(maps.Keys(p.Scripts)) }

// Summary tells a model what it may run, or is empty.
func (p *Policy) Summary() string {
	var sentences, allowed []string
	switch {
	case p.scriptsOnly && len(p.Scripts) == 0:
		return "Nothing may run: the policy names no commands or scripts."
	case p.scriptsOnly:
		return "Only these named scripts may run: " + strings.Join(p.ScriptNames(), ", ") + "."
	case p.withoutShell:
		sentences = append(sentences, "Give one plain command: no pipes, redirections, variables or globs.")
	}
	for _, entry := range p.allowed {
		allowed = append(allowed, strings.Join(entry, " "))
	}
	if len(allowed) > 0 {
		sentences = append(sentences, "Allowed commands: "+clip.Abbreviate(strings.Join(allowed, ", "), 600)+".")
	}
	return strings.Join(sentences, " ")
}

// Review describes the policy to its owner, or names an entry that can never run.
func (p *Policy) Review() (string, error) {
	switch {
	case !p.enabled:
		return "any command may run", nil
	case p.scriptsOnly && len(p.Scripts) == 0:
		return "", errors.New("nothing may run; add allowed_commands, blocked_commands or scripts")
	}
	for _, entry := range p.allowed {
		if len(entry) == 1 && runsCode(entry[0]) {
			return "", fmt.Errorf("%s is listed, but is always refused because it runs code; "+
				"list it with its script, or as a named script", entry[0])
		}
	}
	return fmt.Sprintf("%d allowed, %d blocked, %d named scripts", len(p.allowed), len(p.blocked), len(p.Scripts)), nil
}
