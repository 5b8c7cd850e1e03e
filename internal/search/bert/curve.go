package bert

import "math"

const (
	// curveReach is where both curves have become straight: GELU is 0 or x, and the exponential of -16 is nothing.
	curveReach = 16
	// With stepsPerUnit points, a line between two of them is within 0.000002 of the curve.
	stepsPerUnit = 256
	curveSteps   = 2 * curveReach * stepsPerUnit
)

// A curve is a function as a table. Computing each value would take as long as all the products together.
type curve [curveSteps + 1]struct{ value, rise float32 }

func newCurve(f func(float64) float64) *curve {
	var c curve
	for i := range c {
		x := float64(i)/stepsPerUnit - curveReach
		c[i].value = float32(f(x))
		c[i].rise = float32(f(x+1.0/stepsPerUnit) - f(x))
	}
	return &c
}

// at continues the curve to the right as a straight line, and to the left as a constant.
func (c *curve) at(x float32) float32 {
	place := (x + curveReach) * stepsPerUnit
	step := int(place)
	if step < 0 {
		return c[0].value
	}
	step = min(step, curveSteps)
	return c[step].value + c[step].rise*(place-float32(step))
}

func gelu(x float64) float64 { return x / 2 * (1 + math.Erf(x/math.Sqrt2)) }
