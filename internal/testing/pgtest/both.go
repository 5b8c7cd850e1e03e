package pgtest

import (
	"path/filepath"
	"testing"
)

// OnBothStores runs each test on an empty file and on an empty database. A test
// is given the setting that selects its store, whose name starts with prefix.
func OnBothStores(t *testing.T, prefix string, tests map[string]func(t *testing.T, store string)) {
	t.Run("file", func(t *testing.T) {
		for name, test := range tests {
			t.Run(name, func(t *testing.T) { test(t, prefix+"_FILE_PATH="+filepath.Join(t.TempDir(), "new", "store.json")) })
		}
	})
	t.Run("postgres", func(t *testing.T) {
		cluster := Start(t)
		for name, test := range tests {
			t.Run(name, func(t *testing.T) { test(t, prefix+"_DATABASE_URL="+cluster.URL(t)) })
		}
	})
}
