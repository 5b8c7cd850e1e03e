package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A launcher is a program that starts the command which follows its own options and operands.
type launcher struct {
	valued     string // the letters of the options that take a value
	longValued string // the same among the long ones
	operands   int
	// These options make it start a shell, or split a text into a command.
	opaque, longOpaque string
	// needsCommand is set if it starts a shell when it is given none.
	needsCommand bool
}

func launcherNamed(name string) (launcher, bool) {
	l, ok := map[string]launcher{
		"busybox": {},
		"chroot":  {longValued: "userspec groups", operands: 1, needsCommand: true},
		"chrt":    {valued: "TPD", longValued: "sched-runtime sched-period sched-deadline", operands: 1},
		"command": {},
		"doas":    {valued: "uCa", opaque: "s"},
		"env":     {valued: "uCPa", longValued: "unset chdir argv0", opaque: "S", longOpaque: "split-string"},
		"exec":    {valued: "a"},
		"flock":   {valued: "wE", longValued: "timeout wait conflict-exit-code", operands: 1, opaque: "c", longOpaque: "command"},
		"ionice":  {valued: "cnpPu", longValued: "class classdata pid pgid uid"},
		"nice":    {valued: "n", longValued: "adjustment"},
		"nohup":   {},
		"nsenter": {valued: "tSG", longValued: "target setuid setgid", needsCommand: true},
		"setsid":  {},
		"stdbuf":  {valued: "ioe", longValued: "input output error"},
		"strace":  {valued: "abeEIoOpPsSuUX", longValued: "output attach user env string-limit"},
		"sudo": {
			valued: "CDgpRrTtUu", longValued: "close-from chdir group host prompt chroot role type command-timeout other-user user",
			opaque: "eis", longOpaque: "edit login shell",
		},
		"taskset": {operands: 1},
		"time":    {valued: "fo", longValued: "format output"},
		"timeout": {valued: "ks", longValued: "kill-after signal", operands: 1},
		"unshare": {valued: "RwSG", longValued: "root wd setuid setgid map-user map-group propagation setgroups", needsCommand: true},
		"xargs":   {valued: "adEILnPs", longValued: "arg-file delimiter max-args max-procs max-chars process-slot-var"},
	}[name]
	return l, ok
}

// judgeLaunch judges the command that a launcher is asked to start. The first fixed of its arguments were written by the policy's owner.
func (p *Policy) judgeLaunch(name string, l launcher, args []word, fixed int) error {
	if name == "command" && fixed > 0 && isOneOf(args[0].text, "-v -V") {
		return nil // it only looks the name up
	}
	start, err := l.skipOwn(name, args, fixed)
	if err != nil {
		return err
	}
	if start >= len(args) {
		if l.needsCommand {
			return fmt.Errorf("%s starts a shell unless an allowed command follows it", name)
		}
		return nil
	}
	command := args[start:]
	if name == "xargs" {
		command = withInput(command, args[:start])
	}
	if fixed > start && command[0].known {
		return p.judgeListed(command, fixed-start) // the entry itself names the command
	}
	return p.judgeCommand(command)
}

// skipOwn returns the index of the command among a launcher's arguments. Only the policy's owner may give it options.
func (l launcher) skipOwn(name string, args []word, fixed int) (int, error) {
	operands := l.operands
	isValue := false
	for i, arg := range args {
		isOption := strings.HasPrefix(arg.text, "-") || strings.Contains(arg.text, "=")
		switch {
		case !isValue && !isOption && operands == 0:
			return i, nil
		case !arg.known:
			return 0, fmt.Errorf("the arguments of %s must be written out", name)
		case isValue:
			isValue = false
		case !isOption:
			operands--
		case i >= fixed:
			return 0, fmt.Errorf("%s may be followed only by an allowed command, with no options of its own", name)
		case hasOption(l.flags(arg.text), l.opaque, l.longOpaque):
			return 0, fmt.Errorf("%s %s runs code that the allow list cannot see", name, arg.text)
		default:
			isValue = l.takesNext(arg.text)
		}
	}
	return len(args), nil
}

// flags returns a group of short options without the value that may end it, as -n of -n10.
func (l launcher) flags(option string) string {
	if i := strings.IndexAny(option, l.valued); i > 0 && !strings.HasPrefix(option, "--") {
		return option[:i+1]
	}
	return option
}

// takesNext reports whether the next argument is the option's value.
func (l launcher) takesNext(option string) bool {
	if strings.HasPrefix(option, "--") {
		return !strings.Contains(option, "=") && hasOption(option, "", l.longValued)
	}
	return strings.HasPrefix(option, "-") && strings.IndexAny(option, l.valued) == len(option)-1
}

// withInput returns the command as xargs runs it: with unknown words from its input, at the end or in place of a marker.
func withInput(command, options []word) []word {
	var markers []string
	for i, option := range options {
		_, attached, found := strings.Cut(option.text, "I")
		switch {
		case strings.HasPrefix(option.text, "--"):
			if hasOption(option.text, "", "replace") {
				_, marker, _ := strings.Cut(option.text, "=")
				markers = append(markers, cmp.Or(marker, "{}"))
			}
		case !strings.HasPrefix(option.text, "-"):
		case found && attached == "" && i+1 < len(options):
			markers = append(markers, options[i+1].text)
		case found:
			markers = append(markers, attached)
		case strings.Contains(option.text, "i"):
			_, marker, _ := strings.Cut(option.text, "i")
			markers = append(markers, cmp.Or(marker, "{}"))
		}
	}
	command = slices.Clone(command)
	for i, w := range command {
		command[i].known = w.known && !slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(w.text, marker) })
	}
	if len(markers) > 0 {
		return command
	}
	return append(command, word{})
}
