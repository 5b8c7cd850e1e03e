//go:build unix

package safefile

import (
	"io/fs"
	"os"
	"testing"
)

func TestANewStoreIsPrivateUnlessItsFolderIsShared(t *testing.T) {
	for folderMode, want := range map[fs.FileMode]fs.FileMode{0o755: 0o600, 0o775: 0o660, 0o777 | fs.ModeSticky: 0o600} {
		folder := t.TempDir()
		if err := os.Chmod(folder, folderMode); err != nil {
			t.Fatal(err)
		}
		if err := WriteStore(folder+"/store", nil); err != nil {
			t.Fatal(err)
		}
		if info, err := os.Stat(folder + "/store"); err != nil || info.Mode() != want {
			t.Errorf("in %v: %v, %v", folderMode, info.Mode(), err)
		}
	}
}
