//go:build !linux

package sandbox

import "errors"

func kernelVersion() int { return 0 }

func (*Sandbox) exec(string, []string, []string) error { return errors.ErrUnsupported }
