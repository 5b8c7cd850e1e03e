package policy

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// JudgeInput refuses text that is to be typed on a terminal, or lets it through.
// The text starts with the part of its first line that has been typed already.
func (p *Policy) JudgeInput(text string) error {
	if err := p.judgeInput(text); err != nil {
		return fmt.Errorf("refused by the policy: %w", err)
	}
	return nil
}

func (p *Policy) judgeInput(text string) error {
	const interrupt, endOfInput = "\x03", "\x04"
	text = strings.NewReplacer(interrupt, "\n", endOfInput, "").Replace(text)
	switch {
	case p.listsAllowed():
		return errors.New("what a program does with typed input cannot be held to the allow list")
	case len(p.blocked) == 0:
		return nil
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }):
		return errors.New("a key or tab that edits the line would hide it from the block list; use only text, Enter, ctrl+c and ctrl+d")
	}
	if err := p.checkBlocks(text); err != nil {
		return err
	}
	// A shell may be reading it.
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
		if _, err := p.judgeScript(line, true); err != nil {
			return err
		}
	}
	return nil
}

// checkUnparsed holds a script that cannot be parsed to the block list, roughly as a shell would read its words.
func (p *Policy) checkUnparsed(script string) error {
	plain := strings.NewReplacer("\\\n", "", `\`, "", `"`, "", "'", "").Replace(script)
	for command := range strings.FieldsFuncSeq(plain, func(r rune) bool { return strings.ContainsRune("\n;&|(){}`", r) }) {
		if err := p.checkBlocks(strings.Join(strings.Fields(command), " ")); err != nil {
			return err
		}
	}
	return nil
}
