//go:build !linux

package proc

// Reading cannot be known without Linux's /proc.
func (p *Process) Reading() Reading { return MayBeReading }

// Programs cannot be known without Linux's /proc.
func (p *Process) Programs() []string { return nil }
