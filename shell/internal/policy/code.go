package policy

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// plainName returns a program's name without its version, as python for python3.12.
func plainName(program string) string {
	name := filepath.Base(program)
	if name == "." {
		return "source"
	}
	return strings.TrimRight(strings.TrimSuffix(name, ".exe"), "0123456789.")
}

func isInterpreter(program string) bool {
	return isOneOf(plainName(program), `sh bash dash ash zsh ksh mksh csh tcsh fish pwsh powershell cmd source
		python pypy perl ruby node nodejs deno bun php lua tclsh awk gawk mawk nawk`)
}

// takesCode reports whether any argument of a program may be code, or may change what later commands mean.
func takesCode(program string) bool {
	return isOneOf(plainName(program), `su runuser watch script parallel
		eval trap alias builtin enable hash set shopt unset export declare typeset local readonly
		read mapfile readarray getopts let fc bind compgen complete jobs`)
}

// runsCode reports whether a program is refused when an entry lists it by its name alone.
func runsCode(program string) bool {
	return isInterpreter(program) || takesCode(program) ||
		isOneOf(plainName(program), "busybox sudo doas chroot setsid stdbuf ionice flock strace unshare nsenter")
}

// checkCode lets a program that runs code run only the code that its entry names, in the first fixed arguments.
func checkCode(name string, args []word, fixed int) error {
	listed, added := args[:fixed], args[fixed:]
	switch {
	case isInterpreter(name) && namesScript(listed):
		return nil
	case isInterpreter(name) && len(args) == 1 && onlyInforms(name, args[0].text):
		return nil
	case name == "read" && !slices.ContainsFunc(added, isNoOwnVariable):
		return nil
	case takesCode(name) && len(added) == 0 && !slices.ContainsFunc(listed, func(w word) bool { return !w.known }):
		return nil
	}
	return fmt.Errorf("%s runs code that the allow list cannot see; its entry must name all that it is to run", name)
}

// namesScript reports whether an interpreter's arguments say what it is to run, so that further ones are only data.
func namesScript(args []word) bool {
	previous := ""
	for _, arg := range args {
		isOption := strings.HasPrefix(arg.text, "-") || strings.HasPrefix(arg.text, "+")
		// A bare word after an option may be that option's value, as in bash -o pipefail.
		mayBeValue := previous != "" && !isOneOf(previous, "-- -m -e -f -r -File -Command") && !strings.HasSuffix(previous, "c")
		switch {
		case !arg.known, arg.text == "-", arg.text == "-s":
			return false
		case isOption:
			previous = arg.text
		case mayBeValue && !strings.ContainsAny(arg.text, "/."):
			previous = ""
		default:
			return true
		}
	}
	return false
}

// onlyInforms reports whether an option makes an interpreter print something and exit. To shells and Python, -v means verbose.
func onlyInforms(name, option string) bool {
	return isOneOf(option, "--version --help") ||
		option == "-V" && isOneOf(plainName(name), "python pypy perl") ||
		option == "-v" && isOneOf(plainName(name), "node nodejs deno bun php perl ruby lua")
}

func isNoOwnVariable(w word) bool {
	return !w.known || !syntax.ValidName(w.text) || variableObjection(w.text, false) != ""
}
