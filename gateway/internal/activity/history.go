package activity

import (
	"slices"
	"sync"
	"time"
)

const (
	// keptCalls is how many calls that worked are kept, and how many that did not.
	// It is for each key, so that a busy one pushes out no other's.
	keptCalls = 100
	// keptDetails is the most bytes of a key's arguments and results.
	keptDetails = 16 << 20
	keptError   = 300
	chartHours  = 24
)

// A history remembers the latest calls, and counts those of the last day.
type history struct {
	mu     sync.Mutex
	lastID int
	byKey  map[string]*keyHistory
}

type keyHistory struct {
	worked, failed []Call
	size           int              // of their details
	hours          [chartHours]Hour // each at the index of its time of day
}

// A Call is one that has ended.
type Call struct {
	ID           int       `json:"id"`
	Time         time.Time `json:"time"`
	Tool         string    `json:"tool"`
	Key          string    `json:"key"`
	Milliseconds float64   `json:"ms"`
	Outcome      string    `json:"outcome"`
	Error        string    `json:"error,omitempty"`
	// Details is nil once later calls have needed the room.
	*Details
}

// An Hour counts the calls that ended in it.
type Hour struct {
	Start        time.Time `json:"start"`
	Calls        int       `json:"calls"`
	Errors       int       `json:"errors"`
	Milliseconds float64   `json:"ms"` // of all its calls together
}

func (h *history) add(call Call) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byKey == nil {
		h.byKey = map[string]*keyHistory{}
	}
	own := h.byKey[call.Key]
	if own == nil {
		own = &keyHistory{}
		h.byKey[call.Key] = own
	}
	h.lastID++
	call.ID = h.lastID
	own.keep(call)

	start := call.Time.Truncate(time.Hour)
	counted := &own.hours[start.UTC().Hour()]
	if !counted.Start.Equal(start) {
		*counted = Hour{Start: start}
	}
	counted.Calls++
	counted.Milliseconds += call.Milliseconds
	if call.Outcome != "ok" {
		counted.Errors++
	}
}

func (h *keyHistory) keep(call Call) {
	list := &h.worked
	if call.Outcome != "ok" {
		list = &h.failed
	}
	if len(*list) == keptCalls {
		h.dropDetails(&(*list)[0])
		*list = (*list)[1:]
	}
	for _, earlier := range [][]Call{h.worked, h.failed} {
		for i := 0; i < len(earlier) && h.size+call.size > keptDetails; i++ {
			h.dropDetails(&earlier[i])
		}
	}
	*list = append(*list, call)
	h.size += call.size
}

func (h *keyHistory) dropDetails(call *Call) {
	if call.Details != nil {
		h.size -= call.size
		call.Details = nil
	}
}

// seenBy returns the calls that a key may see, newest first, and the hours of the last day, oldest first.
func (h *history) seenBy(sees func(key string) bool) ([]Call, []Hour) {
	calls, hours := []Call{}, make([]Hour, chartHours)
	for i := range hours {
		hours[i].Start = time.Now().Truncate(time.Hour).Add(time.Duration(i+1-chartHours) * time.Hour)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for name, own := range h.byKey {
		if !sees(name) {
			continue
		}
		calls = append(append(calls, own.worked...), own.failed...)
		for i := range hours {
			if counted := own.hours[hours[i].Start.UTC().Hour()]; counted.Start.Equal(hours[i].Start) {
				hours[i].Calls += counted.Calls
				hours[i].Errors += counted.Errors
				hours[i].Milliseconds += counted.Milliseconds
			}
		}
	}
	slices.SortFunc(calls, func(a, b Call) int { return b.ID - a.ID })
	return calls, hours
}
