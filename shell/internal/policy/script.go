package policy

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/mcps/mcps/internal/text/clip"
)

// maxScript bounds the parser's work, and with it the depth of its recursion.
const maxScript = 64 << 10

func (p *Policy) judgeScript(script string, inBash bool) (args []string, err error) {
	strict := len(p.allowed) > 0 || p.withoutShell
	if strict {
		if err := checkText(script); err != nil {
			return nil, err
		}
	} else if len(script) > maxScript {
		return nil, p.checkUnparsed(script)
	}
	dialects := p.dialects
	if inBash {
		dialects = []syntax.LangVariant{syntax.LangBash}
	}
	for _, dialect := range dialects {
		file, err := syntax.NewParser(syntax.Variant(dialect), syntax.KeepComments(true)).Parse(strings.NewReader(script), "")
		switch {
		case err != nil && strict:
			return nil, fmt.Errorf("the script cannot be parsed: %w", err)
		case err != nil:
			return nil, p.checkUnparsed(script) // the shell may know a syntax that we do not
		}
		for node := range syntax.Preorder(file) {
			if err := p.judgeNode(node, script); err != nil {
				return nil, err
			}
		}
		if p.withoutShell {
			return plainCommand(file)
		}
	}
	return nil, nil
}

// checkText refuses what shells and the parser are known to read differently.
func checkText(script string) error {
	switch {
	case len(script) > maxScript:
		return fmt.Errorf("a script may have at most %d bytes", maxScript)
	case strings.Contains(script, "\r"):
		return errors.New("the script holds a carriage return; end lines with a newline alone")
	case regexp.MustCompile(`[^ \t]\\\n`).MatchString(script), strings.Contains(script, "\\\n") && strings.Contains(script, "<<"):
		return errors.New("a line may end in a backslash only after a space, and not near a here-document")
	}
	return nil
}

func (p *Policy) judgeNode(node syntax.Node, script string) error {
	if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		words := readWords(call.Args)
		// With its quotes removed, as r""m is rm.
		if err := p.checkBlocks(join(words)); err != nil {
			return err
		}
		if len(p.allowed) > 0 {
			if err := p.judgeCommand(words); err != nil {
				return err
			}
		}
	}
	if len(p.allowed) == 0 {
		return nil
	}
	start := min(int(node.Pos().Offset()), len(script))
	end := min(max(int(node.End().Offset()), start), len(script))
	source := script[start:end]
	if reason := objection(node, source); reason != "" {
		return fmt.Errorf("%q %s", clip.Abbreviate(source, 60), reason)
	}
	return nil
}

// objection says why a piece of syntax could do more than run allowed commands. What it does not know, it objects to.
func objection(node syntax.Node, source string) string {
	const unjudgeable = "cannot be judged before it runs; write it more plainly"
	fine := false
	switch n := node.(type) {
	case *syntax.File, *syntax.BinaryCmd, *syntax.Subshell, *syntax.Block, *syntax.IfClause, *syntax.WhileClause,
		*syntax.ForClause, *syntax.CaseClause, *syntax.CaseItem, *syntax.TimeClause, *syntax.Word, *syntax.Lit,
		*syntax.SglQuoted, *syntax.DblQuoted, *syntax.ProcSubst:
		fine = true
	case *syntax.Stmt:
		fine = n.Cmd != nil // $(<file) reads a file without a command
	case *syntax.Comment:
		fine = !strings.Contains(n.Text, "\\\n") && !strings.HasSuffix(n.Text, `\`)
	case *syntax.CmdSubst:
		fine = !n.TempFile && !n.ReplyVar && (!n.Backquotes || !strings.ContainsAny(source, `\'"#`))
	case *syntax.ParamExp:
		// Indexes, slices and indirection evaluate a variable's text, which can hold a command.
		fine = regexp.MustCompile(`^\$(\w+|[@*#?$!-]|\{#?\w+\}|\{\w+(:?[-+]|##?|%%?)[\w ./*?,:-]*\})$`).MatchString(source)
	case *syntax.ArithmExp, *syntax.BinaryArithm, *syntax.UnaryArithm, *syntax.ParenArithm:
		fine = strings.Trim(strings.TrimPrefix(source, "$"), "0123456789+-*/%() ") == ""
	case *syntax.Assign:
		fine = n.Name != nil && n.Index == nil && n.Array == nil
	case *syntax.WordIter:
		return variableObjection(n.Name.Value, false)
	case *syntax.CallExpr:
		for _, assign := range n.Assigns {
			if assign.Name == nil {
				return unjudgeable
			}
			if reason := variableObjection(assign.Name.Value, len(n.Args) > 0); reason != "" {
				return reason
			}
		}
		fine = true
	case *syntax.Redirect:
		return redirectObjection(n)
	}
	if fine {
		return ""
	}
	return unjudgeable
}

// variableObjection lets a script keep variables of its own, which have lower-case names and reach no program.
func variableObjection(name string, exported bool) string {
	if name == "LANG" || name == "LC_ALL" || name == "TZ" || !exported && (len(name) == 1 || name != strings.ToUpper(name)) {
		return ""
	}
	return "sets " + name + ", which could change what a command runs; only the script's own lower-case variables may be set"
}

func redirectObjection(r *syntax.Redirect) string {
	target := readWord(r.Word)
	if r.N != nil && strings.Trim(r.N.Value, "0123456789") != "" {
		return "sets a variable"
	}
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return ""
	case syntax.RdrIn:
		if target.known && !strings.HasPrefix(target.text, "/dev/tcp/") && !strings.HasPrefix(target.text, "/dev/udp/") {
			return ""
		}
		return "must name a file plainly"
	case syntax.DplIn, syntax.DplOut:
		if target.known && strings.Trim(target.text, "0123456789-") == "" && len(target.text) == 1 {
			return ""
		}
	}
	if target.known && (target.text == "/dev/null" || target.text == "/dev/stdout" || target.text == "/dev/stderr") {
		return ""
	}
	return "writes a file, which only an allowed command may do"
}

// plainCommand returns the words of a script that is one command and needs no shell.
func plainCommand(file *syntax.File) ([]string, error) {
	refusal := errors.New("use_shell_execution is false, so give one plain command: no pipes, lists, redirections, variables or globs")
	if len(file.Stmts) != 1 {
		return nil, refusal
	}
	stmt := file.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || stmt.Background || stmt.Negated || len(stmt.Redirs) > 0 || len(call.Assigns) > 0 {
		return nil, refusal
	}
	var args []string
	for _, w := range readWords(call.Args) {
		if !w.known {
			return nil, refusal
		}
		args = append(args, w.text)
	}
	return args, nil
}
