package when

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// now is a Tuesday, an hour east of UTC.
func now() time.Time { return time.Date(2026, 3, 31, 15, 4, 0, 0, time.FixedZone("", 3600)) }

func TestDatesAsPeopleWriteThem(t *testing.T) {
	for want, texts := range map[string][]string{
		"2025-01-31 00:00": {
			"2025-01-31", " 2025/1/31 ", "20250131", "31.01.2025", "31. 1. 2025", "31/01/2025", "1/31/2025", "31-Jan-2025", "2025年1月31日",
			"31 January 2025", "Jan. 31, 2025", "Friday, January 31st, 2025", "31st of january 2025",
		},
		"2025-01-31 14:30": {
			"2025-01-31 14:30", "2025-01-31T13:30:00Z", "2025-01-31t14:30:00.250", "2025-01-31T08:30-05:00", "2025-01-31 13:30 UTC",
			"Jan 31, 2025 at 2:30 pm", "31.1.2025 14:30", "Fri, 31 Jan 2025 13:30:00 GMT",
		},
		"2025-02-01 00:00": {"2025-02", "February 2025", "01.02.2025"},
		"2025-01-01 00:00": {"2025", "last year", "1/1/2025"},
		"2025-09-05 00:00": {"Sept 5", "5 September"},
		"2024-02-29 00:00": {"Feb 29"},
		"2026-03-01 00:00": {"March", "this month"},
		"2026-02-01 00:00": {"last month"},
		"2026-03-31 00:00": {"Today", "tuesday"},
		"2026-03-30 00:00": {"yesterday", "this week", "Monday", "last monday"},
		"2026-03-23 00:00": {"last week"},
		"2026-03-24 00:00": {"last Tuesday"},
		"2026-03-24 15:04": {"7d", "-7d", "a week ago", "past week", "the last seven days"},
		"2026-03-31 14:04": {"an hour ago", "60 minutes ago", "1h", "last hour"},
		"2026-02-28 15:04": {"1 month ago"},
	} {
		for _, text := range texts {
			at, err := Start(text, now())
			if got := at.In(now().Location()).Format("2006-01-02 15:04"); err != nil || got != want {
				t.Errorf("%q gave %s and %v, want %s", text, got, err, want)
			}
		}
	}
}

func TestWhatIsUnclearIsRefused(t *testing.T) {
	_, err := Start("01/02/2025", now())
	servetest.Contains(t, fmt.Sprint(err), "the day or the month first")
	for _, text := range []string{"soon", "2025-02-30", "3m", "week", "13/13/2025", "1/2/25", "in 3 days", "next week", "12", ""} {
		_, err := Start(text, now())
		servetest.Contains(t, fmt.Sprint(err), "write 2025-01-31")
	}
}

func TestAWrittenTimeIsReadBack(t *testing.T) {
	layouts := []string{time.RFC3339, time.DateTime, time.RFC1123Z, "2.1.2006 15:04", "January 2, 2006 3:04 PM"}
	servetest.Property(t, func(rt *rapid.T) {
		want := now().Add(time.Duration(rapid.IntRange(-20_000_000, 20_000_000).Draw(rt, "minutes")) * time.Minute)
		text := want.Format(rapid.SampledFrom(layouts).Draw(rt, "layout"))
		if got, err := Start(text, now()); err != nil || !got.Equal(want) {
			rt.Fatalf("%q gave %v and %v", text, got, err)
		}
	})
}

func FuzzSpacesRoundADateChangeNothing(f *testing.F) {
	for _, seed := range []string{"31/01/2025 9:30", "3 days ago", "Jan 2nd"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		bare, bareErr := Start(text, now())
		padded, paddedErr := Start(" "+text+"\n", now())
		servetest.Equal(t, bare.Equal(padded) && (bareErr == nil) == (paddedErr == nil), true)
	})
}
