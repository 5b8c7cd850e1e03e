package activity

import (
	"encoding/json"
	"slices"
	"sync"
	"time"
)

const (
	keptCalls  = 100 // of each key, so that a busy one does not push out the others'
	keptResult = 20000
	keptError  = 300
	chartHours = 24
)

// A history remembers the latest calls, and counts those of the last day.
type history struct {
	mu     sync.Mutex
	lastID int
	byKey  map[string]*keyHistory
}

type keyHistory struct {
	calls []Call
	hours [chartHours]Hour // each at the index of its time of day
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
	// These are sent only when a call is opened.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Result    string          `json:"result,omitempty"`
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
	own.calls = append(own.calls[max(0, len(own.calls)+1-keptCalls):], call)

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
		calls = append(calls, own.calls...)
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
