package steps

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
)

// Bounds on the arguments that are kept on record, in characters.
const (
	shownString = 2000
	shownCall   = 20000
)

// An AuditLog is a file with one line of JSON per call. Processes can share it.
// The empty path is no log.
type AuditLog string

type auditEntry struct {
	Time       time.Time       `json:"time"`
	Caller     string          `json:"key,omitempty"`
	Tool       string          `json:"tool"`
	Arguments  json.RawMessage `json:"arguments"`
	Outcome    string          `json:"outcome"`
	DurationMS float64         `json:"duration_ms"`
}

// Check creates the log, private to the user, and reports whether it can be written.
func (a AuditLog) Check() error { return a.write(nil) }

// write opens the file each time, so that it can be rotated by moving it away.
func (a AuditLog) write(line []byte) error {
	if a == "" {
		return nil
	}
	file, err := os.OpenFile(string(a), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.Write(line)
	return err
}

// Audit records each call in the debug log, and with its arguments in the audit log.
func Audit(file AuditLog, secrets redact.Redactor, log *slog.Logger) tool.Step {
	return func(next tool.Handler) tool.Handler {
		return func(ctx context.Context, call tool.Call) tool.Result {
			start := time.Now()
			result := next(ctx, call)
			elapsed := time.Since(start)
			outcome := Outcome(ctx, result)
			log.Debug("call", "tool", call.Tool.Name, "outcome", outcome, "duration", elapsed)
			if file == "" {
				return result
			}
			line := jsontree.Encode(auditEntry{
				Time: start.UTC(), Caller: call.Caller, Tool: call.Tool.LoggedName(), Arguments: showArguments(call, secrets),
				Outcome: outcome, DurationMS: float64(elapsed.Microseconds()) / 1000,
			})
			if err := file.write(append(line, '\n')); err != nil {
				log.Error("cannot write the audit log", "error", err)
			}
			return result
		}
	}
}

// Outcome says in a word how a call ended: ok, error, cancelled or asked.
func Outcome(ctx context.Context, result tool.Result) string {
	switch {
	case result.Question != nil:
		return "asked"
	case !result.IsError:
		return "ok"
	case ctx.Err() != nil:
		return "cancelled"
	}
	return "error"
}

// WithoutSecrets returns a call's arguments as they were sent, but for their secrets. It is nil if they are no object.
func WithoutSecrets(call tool.Call, secrets redact.Redactor) *jsontree.Node {
	root, err := jsontree.Parse(call.Arguments)
	if err != nil || root.Kind != jsontree.Object {
		return nil
	}
	hideKeys(root, call.Tool.Input.Secrets(), secrets)
	secrets.Tree(root)
	return root
}

// hideKeys hides the values that are secret by their keys, and reports whether there were any.
func hideKeys(root *jsontree.Node, secretNames []string, secrets redact.Redactor) (hid bool) {
	root.Each(func(n *jsontree.Node) {
		isSecret := n.Kind == jsontree.Number && secrets.Text(n.Value) != n.Value
		if isSecret || slices.Contains(secretNames, n.Key) || redact.NamesSecret(n.Key) {
			*n = *jsontree.NewString(redact.Mark).Named(n.Key)
			hid = true
		}
		// An object that is sent as a string may have secret keys too.
		if inner := jsontree.ParseContainer(n.Value); inner != nil && hideKeys(inner, secretNames, secrets) {
			*n = *inner.Named(n.Key)
			hid = true
		}
	})
	return hid
}

// showArguments also leaves out the bulk.
func showArguments(call tool.Call, secrets redact.Redactor) json.RawMessage {
	root := WithoutSecrets(call, secrets)
	if root == nil {
		return nil
	}
	root.Each(func(n *jsontree.Node) {
		if n.Kind == jsontree.String {
			n.Value = clip.Middle(n.Value, shownString)
		}
	})
	if tool.Size(root) <= shownCall {
		return root.JSON()
	}
	return markTruncated(root, shownCall).JSON()
}

// markTruncated returns an object in at most limit characters, saying that it is cut.
func markTruncated(root *jsontree.Node, limit int) *jsontree.Node {
	cut := shrink(root, limit-len(`,"truncated":true`))
	if cut == nil {
		cut = jsontree.NewObject()
	}
	return cut.Set("truncated", jsontree.From(true))
}
