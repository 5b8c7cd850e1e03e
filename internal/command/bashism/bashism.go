// Package bashism tells a script that needs bash from one that any POSIX shell runs.
package bashism

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// MaxScript is the size of the longest script that is looked at, since its tree takes many times as much memory.
const MaxScript = 1 << 20

// Find returns the first thing in a script that only bash knows, in a few words, or "" if there is none.
// A script that bash cannot parse either has none. hasProgram says whether a program is installed.
func Find(script string, hasProgram func(name string) bool) string {
	if len(script) > MaxScript {
		return ""
	}
	if namesBash(script) {
		return "its #! line"
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(script), "")
	if err != nil {
		return ""
	}
	// The parser's POSIX mode accepts all of these, and a POSIX shell gives them another meaning or none.
	for node := range syntax.Preorder(file) {
		if found := inNode(node, hasProgram); found != "" {
			return found
		}
	}
	if _, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(script), ""); err != nil {
		return "its syntax"
	}
	return ""
}

// Note tells the model of a script that needs bash for something, and ran under another shell for a reason.
func Note(needed, shell, reason string) string {
	return fmt.Sprintf("The script needs bash (for %s), but ran under the POSIX shell %s, since %s. Check what it did.", needed, shell, reason)
}

func namesBash(script string) bool {
	line, _, _ := strings.Cut(script, "\n")
	line, ok := strings.CutPrefix(line, "#!")
	return ok && slices.ContainsFunc(strings.Fields(line), func(word string) bool { return path.Base(word) == "bash" })
}

func inNode(node syntax.Node, hasProgram func(string) bool) string {
	switch n := node.(type) {
	case *syntax.TestClause:
		return "[[ ]]"
	case *syntax.ArithmCmd:
		return "(( ))"
	case *syntax.LetClause:
		return "let"
	case *syntax.CoprocClause:
		return "coproc"
	case *syntax.TimeClause:
		// Other shells leave it to a program of that name, which can time only a simple command.
		if n.Stmt == nil || !isCall(n.Stmt.Cmd) || !hasProgram("time") {
			return "time"
		}
	case *syntax.DeclClause:
		return inDeclaration(n)
	case *syntax.Assign:
		if n.Append {
			return "+="
		}
	case *syntax.Redirect:
		return inRedirect(n)
	case *syntax.SglQuoted:
		if n.Dollar {
			return "$'…'"
		}
	case *syntax.ParamExp:
		if n.Param != nil && isBashVariable(n.Param.Value) {
			return "$" + n.Param.Value
		}
	case *syntax.BinaryArithm, *syntax.UnaryArithm, *syntax.ArithmExp:
		return inArithmetic(n)
	case *syntax.WordIter:
		return inWords(n.Items)
	case *syntax.CallExpr:
		if found := inWords(n.Args); found != "" {
			return found
		}
		return inCall(n.Args)
	}
	return ""
}

func isCall(command syntax.Command) bool {
	_, ok := command.(*syntax.CallExpr)
	return ok
}

func isOneOf(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

func isBashVariable(name string) bool {
	return strings.HasPrefix(name, "BASH") && name != "BASH_VERSION" || // a script that asks for that is ready for any shell
		isOneOf(name, "RANDOM SRANDOM SECONDS EPOCHSECONDS EPOCHREALTIME PIPESTATUS FUNCNAME LINENO EUID UID OSTYPE HOSTTYPE MACHTYPE")
}

func inDeclaration(d *syntax.DeclClause) string {
	name := d.Variant.Value
	if !isOneOf(name, "export readonly local") {
		return name
	}
	for _, arg := range d.Args {
		if arg.Name == nil && arg.Value != nil && strings.HasPrefix(arg.Value.Lit(), "-") && !isOneOf(arg.Value.Lit(), "-p --") {
			return name + " " + arg.Value.Lit()
		}
	}
	return ""
}

func inRedirect(r *syntax.Redirect) string {
	target := literal(r.Word)
	switch {
	case r.Op == syntax.RdrAll, r.Op == syntax.AppAll:
		return r.Op.String()
	case r.Op == syntax.DplOut && r.Word.Lit() != "" && strings.Trim(target, "0123456789-") != "":
		return ">& with a file"
	case strings.HasPrefix(target, "/dev/tcp/"), strings.HasPrefix(target, "/dev/udp/"):
		return target[:len("/dev/tcp")]
	case r.N != nil && len(r.N.Value) > 1:
		return "a descriptor above 9"
	}
	return ""
}

func inArithmetic(node syntax.Node) string {
	var operands []syntax.ArithmExpr
	switch n := node.(type) {
	case *syntax.ArithmExp:
		if n.Bracket {
			return "$[ ]"
		}
		operands = append(operands, n.X)
	case *syntax.UnaryArithm:
		if n.Op == syntax.Inc || n.Op == syntax.Dec {
			return n.Op.String()
		}
	case *syntax.BinaryArithm:
		if n.Op == syntax.Pow || n.Op == syntax.Comma {
			return n.Op.String()
		}
		operands = append(operands, n.X, n.Y)
	}
	for _, operand := range operands {
		if word, ok := operand.(*syntax.Word); ok && (isBashVariable(word.Lit()) || strings.Contains(literal(word), "#")) {
			return literal(word) + " in arithmetic"
		}
	}
	return ""
}

func inWords(words []*syntax.Word) string {
	for _, word := range words {
		split := *word // SplitBraces replaces the parts, which the walk has yet to visit
		syntax.SplitBraces(&split)
		for _, part := range split.Parts {
			if _, ok := part.(*syntax.BraceExp); ok {
				return "braces, as in {a,b}"
			}
		}
	}
	return ""
}

// literal returns the text that a word starts with, up to its first expansion.
func literal(word *syntax.Word) string {
	text, _ := literalParts(word.Parts)
	return text
}

func literalParts(parts []syntax.WordPart) (text string, whole bool) {
	var all strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			all.WriteString(part.Value)
		case *syntax.SglQuoted:
			all.WriteString(part.Value)
		case *syntax.DblQuoted:
			inner, whole := literalParts(part.Parts)
			all.WriteString(inner)
			if !whole {
				return all.String(), false
			}
		default:
			return all.String(), false
		}
	}
	return all.String(), true
}

// bashArguments matches, for a builtin of POSIX, the arguments that only bash gives a meaning.
var bashArguments = sync.OnceValue(func() map[string]*regexp.Regexp {
	return map[string]*regexp.Regexp{
		"echo":   regexp.MustCompile(`^-n?[eE][neE]*$`),
		"printf": regexp.MustCompile(`^-v|%q|%\(|\\[xuUe]`),
		"type":   regexp.MustCompile(`^-[aftpP]+$`),
		"set":    regexp.MustCompile(`^pipefail$|^-[a-z]*E`),
		"read":   regexp.MustCompile(`^-r?[adeinNstu]`),
		"trap":   regexp.MustCompile(`^(ERR|DEBUG|RETURN|SIG[A-Z]+)$`),
		"wait":   regexp.MustCompile(`^-[nfp]$`),
		"kill":   regexp.MustCompile(`^-SIG[A-Z]+$`),
		"test":   regexp.MustCompile(`^(==|-v)$`),
		"[":      regexp.MustCompile(`^(==|-v)$`),
	}
})

// inCall knows bash's own builtins, and what it adds to those of POSIX.
func inCall(words []*syntax.Word) string {
	if len(words) == 0 {
		return ""
	}
	name := words[0].Lit()
	if isOneOf(name, "source shopt pushd popd dirs mapfile readarray disown builtin compgen complete caller enable") {
		return name
	}
	args := words[1:]
	if isOneOf(name, "echo printf type") { // of these, only the first argument can be an option or a format
		args = args[:min(1, len(args))]
	}
	pattern := bashArguments()[name]
	if pattern == nil {
		return ""
	}
	for _, arg := range args {
		if found := pattern.FindString(literal(arg)); found != "" {
			return name + " " + found
		}
	}
	return ""
}
