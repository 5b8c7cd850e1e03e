package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"mvdan.cc/sh/v3/syntax"

	"github.com/mcps/mcps/internal/mcp/settings"
	"github.com/mcps/mcps/internal/system/proc"
	"github.com/mcps/mcps/internal/text/configfile"
)

// security holds the keys of both generations of mcp-shell's file.
type security struct {
	// Enabled is true by default. false turns off the allow and block lists; the other keys still hold.
	Enabled bool `yaml:"enabled"`
	// UseShell, if false, allows only one command of plain words, which runs without a shell and so without a session.
	// With a block list and no allow list, mcp-shell's thirteen default programs are then allowed.
	UseShell *bool `yaml:"use_shell_execution"`
	// An entry of these two is a program's name or absolute path, then any arguments that must follow it.
	// If both are given, UseShell picks one (true: AllowedCommands); without it they add up.
	AllowedExecutables []string `yaml:"allowed_executables"`
	AllowedCommands    []string `yaml:"allowed_commands"`
	// An entry of these two that can match nothing is an error.
	BlockedCommands []string `yaml:"blocked_commands"`
	BlockedPatterns []string `yaml:"blocked_patterns"`
	// Scripts are names for fixed lists of arguments.
	Scripts          map[string][]string `yaml:"scripts"`
	MaxExecutionTime string              `yaml:"max_execution_time"`
	MaxOutputSize    int                 `yaml:"max_output_size"`
	// WorkingDirectory replaces SHELL_WORKING_DIR, and is made if missing. A call's working_dir must lie inside it.
	WorkingDirectory string `yaml:"working_directory"`
	RunAsUser        string `yaml:"run_as_user"`
	// AuditLog is true by default.
	AuditLog bool `yaml:"audit_log"`
	// WritesEnabled, if true, stops the start: file tools are the filesystem server's.
	WritesEnabled bool `yaml:"writes_enabled"`
	// Sandbox, if true, is SHELL_SANDBOX=workspace. A file with only Scripts gets the sandbox where the kernel has it, unless this is false.
	Sandbox *bool `yaml:"sandbox"`
}

type policyFile struct {
	Security security `yaml:"security"`
}

// Load reads the policy at path, for scripts that the given shell will run. No path gives one that allows everything.
func Load(path, shell string, environ settings.Environ) (*Policy, error) {
	if path == "" {
		return &Policy{}, nil
	}
	top, err := configfile.Read(path)
	if errors.Is(err, configfile.ErrEmpty) {
		return nil, fmt.Errorf(`%w; a policy starts with "security:"`, err)
	}
	if err != nil {
		return nil, err
	}
	p, err := parse(top, shell, environ)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func decode(top *yaml.Node) (security, error) {
	file := policyFile{security{Enabled: true, MaxExecutionTime: "30s", MaxOutputSize: 1 << 20, AuditLog: true}}
	err := top.Decode(&file)
	if mistyped, ok := errors.AsType[*yaml.TypeError](err); ok {
		return security{}, errors.New(strings.Join(mistyped.Errors, "; "))
	}
	if err != nil {
		return security{}, err
	}
	return file.Security, refuseUnknownKeys(top, reflect.TypeOf(file))
}

// refuseUnknownKeys holds a mapping to the fields of a struct, since a mistyped key would leave a rule out.
func refuseUnknownKeys(node *yaml.Node, fields reflect.Type) error {
	var members map[string]yaml.Node
	if err := node.Decode(&members); err != nil {
		return err
	}
	for field := range fields.Fields() {
		key := field.Tag.Get("yaml")
		value, given := members[key]
		delete(members, key)
		if given && field.Type.Kind() == reflect.Struct {
			if err := refuseUnknownKeys(&value, field.Type); err != nil {
				return err
			}
		}
	}
	if unknown := slices.Sorted(maps.Keys(members)); len(unknown) > 0 {
		return fmt.Errorf("line %d: unknown key %q", keyLine(node, unknown[0]), unknown[0])
	}
	return nil
}

func keyLine(mapping *yaml.Node, key string) int {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[0].Line
		}
	}
	return mapping.Line // the key was merged in from elsewhere
}

func parse(top *yaml.Node, shell string, environ settings.Environ) (*Policy, error) {
	file, err := decode(top)
	if err != nil {
		return nil, err
	}
	p := &Policy{Scripts: file.Scripts, MaxOutput: file.MaxOutputSize, Audit: file.AuditLog, enabled: file.Enabled}
	p.MaxTime, err = settings.ParseDuration(cmp.Or(file.MaxExecutionTime, "0"))
	switch {
	case err != nil:
		return nil, fmt.Errorf("max_execution_time %w", err)
	case p.MaxOutput < 0:
		return nil, errors.New("max_output_size must not be negative")
	case file.WritesEnabled:
		return nil, errors.New("writes_enabled cannot be honoured, as this server has no file tools; remove it and use the filesystem server")
	}
	for name, args := range file.Scripts {
		if !regexp.MustCompile(`^[a-z0-9_-]+$`).MatchString(name) || len(args) == 0 || args[0] == "" {
			return nil, fmt.Errorf("scripts: %q needs a name of a-z, 0-9, _ and -, and a list of a program and its arguments", name)
		}
	}
	if file.RunAsUser != "" {
		p.User, err = proc.LookupUser(file.RunAsUser)
		if err != nil {
			return nil, fmt.Errorf("run_as_user: %w", err)
		}
	}
	if file.WorkingDirectory != "" {
		p.Dir, err = makeFolder(environ.ExpandHome(file.WorkingDirectory))
		if err != nil {
			return nil, fmt.Errorf("working_directory: %w", err)
		}
	}
	if file.Enabled {
		if err := p.readRules(file, shell); err != nil {
			return nil, err
		}
	}
	switch {
	case file.Sandbox == nil && p.scriptsOnly:
		p.Sandbox = SandboxPreferred
	case file.Sandbox != nil && *file.Sandbox:
		p.Sandbox = SandboxRequired
	}
	p.environ = p.Environ(environ)
	return p, nil
}

func makeFolder(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		err = os.MkdirAll(path, 0o755)
	}
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func (p *Policy) readRules(file security, shell string) error {
	for _, text := range file.BlockedCommands {
		if strings.TrimSpace(text) == "" {
			return errors.New("blocked_commands has an empty entry")
		}
		if err := checkTyped(text); err != nil {
			return fmt.Errorf("blocked_commands: %w", err)
		}
		p.blocked = append(p.blocked, block{"blocked_commands", text, regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(text, "")))})
	}
	for _, text := range file.BlockedPatterns {
		pattern, err := compilePattern(text)
		if err != nil {
			return fmt.Errorf("blocked_patterns: %w", err)
		}
		p.blocked = append(p.blocked, block{"blocked_patterns", text, pattern})
	}
	for _, entry := range file.allowList() {
		words, err := proc.Split(entry)
		if err != nil || len(words) == 0 || filepath.Base(words[0]) != words[0] && !filepath.IsAbs(words[0]) {
			return fmt.Errorf("the allowed command %q must start with a program's name or absolute path", entry)
		}
		p.allowed = append(p.allowed, words)
	}
	p.withoutShell = file.UseShell != nil && !*file.UseShell
	// To mcp-shell an empty allowed_executables allows nothing, wherever that list applies.
	allowsNothing := file.AllowedExecutables != nil && (file.UseShell == nil || p.withoutShell)
	p.scriptsOnly = len(p.allowed) == 0 && (len(p.blocked) == 0 || allowsNothing)

	switch name := strings.TrimSuffix(filepath.Base(shell), ".exe"); {
	case name == "bash" || p.withoutShell || len(p.allowed) == 0:
		p.dialects = []syntax.LangVariant{syntax.LangBash}
	case name == "sh" || name == "dash" || name == "ash":
		// On some systems sh is bash, so a script has to pass when read either way.
		p.dialects = []syntax.LangVariant{syntax.LangBash, syntax.LangPOSIX}
	default:
		return fmt.Errorf("an allow list can judge the scripts of sh, dash, ash and bash, but SHELL_CMD is %s", name)
	}
	return nil
}

// allowList returns the list that use_shell_execution selects, or else both.
func (s security) allowList() []string {
	both := slices.Concat(s.AllowedExecutables, s.AllowedCommands)
	switch {
	case s.UseShell == nil:
		return both
	case *s.UseShell && len(s.AllowedCommands) > 0:
		return s.AllowedCommands
	case !*s.UseShell && s.AllowedExecutables != nil:
		return s.AllowedExecutables
	case !*s.UseShell && len(both) == 0 && len(s.BlockedCommands)+len(s.BlockedPatterns) > 0:
		// Such a file relies on mcp-shell's own list, and must not become looser here.
		return strings.Fields("ls pwd whoami date echo cat grep find wc head tail sort uniq")
	}
	return both
}
