package bert

import "golang.org/x/sys/cpu"

//go:noescape
func tileAVX512(out *row, a *float32, rowStep, columnStep int, b *row, columns int)

//go:noescape
func tileAVX2(out *row, a *float32, rowStep, columnStep int, b *row, columns int)

// kernels returns those that this processor can run, the fastest first.
func kernels() (usable []kernel) {
	if cpu.X86.HasAVX512F {
		usable = append(usable, tile(tileAVX512).kernel(8))
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		usable = append(usable, tile(tileAVX2).kernel(4))
	}
	return append(usable, multiplyPlain)
}
