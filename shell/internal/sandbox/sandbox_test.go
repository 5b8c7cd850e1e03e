package sandbox

import "testing"

func TestAKernelThatCannotEnforceItIsRefused(t *testing.T) {
	for _, c := range []struct {
		version   int
		tcp, want bool
	}{{0, true, false}, {2, true, false}, {3, true, true}, {3, false, false}, {4, false, true}} {
		if err := supports(c.version, c.tcp); (err == nil) != c.want {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
