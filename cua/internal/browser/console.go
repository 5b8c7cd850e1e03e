package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"

	"github.com/mcps/mcps/cua/internal/devtools"
	"github.com/mcps/mcps/internal/text/clip"
)

const (
	maxMessages = 500  // kept of one page
	maxMessage  = 1000 // characters
	// maxErrorNotes is how many errors an empty page mentions.
	maxErrorNotes = 4
	failedRequest = "failed request"
)

// A Message is a line of a page's console, or a request of its that failed.
type Message struct {
	Level, Text string
	Times       int
}

func (m Message) String() string {
	if m.Times > 1 {
		return fmt.Sprintf("%s: %s (%d times)", m.Level, m.Text, m.Times)
	}
	return m.Level + ": " + m.Text
}

// IsError reports whether the message is of an error or a failed request.
func (m Message) IsError() bool { return m.Level == "error" || m.Level == failedRequest }

// A console holds the latest messages of one page.
type console struct {
	messages []Message
	dropped  int
}

func (c *console) add(level, text string) {
	text = clip.Abbreviate(text, maxMessage)
	if last := len(c.messages) - 1; last >= 0 && c.messages[last].Level == level && c.messages[last].Text == text {
		c.messages[last].Times++
		return
	}
	if len(c.messages) == maxMessages {
		// Chatter goes before errors do.
		oldest := max(slices.IndexFunc(c.messages, func(m Message) bool { return !m.IsError() }), 0)
		c.messages = slices.Delete(c.messages, oldest, oldest+1)
		c.dropped++
	}
	c.messages = append(c.messages, Message{level, text, 1})
}

// addRequest notes a failed request, unless it is for the icon that the browser asks every site for.
func (c *console) addRequest(r request, reason string) {
	if r.url != "" && !strings.HasSuffix(r.url, "/favicon.ico") {
		c.add(failedRequest, fmt.Sprintf("%s %s: %s", r.method, clip.Abbreviate(withoutPassword(r.url), 200), reason))
	}
}

func (c *chrome) listenToConsole() {
	onTab(c, runtime.ConsoleAPICalled, func(t *tab, e runtime.EventConsoleAPICalled) {
		var words []string
		for _, arg := range e.Args {
			words = append(words, describe(arg))
		}
		t.console.add(strings.Replace(string(e.Type), "assert", "error", 1), strings.Join(words, " "))
	})
	onTab(c, runtime.ExceptionThrown, func(t *tab, e runtime.EventExceptionThrown) {
		t.console.add("error", describeException(e.ExceptionDetails))
	})
	// The browser's own complaints, as of a blocked script. Those of the network are known already.
	onTab(c, log.EntryAdded, func(t *tab, e log.EventEntryAdded) {
		if e.Entry.Source != "network" && e.Entry.Level != "verbose" {
			t.console.add(string(e.Entry.Level), e.Entry.Text)
		}
	})
}

func describeException(e *runtime.ExceptionDetails) string {
	text := e.Text
	if e.Exception != nil {
		text += " " + describe(e.Exception)
	}
	if e.URL != "" && !strings.Contains(text, e.URL) {
		text += fmt.Sprintf(" at %s:%d", withoutPassword(e.URL), e.LineNumber+1)
	}
	return strings.Join(strings.Fields(text), " ")
}

// describe writes a value as a console would.
func describe(o *runtime.RemoteObject) string {
	var text string
	if o.Type == "string" && json.Unmarshal(o.Value, &text) == nil {
		return text
	}
	if o.Preview == nil || o.Subtype != "" && o.Subtype != "array" {
		return cmp.Or(o.Description, string(o.Value), string(o.Type))
	}
	var parts []string
	for _, property := range o.Preview.Properties {
		if o.Subtype == "array" {
			parts = append(parts, property.Value)
		} else {
			parts = append(parts, property.Name+": "+property.Value)
		}
	}
	if o.Preview.Overflow {
		parts = append(parts, "…")
	}
	if o.Subtype == "array" {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// noteErrors mentions what has gone wrong on a page, which is the likely reason for its being empty.
func (c *chrome) noteErrors(ctx context.Context) {
	t, err := c.usable()
	if err != nil {
		return
	}
	if !c.Console {
		// The browser keeps a page's messages, and repeats them all to whoever starts to listen.
		c.update(func() {
			t.console.messages = slices.DeleteFunc(t.console.messages, func(m Message) bool { return m.Level != failedRequest })
		})
		devtools.Send(t.session, log.Enable, cdp.Empty{})
		devtools.Send(t.session, log.Disable, cdp.Empty{})
		devtools.Send(t.session, runtime.Enable, cdp.Empty{})
		_ = devtools.Do(ctx, t.session, runtime.Disable, cdp.Empty{}) // the failed requests are worth telling anyway
	}
	c.update(func() {
		failures := slices.DeleteFunc(slices.Clone(t.console.messages), func(m Message) bool { return !m.IsError() })
		for _, m := range failures[:min(len(failures), maxErrorNotes)] {
			c.note("%s", m)
		}
		switch more := len(failures) - maxErrorNotes; {
		case more > 0 && c.Console:
			c.note("browser_console lists %d more errors.", more)
		case more > 0:
			c.note("There are %d more errors. With CUA_DEVELOPER_TOOLS=true, browser_console lists them.", more)
		}
	})
}

// Messages returns the current page's messages, oldest first, and how many more were not kept.
func (b *Browser) Messages(ctx context.Context) (messages []Message, dropped int, err error) {
	err = b.use(ctx, false, 0, func(_ context.Context, c *chrome) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.current == nil {
			return errNoPage
		}
		messages = slices.Clone(c.current.console.messages)
		dropped = c.current.console.dropped
		return nil
	})
	return messages, dropped, err
}
