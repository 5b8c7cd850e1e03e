package steps

import (
	"context"
	"errors"
	"strings"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/redact"
	"github.com/mcps/mcps/internal/mcp/tool"
)

const hiddenNote = "A secret from the settings is hidden here, as " + redact.Mark + "; the real text is unchanged."

var errMarkWritten = errors.New("the arguments hold " + redact.Mark + ", which only stands for hidden text, so nothing was done; " +
	"change the parts around it without sending it back")

// Hide keeps secrets out of results, and keeps the mark that replaces them from being stored over the real text.
func Hide(secrets redact.Redactor) tool.Step {
	return func(next tool.Handler) tool.Handler {
		return func(ctx context.Context, call tool.Call) tool.Result {
			if !secrets.Active() {
				return next(ctx, call)
			}
			if call.Tool.Effect != tool.Reads && holdsMark(call.Arguments) {
				return call.Tool.Fail(errMarkWritten)
			}
			// Where an output schema promises a number, a number that equals a secret is a count, and has to stay one.
			h := hider{secrets: secrets, numbers: call.Tool.Output == nil}
			result := next(ctx, call)
			h.result(&result)
			// A tool that pages a text hides the secrets first, and a server behind a proxy has its own note.
			text := result.Text()
			if (h.found || strings.Contains(text, redact.Mark)) && !strings.Contains(text, hiddenNote) {
				result.Notes = append(result.Notes, hiddenNote)
			}
			return result
		}
	}
}

func holdsMark(arguments []byte) (found bool) {
	root, _ := jsontree.Parse(arguments) // what is not JSON is refused further on
	root.Each(func(n *jsontree.Node) {
		found = found || strings.Contains(n.Value, redact.Mark) || strings.Contains(n.Key, redact.Mark)
	})
	return found
}

type hider struct {
	secrets redact.Redactor
	numbers bool // whether to hide a number that equals a secret
	found   bool
}

func (h *hider) result(result *tool.Result) {
	for _, block := range result.Blocks {
		h.block(block)
	}
	if result.Structured != nil {
		result.Structured = []byte(h.text(string(result.Structured)))
	}
	for i, note := range result.Notes {
		result.Notes[i] = h.text(note)
	}
	h.tree(result.Meta)
	h.secrets.Tree(result.ProtocolError)
	if q := result.Question; q != nil {
		q.Message = h.text(q.Message)
		q.URL = h.text(q.URL)
		h.secrets.Tree(q.Form)
	}
}

func (h *hider) block(block *jsontree.Node) {
	base64 := tool.BytesOf(block) // which a mark would only corrupt
	block.Each(func(n *jsontree.Node) {
		if n.Kind == jsontree.String && n != base64 && n.Key != "type" {
			n.Value = h.text(n.Value)
		}
	})
}

// text looks inside the strings of a text that is JSON, so that escapes disguise nothing and the JSON stays valid.
func (h *hider) text(text string) string {
	hidden := h.secrets.Text(text)
	if hidden == text && !strings.Contains(text, `\`) {
		return text
	}
	root := jsontree.ParseContainer(text)
	switch {
	case root == nil:
		h.found = h.found || hidden != text
		return hidden
	case h.tree(root):
		return string(root.JSON())
	}
	return text
}

func (h *hider) tree(root *jsontree.Node) bool {
	found := h.secrets.Tree(root)
	root.Each(func(n *jsontree.Node) {
		if h.numbers && n.Kind == jsontree.Number && h.secrets.Text(n.Value) == redact.Mark {
			*n = *jsontree.NewString(redact.Mark).Named(n.Key)
			found = true
		}
	})
	h.found = h.found || found
	return found
}
