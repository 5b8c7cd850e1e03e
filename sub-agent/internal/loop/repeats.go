package loop

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/sub-agent/internal/chat"
)

const (
	notRepeated = "Not run again: you have just made this very call, and it is done. Give your answer, unless it really must be done twice."
	// waitTime is how long a call takes whose purpose is to wait. Repeating such a call is polling.
	waitTime = time.Second
	// maxSame is how often in a row a call may give the same result.
	maxSame = 3
)

// repeats watches for a model that makes one call again and again, to no purpose.
type repeats struct {
	call   string // the last that was run
	result string
	failed bool
	same   int  // how often in a row it gave that result
	asked  bool // it has been held back once
	// isStuck says that the model should get no more tools.
	isStuck bool
}

func identify(f chat.Function) string {
	var arguments any
	if json.Unmarshal([]byte(f.Arguments), &arguments) != nil {
		return f.Name + f.Arguments
	}
	return f.Name + string(jsontree.Encode(arguments)) // whatever the spacing and the order of the keys
}

// holdBack reports whether a call only repeats the change that has just been made. A model that insists may make it again.
func (r *repeats) holdBack(f chat.Function, tools []tool.Tool) bool {
	onlyReads := slices.ContainsFunc(tools, func(t tool.Tool) bool { return t.Name == f.Name && t.Effect == tool.Reads })
	if identify(f) != r.call || r.failed || onlyReads {
		return false
	}
	if r.asked && r.same < 2 {
		return false
	}
	r.isStuck = r.asked
	r.asked = true
	return true
}

func (r *repeats) note(f chat.Function, result string, failed bool, took time.Duration) {
	call := identify(f)
	switch {
	case call != r.call:
		*r = repeats{call: call, same: 1}
	case result != r.result || took >= waitTime:
		r.same = 1
	default:
		r.same++
	}
	r.result = result
	r.failed = failed
	// Failures have a limit of their own, which ends the task with their cause.
	r.isStuck = r.same >= maxSame && !failed
}
