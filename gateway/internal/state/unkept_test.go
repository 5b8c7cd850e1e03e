package state

import (
	"testing"
	"time"

	"github.com/mcps/mcps/internal/system/container"
	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestAFolderThatEndsWithItsContainerTakesNothingThatMustLast(t *testing.T) {
	store := InContainer(t.TempDir(), &container.Container{}) // which has no mounts
	servetest.Must(t, Table[int]{Store: store, Kind: "approvals", Lifetime: time.Hour}.Put(t.Context(), "a", 1))
	for _, lifetime := range []time.Duration{2 * shortLife, Forever} {
		table := Table[int]{Store: store, Kind: "revocations", Lifetime: lifetime}
		servetest.Contains(t, table.Put(t.Context(), "a", 1).Error(), "-v mcps-data:")
		stored, err := table.List(t.Context())
		servetest.Must(t, err)
		servetest.Equal(t, len(stored), 0)
	}
}
