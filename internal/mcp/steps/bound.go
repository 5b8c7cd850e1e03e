package steps

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/text/clip"
	"github.com/mcps/mcps/internal/text/note"
)

const cutNote = "The result was cut to fit MCP_MAX_OUTPUT; narrow the request, or ask for it in parts."

// Bound writes the notes into a result and fits it to the limit. It is the net
// under every tool: a handler that pages its own result is never cut here.
func Bound(limit clip.Limit) tool.Step {
	return func(next tool.Handler) tool.Handler {
		return func(ctx context.Context, call tool.Call) tool.Result {
			result := next(ctx, call)
			// Another server's output schema may forbid fields of ours.
			fixedFields := call.Tool.Output != nil && call.Tool.Output.Foreign
			b := bounder{limit: int(limit), fixedFields: fixedFields}
			return b.bound(result)
		}
	}
}

type bounder struct {
	limit       int
	fixedFields bool
}

func (b bounder) bound(result tool.Result) tool.Result {
	// A note is one line, so that nothing which it quotes can end it.
	remark := strings.Join(strings.Fields(strings.Join(result.Notes, " ")), " ")
	remark = clip.Middle(remark, clip.Aside.Of(b.limit)+clip.NoteRoom)
	result.Notes = nil
	if result.ProtocolError != nil && tool.Size(result.ProtocolError) > b.limit {
		result.ProtocolError = shrink(result.ProtocolError, b.limit) // if nil, the text of the result says it
	}
	isJSON := result.IsJSON() && !b.fixedFields
	var structureCut bool
	if result.Structured != nil {
		var fitted []byte
		fitted, structureCut = b.fitStructure(result.Structured, remark)
		result.Structured = fitted
		if isJSON && fitted != nil {
			result.Blocks[0].Set("text", jsontree.NewString(string(fitted)))
			return result
		}
	}
	remark = withinBrackets(remark)
	const frame = len("\n[Note: ]")
	size := utf8.RuneCountInString(remark)
	if remark != "" {
		size += frame
	}
	for _, block := range result.Blocks {
		size += blockSize(block)
	}
	if size > b.limit || structureCut && b.fixedFields {
		remark = note.Join(remark, cutNote)
		result.Blocks = fitBlocks(result.Blocks, b.limit-frame-utf8.RuneCountInString(remark))
	}
	if remark != "" {
		result.Blocks = appendNote(result.Blocks, "[Note: "+remark+"]")
	}
	return result
}

// withinBrackets escapes the brackets of a note that quotes something which would seem to end it, or to start another.
func withinBrackets(text string) string {
	depth := 0
	for _, r := range text {
		if r == '[' && depth >= 0 {
			depth++
		} else if r == ']' {
			depth--
		}
	}
	if depth >= 0 && !noteStart.MatchString(text) {
		return text
	}
	return strings.NewReplacer("[", `\[`, "]", `\]`).Replace(text)
}

// fitStructure returns structured content with the note in it, within the limit, or nil if that is impossible.
func (b bounder) fitStructure(data []byte, remark string) (fitted []byte, cut bool) {
	if remark == "" && utf8.RuneCount(data) <= b.limit {
		return data, false
	}
	root, err := jsontree.Parse(data)
	if err != nil {
		return nil, true
	}
	takesFields := root.Kind == jsontree.Object && !b.fixedFields
	room := b.limit
	if takesFields && remark != "" {
		room -= len(`,"note":""`) + clip.Size(remark)
	}
	cut = tool.Size(root) > room
	if cut {
		room -= len(`,"truncated":true,"note":" "`) + len(cutNote)
		root = shrink(root, room)
		remark = note.Join(remark, cutNote)
	}
	if root == nil {
		return nil, true
	}
	if takesFields && cut {
		root.Set("truncated", jsontree.From(true))
	}
	if earlier := root.Get("note"); takesFields && remark != "" && (earlier == nil || earlier.Kind == jsontree.String) {
		root.Set("note", jsontree.NewString(note.Join(root.Text("note"), remark)))
	}
	return root.JSON(), cut
}

// blockSize is what a block costs a model in characters. Pictures and sound do not reach it as text.
func blockSize(block *jsontree.Node) int {
	if text := tool.TextOf(block); text != nil {
		return utf8.RuneCountInString(text.Value)
	}
	if tool.BytesOf(block) != nil {
		return 0
	}
	return tool.Size(block)
}

// fitBlocks keeps blocks while there is room, cuts the one that passes it, and counts those after it.
func fitBlocks(blocks []*jsontree.Node, room int) []*jsontree.Node {
	const leftOutFormat = "[… %d more blocks cut …]"
	if len(blocks) > 1 {
		room -= len(fmt.Sprintf(leftOutFormat, len(blocks)))
	}
	var kept []*jsontree.Node
	for _, block := range blocks {
		size, text := blockSize(block), tool.TextOf(block)
		switch {
		case size <= room:
			kept = append(kept, block)
			room -= size
		case text != nil && room >= shortestString:
			text.Value = cutText(text.Value, room)
			kept = append(kept, block)
			room = 0
		default:
			room = 0
		}
	}
	if len(kept) < len(blocks) {
		kept = append(kept, tool.TextBlock(fmt.Sprintf(leftOutFormat, len(blocks)-len(kept))))
	}
	return kept
}

// cutText keeps JSON valid where it can.
func cutText(text string, room int) string {
	if root := jsontree.ParseContainer(text); root != nil {
		if cut := shrink(root, room); cut != nil {
			return string(cut.JSON())
		}
	}
	return clip.Middle(text, room)
}

// appendNote ends the last text with the note. JSON would not survive that, so there the note gets a block of its own.
func appendNote(blocks []*jsontree.Node, remark string) []*jsontree.Node {
	if len(blocks) > 0 {
		last := blocks[len(blocks)-1].Get("text")
		if last.Is(jsontree.String) && jsontree.ParseContainer(last.Value) == nil {
			last.Value += "\n" + remark
			return blocks
		}
	}
	return append(blocks, tool.TextBlock("\n"+remark)) // LocalAI joins blocks with nothing between them
}
