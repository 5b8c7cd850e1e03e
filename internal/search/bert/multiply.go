package bert

// lanes is how many tokens go through the network side by side: one AVX-512 register, or two of AVX2.
// With the tokens in the lanes, weights are read one number at a time, so they are used just as their file has them.
const lanes = 16

// rowsAtOnce divides the number of rows of every product.
const rowsAtOnce = 8

// A row is one feature of 16 tokens.
type row = [lanes]float32

// A matrix has its number at row r and column c in values[r*rowStep+c*columnStep].
type matrix struct {
	values              []float32
	rowStep, columnStep int
}

// A kernel adds the product of a and b to out. a has len(out) rows and len(b) columns.
type kernel func(out []row, a matrix, b []row)

// multiplyPlain is the kernel for any processor. Its sums are variables so that they stay in registers.
func multiplyPlain(out []row, a matrix, b []row) {
	for r := range out {
		for lane := 0; lane < lanes; lane += 8 {
			var s0, s1, s2, s3, s4, s5, s6, s7 float32
			at := r * a.rowStep
			for c := range b {
				weight := a.values[at]
				x := (*[8]float32)(b[c][lane:])
				s0 += weight * x[0]
				s1 += weight * x[1]
				s2 += weight * x[2]
				s3 += weight * x[3]
				s4 += weight * x[4]
				s5 += weight * x[5]
				s6 += weight * x[6]
				s7 += weight * x[7]
				at += a.columnStep
			}
			for i, sum := range [...]float32{s0, s1, s2, s3, s4, s5, s6, s7} {
				out[r][lane+i] += sum
			}
		}
	}
}

// A tile is a kernel in assembly for a fixed number of rows. Its steps are in bytes.
type tile func(out *row, a *float32, rowStep, columnStep int, b *row, columns int)

func (t tile) kernel(rows int) kernel {
	return func(out []row, a matrix, b []row) {
		// Assembly checks no bounds, so the last number that it will read is checked here.
		_ = a.values[(len(out)-1)*a.rowStep+(len(b)-1)*a.columnStep]
		for r := 0; r < len(out); r += rows {
			_ = out[r+rows-1]
			t(&out[r], &a.values[r*a.rowStep], 4*a.rowStep, 4*a.columnStep, &b[0], len(b))
		}
	}
}
