package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mcps/mcps/internal/store/datadir"
	"github.com/mcps/mcps/internal/system/container"
	"github.com/mcps/mcps/ssh/internal/hostkeys"
)

// keepKeysInContainer sends new host keys to a file that outlasts the container, or says that there is none.
// isChosen means that the user has named the files.
func (c *client) keepKeysInContainer(rules *hostkeys.Rules, isChosen bool) {
	box := c.env.Container
	if box == nil || len(rules.UserFiles) == 0 {
		return
	}
	if !isChosen {
		// It is read in either case, so that mounting ~/.ssh later forgets no key.
		onVolume := filepath.Join(container.Data, "known_hosts")
		usual := rules.UserFiles[0]
		if box.Keeps(usual) && datadir.CheckWritable(filepath.Dir(usual)) == nil {
			rules.UserFiles = append(rules.UserFiles, onVolume)
		} else {
			rules.UserFiles = slices.Insert(rules.UserFiles, 0, onVolume)
		}
	}
	if file := rules.UserFiles[0]; !box.Keeps(file) {
		rules.Unkept = fmt.Errorf("%s would end with this container; to keep it, add -v mcps-ssh:%s to docker run", file, filepath.Dir(file))
	}
}
