package serve

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/system/background"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	// heartbeat keeps clients that extend their timeout on progress waiting for a silent tool.
	heartbeat = 5 * time.Second
	// progressGap is the least time between two notifications.
	progressGap = 40 * time.Millisecond
	// progressStep is added to a repeated value, because the protocol wants each to be higher.
	progressStep = 0.001
)

// A progress sends the notifications of one call.
type progress struct {
	notify func(done, total float64, message string)

	mu          sync.Mutex
	timer       *time.Timer
	sent        time.Time
	done, total float64
	stopped     bool
}

func startProgress(ctx context.Context, session *mcp.ServerSession, token any, redactor redact.Redactor) *progress {
	p := &progress{done: -progressStep}
	p.notify = func(done, total float64, message string) {
		if ctx.Err() == nil {
			// A client that cannot be reached will miss the result too.
			_ = session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
				ProgressToken: token, Progress: done, Total: total, Message: clip.Abbreviate(redactor.Text(message), 500),
			})
		}
	}
	start := time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(heartbeat, background.Safe(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.send(p.done, p.total, fmt.Sprintf("still working after %v", time.Since(start).Round(time.Second)))
	}))
	return p
}

func (p *progress) report(done, total float64, message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.sent) >= progressGap {
		p.send(done, total, message)
	}
}

func (p *progress) send(done, total float64, message string) {
	if p.stopped {
		return
	}
	p.done = max(done, p.done+progressStep)
	p.total = total
	p.sent = time.Now()
	p.notify(p.done, total, message)
	p.timer.Reset(heartbeat)
}

// stop makes sure that no notification follows the reply.
func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
	p.timer.Stop()
}
