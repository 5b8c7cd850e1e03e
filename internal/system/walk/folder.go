package walk

import (
	"os"
	"sync/atomic"

	"github.com/mcps/mcps/internal/system/roots"
)

// A folder stays open while its entries are in use. Opening them through it
// spares the system a lookup of each whole path.
type folder struct {
	roots.Place
	file  *os.File // nil if it could not be opened
	users atomic.Int32
}

func (f *folder) hold() { f.users.Add(1) }

func (f *folder) release() {
	if f.users.Add(-1) == 0 && f.file != nil {
		f.file.Close()
	}
}
