package bert

//go:noescape
func tileNEON(out *row, a *float32, rowStep, columnStep int, b *row, columns int)

// kernels returns those that this processor can run, the fastest first.
func kernels() []kernel { return []kernel{tile(tileNEON).kernel(4), multiplyPlain} }
