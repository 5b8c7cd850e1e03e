package tool

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mcps/mcps/internal/mcp/redact"
)

// Bounds on a line of the audit log, in characters.
const (
	auditedString = 2000
	auditedCall   = 20000
)

// An Audit is a log with one line of JSON per call. Processes can share one.
type Audit struct {
	file *os.File
}

type auditEntry struct {
	Time       time.Time       `json:"time"`
	Caller     string          `json:"key,omitempty"`
	Tool       string          `json:"tool"`
	Arguments  json.RawMessage `json:"arguments"`
	Outcome    string          `json:"outcome"`
	DurationMS float64         `json:"duration_ms"`
}

// OpenAudit opens the log for appending. A new file is private to the user.
func OpenAudit(path string) (*Audit, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	return &Audit{file}, nil
}

// Close closes the log.
func (a *Audit) Close() error { return a.file.Close() }

func (a *Audit) write(entry auditEntry) error {
	_, err := a.file.Write(append(encode(entry), '\n'))
	return err
}

// auditedArguments returns the arguments as they were sent, less secrets and bulk.
func auditedArguments(raw json.RawMessage, input *Schema, redactor redact.Redactor) json.RawMessage {
	if !json.Valid(raw) {
		return nil
	}
	root := parseNode(raw)
	root.each(func(n *node) {
		marked := slices.ContainsFunc(input.Properties, func(p *Schema) bool {
			return p.Secret && (p.Name == n.key || slices.Contains(p.Aliases, n.key))
		})
		switch {
		case marked || redact.NamesSecret(n.key):
			*n = node{kind: stringNode, key: n.key, value: redact.Mark}
		case n.kind != stringNode:
		case strings.HasPrefix(strings.TrimSpace(n.value), "{") && json.Valid([]byte(n.value)):
			// An object sent as a string may have secret keys too; each goes on into it.
			inner := parseNode([]byte(n.value))
			n.kind, n.children = inner.kind, inner.children
		default:
			n.value = cutMiddle(redactor.Text(n.value), auditedString)
		}
	})
	if root.kind != objectNode {
		return nil
	}
	return shrink(root, auditedCall)
}
