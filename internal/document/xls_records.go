package document

import (
	"encoding/binary"
	"errors"
	"math"
	"unicode/utf16"
)

// The kinds of record in an .xls file, as [MS-XLS] numbers them.
const (
	xlsFormula     = 0x0006
	xlsEnd         = 0x000A
	xlsHeader      = 0x0014
	xlsFooter      = 0x0015
	xlsDate1904    = 0x0022
	xlsPassword    = 0x002F
	xlsFont        = 0x0031
	xlsContinue    = 0x003C
	xlsObject      = 0x005D
	xlsColumns     = 0x007D
	xlsSheet       = 0x0085
	xlsShortRun    = 0x00BD
	xlsMacros      = 0x00D3
	xlsRichLabel   = 0x00D6
	xlsStyle       = 0x00E0
	xlsMerged      = 0x00E5
	xlsTexts       = 0x00FC
	xlsSharedLabel = 0x00FD
	xlsTextBox     = 0x01B6
	xlsLink        = 0x01B8
	xlsNumber      = 0x0203
	xlsLabel       = 0x0204
	xlsBoolean     = 0x0205
	xlsFormulaText = 0x0207
	xlsRow         = 0x0208
	xlsShort       = 0x027E
	xlsFormat      = 0x041E
	xlsBegin       = 0x0809
)

// An xlsRecord is read from its start on. Past its end it gives zeros, and is marked as short.
type xlsRecord struct {
	kind  int
	data  []byte
	more  [][]byte // the records that continue it
	short bool
}

var errCutShort = errors.New("one of its records is cut short")

// nextRecord returns the record at the start of a stream, with those that continue it, and the rest of the stream.
func nextRecord(stream []byte) (r *xlsRecord, rest []byte, err error) {
	for r == nil || len(stream) >= 2 && binary.LittleEndian.Uint16(stream) == xlsContinue {
		if len(stream) < 4 || len(stream) < 4+int(binary.LittleEndian.Uint16(stream[2:])) {
			return nil, nil, errCutShort
		}
		data := stream[4 : 4+int(binary.LittleEndian.Uint16(stream[2:]))]
		if r == nil {
			r = &xlsRecord{kind: int(binary.LittleEndian.Uint16(stream)), data: data}
		} else {
			r.more = append(r.more, data)
		}
		stream = stream[4+len(data):]
	}
	return r, stream, nil
}

// goOn moves to the next piece if this one is used up, and reports whether it did.
func (r *xlsRecord) goOn() bool {
	if len(r.data) > 0 || len(r.more) == 0 {
		return false
	}
	r.data = r.more[0]
	r.more = r.more[1:]
	return true
}

// number reads one of so many bytes.
func (r *xlsRecord) number(size int) (n int) {
	for i := range size {
		r.goOn()
		if len(r.data) == 0 {
			r.short = true
			return 0
		}
		n |= int(r.data[0]) << (8 * i)
		r.data = r.data[1:]
	}
	return n
}

func (r *xlsRecord) skip(size int) {
	for ; size > 0 && !r.short; size-- {
		r.number(1)
	}
}

func (r *xlsRecord) bits() uint64 {
	return uint64(uint32(r.number(4))) | uint64(uint32(r.number(4)))<<32
}

// shortNumber reads one that is packed in four bytes, as a whole number or the top of a double, perhaps in hundredths.
func (r *xlsRecord) shortNumber() float64 {
	packed := uint32(r.number(4))
	value := math.Float64frombits(uint64(packed&^3) << 32)
	if packed&2 != 0 {
		value = float64(int32(packed) >> 2)
	}
	if packed&1 != 0 {
		value /= 100
	}
	return value
}

// A fontChange says from which character on a text has a font.
type fontChange struct{ at, font int }

// richText reads a text of so many characters, which starts with flags that say what follows it.
func (r *xlsRecord) richText(length int) (units []uint16, changes []fontChange) {
	flags := r.number(1)
	count, readings := 0, 0
	if flags&8 != 0 {
		count = r.number(2)
	}
	if flags&4 != 0 {
		readings = r.number(4)
	}
	for len(units) < length && !r.short {
		// Each piece says anew whether its characters take one byte or two.
		if r.goOn() {
			flags = r.number(1)
		}
		units = append(units, uint16(r.number(1+flags&1)))
	}
	for ; count > 0 && !r.short; count-- {
		changes = append(changes, fontChange{r.number(2), r.number(2)})
	}
	r.skip(readings)
	return units, changes
}

func (r *xlsRecord) text(length int) string {
	units, _ := r.richText(length)
	return string(utf16.Decode(units))
}

// wideText reads up to so many characters of two bytes, and ends at a zero.
func (r *xlsRecord) wideText(length int) string {
	var units []uint16
	for ended := false; length > 0 && !r.short; length-- {
		unit := uint16(r.number(2))
		ended = ended || unit == 0
		if !ended {
			units = append(units, unit)
		}
	}
	return string(utf16.Decode(units))
}
