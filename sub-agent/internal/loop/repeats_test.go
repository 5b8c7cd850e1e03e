package loop

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/sub-agent/internal/chat"
)

func TestARepeatedCall(t *testing.T) {
	tools := []tool.Tool{{Spec: tool.Spec{Name: "read", Effect: tool.Reads}}, {Spec: tool.Spec{Name: "append"}}}
	// runs makes one call for as long as it may, and counts how often it ran.
	runs := func(name string, result func(int) string, took time.Duration) (ran int) {
		var r repeats
		for round := 0; round < 10 && !r.isStuck; round++ {
			if f := (chat.Function{Name: name, Arguments: `{"a": 1}` + strings.Repeat(" ", round)}); !r.holdBack(f, tools) {
				ran++
				r.note(f, result(round), false, took)
			}
		}
		return ran
	}
	same := func(int) string { return "ok" }
	servetest.Equal(t, runs("append", same, 0), 2)
	servetest.Equal(t, runs("append", strconv.Itoa, 0), 9)
	servetest.Equal(t, runs("read", same, 0), maxSame)
	servetest.Equal(t, runs("read", same, waitTime), 10)
}
