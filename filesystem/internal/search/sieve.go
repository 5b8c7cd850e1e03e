package search

import "math"

const (
	// probes is how many bytes of a run are tested at once, and lanes how many runs have tests of their own.
	probes = 4
	lanes  = 8
	// block is how many positions sift tests at a time.
	block = 32
	// slack is how far past the end of a text sift would read, to test its last position.
	slack = block + maxRun
)

// What the ways of finding candidates cost, in the time that it takes to check one candidate line.
// They are rounded from BenchmarkFinders.
const (
	needleCost    = 3e-4 // for each byte
	sieveCost     = 1e-3
	automatonCost = 2e-2
	stopCost      = 0.2 // for each place at which the vector loop stops
)

// A sieve finds any of several runs in one pass. It looks up each half of a byte in a table of 16, which says
// in which runs that half may stand, and processors do 32 such look-ups at once. The idea is that of Hyperscan's Teddy.
type sieve struct {
	tables  tables
	runs    []run
	anchors []int // where the probes begin in each run
	// stops is the chance that the probes pass at a position.
	stops float64
}

// tables has a bit for each lane. sieve_amd64.s knows its layout.
type tables struct {
	low, high [probes][16]byte
	offsets   [probes]int
}

func newSieve(runs []run) *sieve {
	s := &sieve{runs: runs}
	s.tables.offsets = [probes]int{0, 1, 2, 3}
	if len(runs) == 1 {
		s.tables.offsets = rarestPlaces(runs[0])
	}
	for i, r := range runs {
		anchor := 0
		for at := 1; len(runs) > 1 && at+probes <= len(r); at++ {
			if s.probed(r[at:]).chance() < s.probed(r[anchor:]).chance() {
				anchor = at
			}
		}
		s.anchors = append(s.anchors, anchor)
		probed := s.probed(r[anchor:])
		s.stops += probed.chance()
		for probe, set := range probed {
			for b := range math.MaxUint8 + 1 {
				if set.has(byte(b)) {
					s.tables.low[probe][b%16] |= 1 << (i % lanes)
					s.tables.high[probe][b/16] |= 1 << (i % lanes)
				}
			}
		}
	}
	return s
}

// probed returns the sets that the probes test. Past the end of a run, any byte will do.
func (s *sieve) probed(r run) (sets run) {
	for _, offset := range s.tables.offsets {
		set := byteSet{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}
		if offset < len(r) {
			set = r[offset]
		}
		sets = append(sets, set)
	}
	return sets
}

// rarestPlaces chooses the probes for one run. Of equal places it takes the later one, and then the earlier,
// since bytes that are far apart depend less on each other.
func rarestPlaces(r run) (offsets [probes]int) {
	var chosen run
	taken := map[int]bool{}
	for probe := range offsets {
		least := math.Inf(1)
		for place := range r {
			weight := r.weight(place, chosen)
			if !taken[place] && (weight < least || weight == least && probe%2 == 0) {
				least = weight
				offsets[probe] = place
			}
		}
		taken[offsets[probe]] = true
		chosen = append(chosen, r[offsets[probe]])
	}
	return offsets
}

func (s *sieve) cost() float64 { return sieveCost + stopCost*s.stops + chanceOfAny(s.runs) }

// index returns a position in the first run that text has from a position on, or len(text).
func (s *sieve) index(text []byte, from int) int {
	// What lies beyond the text in its buffer can only stop the loop early, and saves testing the last bytes one by one.
	padded := text[:min(cap(text), len(text)+slack)]
	for at := from; at < len(text); at++ {
		at += sift(padded[at:], &s.tables)
		for i, r := range s.runs {
			if start := at - s.anchors[i]; start >= from && at < len(text) && r.starts(text[start:]) {
				return at
			}
		}
	}
	return len(text)
}
