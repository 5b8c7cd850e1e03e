package loop

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
	"github.com/mcps/mcps/sub-agent/internal/chat"
)

func drawRounds(t *rapid.T) (messages []chat.Message) {
	for range rapid.IntRange(0, 6).Draw(t, "rounds") {
		asked := chat.Message{Role: "assistant"}
		var results []chat.Message
		for i := range rapid.IntRange(1, 3).Draw(t, "calls") {
			id := fmt.Sprint(i)
			asked.ToolCalls = append(asked.ToolCalls, chat.Call{ID: id})
			content := strings.Repeat("word 語 12 ", rapid.IntRange(0, 900).Draw(t, "length"))
			results = append(results, chat.Message{Role: "tool", ToolCallID: id, Content: content})
		}
		messages = append(append(messages, asked), results...)
	}
	return messages
}

func TestWhatIsSentFitsAndKeepsTheTask(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		whole := []chat.Message{{Role: "system", Content: "Be brief."}}
		for range rapid.IntRange(0, 3).Draw(t, "earlier tasks") {
			whole = append(whole, chat.Message{Role: "user", Content: "before"})
			whole = append(whole, drawRounds(t)...)
			whole = append(whole, chat.Message{Role: "assistant", Content: "done"})
		}
		task := len(whole)
		whole = append(whole, chat.Message{Role: "user", Content: "the task"})
		whole = append(whole, drawRounds(t)...)
		before := slices.Clone(whole)
		context := rapid.IntRange(1000, 9000).Draw(t, "context")

		sent, shortened, err := fit(chat.Request{Messages: whole, MaxTokens: 100}, task, context)
		switch {
		case err != nil:
			t.Fatal(err)
		case messageTokens(sent...) > context-100:
			t.Fatalf("%d tokens were sent", messageTokens(sent...))
		case !reflect.DeepEqual(whole, before):
			t.Fatal("the conversation itself was changed")
		case shortened == reflect.DeepEqual(sent, whole):
			t.Fatalf("shortened is %v", shortened)
		case sent[0].Role != "system" || sent[1].Role != "user":
			t.Fatalf("it starts with %s and %s", sent[0].Role, sent[1].Role)
		case !slices.ContainsFunc(sent, func(m chat.Message) bool { return m.Content == "the task" }):
			t.Fatal("the task is gone")
		}
		due := 0
		for _, m := range sent {
			if (m.Role == "tool") != (due > 0) {
				t.Fatal("a call and its result were parted")
			}
			due = max(due-1, len(m.ToolCalls))
		}
	})
}
