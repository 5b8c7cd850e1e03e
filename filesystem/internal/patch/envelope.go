package patch

import (
	"errors"
	"strings"
)

const (
	beginPatch = "*** Begin Patch"
	endPatch   = "*** End Patch"
	addFile    = "*** Add File:"
	updateFile = "*** Update File:"
	deleteFile = "*** Delete File:"
	moveTo     = "*** Move to:"
	endOfFile  = "*** End of File"
)

// envelope reads the form that starts with "*** Begin Patch".
func (p *parser) envelope() error {
	open := false // a patch has begun and not ended
	ended := false
	for p.more() {
		text := p.peek(0)
		var err error
		switch {
		case strings.HasPrefix(text, beginPatch):
			open = true
			ended = false
			p.at++
		case strings.HasPrefix(text, endPatch):
			open = false
			ended = true
			p.at++
		case hasPrefix(text, addFile, updateFile, deleteFile):
			err = p.envelopeFile()
		case ended || strings.TrimSpace(text) == "":
			p.at++
		default:
			err = errNoSign
		}
		if err != nil {
			return err
		}
	}
	if open {
		p.at--
		return errors.New(`"*** End Patch" is missing, so the patch may have been cut short`)
	}
	return nil
}

// argument returns what follows the colon in a line such as "*** Add File: a.txt".
func (p *parser) argument() (string, error) {
	_, path, _ := strings.Cut(p.peek(0), ":")
	if strings.TrimSpace(path) == "" {
		return "", errors.New("a path must follow the colon")
	}
	p.at++
	return strings.TrimSpace(path), nil
}

func (p *parser) envelopeFile() error {
	header := p.peek(0)
	path, err := p.argument()
	if err != nil {
		return err
	}
	file := File{From: path, To: path}
	switch {
	case strings.HasPrefix(header, deleteFile):
		file.To = ""
	case strings.HasPrefix(header, addFile):
		file.From = ""
		var h Hunk
		p.body(&h, func() bool { return !strings.HasPrefix(p.peek(0), "+") && p.peek(0) != "" })
		for i := range h.lines {
			h.lines[i].sign = '+' // also an empty line that was given without it
		}
		file.Hunks = []Hunk{h}
	default:
		if strings.HasPrefix(p.peek(0), moveTo) {
			file.To, err = p.argument()
		}
		file.Hunks = p.envelopeHunks()
	}
	p.files = append(p.files, file)
	return err
}

func (p *parser) envelopeHunks() (hunks []Hunk) {
	for p.more() && (isBodyLine(p.peek(0)) || strings.HasPrefix(p.peek(0), "@@")) {
		var h Hunk
		for ; strings.HasPrefix(p.peek(0), "@@"); p.at++ {
			if numbers := parseHunkHeader(p.peek(0)); numbers.given {
				h.start = numbers.start // a model may mix the two forms
				h.numbered = true
			} else if anchor := strings.Trim(p.peek(0)[len("@@"):], " \t"); anchor != "" && anchor != "@@" {
				h.anchors = append(h.anchors, strings.TrimSuffix(anchor, " @@"))
			}
		}
		p.body(&h, func() bool { return false })
		if strings.HasPrefix(p.peek(0), endOfFile) {
			h.atEnd = true
			p.at++
		}
		if len(h.lines) > 0 {
			hunks = append(hunks, h)
		}
	}
	return hunks
}
