package policy

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcps/mcps/internal/system/proc"
)

// judgeCommand holds one simple command to the allow list.
func (p *Policy) judgeCommand(words []word) error {
	if !words[0].known {
		return errors.New("a command's name comes from an expansion, so it cannot be judged; write the name out")
	}
	fixed := 0 // how many words the longest matching entry has
	for _, entry := range p.allowed {
		if len(words) >= len(entry) && p.sameProgram(entry[0], words[0].text) &&
			slices.EqualFunc(entry[1:], words[1:len(entry)], func(want string, w word) bool { return w.known && w.text == want }) {
			fixed = max(fixed, len(entry))
		}
	}
	if fixed == 0 {
		return fmt.Errorf("%.60q is not allowed. %s", join(words), p.Summary())
	}
	return p.judgeListed(words, fixed)
}

// judgeListed judges a command whose first fixed words are those of an entry.
func (p *Policy) judgeListed(words []word, fixed int) error {
	name := filepath.Base(words[0].text)
	if fixed == 1 && runsCode(name) {
		return fmt.Errorf("%s runs code that the allow list cannot see", name)
	}
	if l, ok := launcherNamed(name); ok {
		return p.judgeLaunch(name, l, words[1:], fixed-1)
	}
	if runsCode(name) {
		return checkCode(name, words[1:], fixed-1)
	}
	return checkArguments(name, words[1:], fixed-1)
}

// sameProgram lets a name stand for the absolute path that PATH gives it, and the other way round.
func (p *Policy) sameProgram(listed, called string) bool {
	if listed == called {
		return true
	}
	if filepath.Base(listed) != filepath.Base(called) || filepath.Base(called) != called && !filepath.IsAbs(called) {
		return false
	}
	stat := func(name string) os.FileInfo {
		path, _ := proc.LookPath(name, "", p.environ)
		info, _ := os.Stat(path) // nil is the same as no file
		return info
	}
	return os.SameFile(stat(listed), stat(called))
}

func isOneOf(name, names string) bool { return slices.Contains(strings.Fields(names), name) }

// checkArguments refuses the options by which some everyday programs run another, or write where they seem to read.
// The first fixed arguments were written by the policy's owner.
func checkArguments(name string, args []word, fixed int) error {
	var refused func(i int, arg string) bool
	switch name {
	case "find":
		refused = func(_ int, arg string) bool {
			return isOneOf(arg, "-exec -execdir -ok -okdir -delete -fls -fprint -fprint0 -fprintf")
		}
	case "sort":
		refused = func(_ int, arg string) bool { return hasOption(arg, "o", "compress-program output") }
	case "rg":
		refused = func(_ int, arg string) bool { return hasOption(arg, "", "pre hostname-bin") }
	case "tar":
		refused = func(i int, arg string) bool {
			if i == 0 && !strings.HasPrefix(arg, "-") {
				arg = "-" + arg
			}
			return hasOption(arg, "IF", "to-command use-compress-program checkpoint-action info-script new-volume-script rsh-command rmt-command")
		}
	case "git":
		refused = func(i int, arg string) bool { return refusedByGit(args[0].text, i, arg) }
	case "printf", "test", "[", "wait":
		// These builtins of bash can be given a variable's name, and evaluate its index.
		if name == "printf" {
			args = args[:min(1, len(args))]
		}
		refused = func(_ int, arg string) bool {
			return hasOption(arg, "vR", "") || name == "wait" && hasOption(arg, "p", "")
		}
	default:
		return nil
	}
	for i, arg := range args {
		switch {
		case i < fixed && arg.known:
		case !arg.known:
			return fmt.Errorf("some options of %s run other programs, so its arguments must be written out, with patterns in quotes", name)
		case refused(i, arg.text):
			return fmt.Errorf("%s %.40s could run another program or write a file", name, arg.text)
		}
	}
	return nil
}

func refusedByGit(subcommand string, i int, arg string) bool {
	if i == 0 {
		return !isOneOf(arg, `--version version status log diff show blame branch tag describe shortlog reflog grep
			rev-parse rev-list ls-files ls-tree cat-file merge-base show-ref remote stash
			add commit checkout switch restore reset merge mv rm fetch pull push`)
	}
	letters := map[string]string{"grep": "O", "merge": "s", "pull": "s"}[subcommand]
	const names = "upload-pack receive-pack exec output open-files-in-pager ext-diff strategy"
	return strings.HasPrefix(arg, "ext::") || hasOption(arg, letters, names)
}

// hasOption reports whether arg holds one of the short options, or one of the long ones, even abbreviated.
func hasOption(arg, letters, names string) bool {
	if long, ok := strings.CutPrefix(arg, "--"); ok {
		long, _, _ = strings.Cut(long, "=")
		return long != "" && slices.ContainsFunc(strings.Fields(names), func(name string) bool { return strings.HasPrefix(name, long) })
	}
	return strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, letters)
}
