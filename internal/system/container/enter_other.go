//go:build !linux

package container

// Enter does nothing, since the images are of Linux.
func Enter(bool) error { return nil }

func (*Container) owner() (user, group int, ok bool) { return 0, 0, false }
