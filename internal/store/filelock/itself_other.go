//go:build !linux

package filelock

import "io/fs"

// Only Linux mounts single files.
func lockItself(string, bool) (release func(), err error) { return func() {}, nil }

// Detached reports whether a path leads to a file that has been deleted or replaced, which it cannot here.
func Detached(string, fs.FileInfo) bool { return false }
