package command

import (
	"fmt"

	"github.com/mcps/mcps/internal/command/output"
	"github.com/mcps/mcps/internal/system/terminal"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

// A reading says how a job's new output is to be shown.
type reading struct {
	room   int
	base64 bool
	final  bool // no more output will follow
	need   need
	// keep, if set, is called when the result leaves something out that read_output could give.
	keep func()
}

// unread returns a job's new output, and a note on whatever that leaves out.
func (s *Store) unread(j *job, r reading) (Output, note.List, error) {
	var screen terminal.Screen
	if j.terminal != nil {
		screen = j.terminal.Look()
	}
	shown := Output{Screen: clip.Head(screen.Text, s.screenRoom(r.room)), Waiting: r.need != noInput}
	excerpt, err := j.log.Unread(r.room-clip.Size(shown.Screen), r.base64, r.final)
	shown.Output = excerpt.Output

	var notes note.List
	framesHidden := screen.Text != "" && screen.Complete && shown.Screen == screen.Text && !excerpt.Truncated && excerpt.Stdout != ""
	if framesHidden {
		shown.Stdout = ""
		notes.Add("The program redrew its lines; read_output has the earlier ones.")
	}
	if shown.Screen != screen.Text {
		shown.Truncated = true
		notes.Add("The end of the screen did not fit; the user can raise MCP_MAX_OUTPUT.")
	}
	// Past the quota nothing is kept, so under a small one there is no rest to read.
	pageable := excerpt.Truncated && (!excerpt.Capped || s.Quota > r.room) && excerpt.Unkept == nil
	if r.keep != nil && (pageable || framesHidden || excerpt.Collapsed) {
		r.keep()
	}
	notes.Add(s.cutNotes(excerpt, pageable)...)
	switch r.need {
	case certainInput:
		notes.Add("It is waiting for input: use send_input.")
	case likelyInput:
		notes.Add("It seems to be waiting for input: use send_input.")
	case noInput:
	}
	if screen.Text != "" && !r.final {
		notes.Add(fmt.Sprintf("The cursor is at row %d, column %d.", screen.Row, screen.Column))
	}
	return shown, notes, err
}

func (s *Store) screenRoom(room int) int {
	if s.Quota > 0 {
		return min(clip.Half.Of(room), s.Quota)
	}
	return clip.Half.Of(room)
}

func (s *Store) cutNotes(e output.Excerpt, pageable bool) []string {
	var notes []string
	if e.Lost {
		notes = append(notes, s.lostNote())
	}
	if e.Unkept != nil {
		notes = append(notes, fmt.Sprintf("What is left out here could not be kept (%v), so it cannot be read later.", e.Unkept))
	}
	if e.Capped {
		notes = append(notes, s.cappedNote())
	}
	if pageable && e.StdoutDropped > 0 {
		notes = append(notes, fmt.Sprintf("read_output with offset=%d returns the rest of stdout.", e.StdoutOffset))
	}
	if pageable && e.StderrDropped > 0 {
		notes = append(notes, fmt.Sprintf("read_output with stream=stderr and offset=%d returns the rest of stderr.", e.StderrOffset))
	}
	if pageable && e.StdoutDropped+e.StderrDropped > 0 {
		notes = append(notes, "With a pattern it searches all of it.")
	}
	if e.Collapsed && e.Unkept == nil {
		notes = append(notes, "Lines that were rewritten, as by a progress bar, show their last state; read_output has every one.")
	}
	return append(notes, e.BinaryNote())
}

func (s *Store) lostNote() string {
	return "The oldest output passed " + s.KeptSetting + " and was not kept."
}

func (s *Store) cappedNote() string { return "Output past " + s.QuotaSetting + " was not kept." }
