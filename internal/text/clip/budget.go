package clip

// A Share is the part of a result's room that something may take which is not its main content.
type Share int

// The shares, as divisors of the room.
const (
	// Half is for one of two parts of equal weight, such as stdout and stderr.
	Half Share = 2
	// Aside is for what accompanies the main content, such as the steps behind an answer.
	Aside Share = 4
	// Echo is for what only identifies the content, such as a title or the command that was run.
	Echo Share = 8
)

// Of returns the share of room, in characters.
func (s Share) Of(room int) int { return room / int(s) }

// NoteRoom is what a handler keeps free for a note that it can word only after filling the rest.
const NoteRoom = 200

// MostItems bounds how many items of any list can fit in room, so that a handler need not gather more.
func MostItems(room int) int { return room / len(`"x",`) }
