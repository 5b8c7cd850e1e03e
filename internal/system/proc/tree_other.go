//go:build unix && !linux

package proc

import "syscall"

// signal sends sig to the process group, and reports whether there was one.
func (t *tree) signal(sig syscall.Signal) bool { return t.signalGroup(sig) }

func (t *tree) alive() bool { return t.signal(0) }
