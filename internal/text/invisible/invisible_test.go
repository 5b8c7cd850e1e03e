package invisible

import (
	"testing"
	"unicode/utf8"
)

func TestRemove(t *testing.T) {
	const wales = "\U0001F3F4\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F"
	for _, shown := range []string{wales, "❤\ufe0f\u200d🔥", "1\ufe0f\u20e3", "می\u200cروم", "葛\U000E0100", "plain"} {
		if got := Remove(shown); got != shown {
			t.Errorf("%+q became %+q", shown, got)
		}
	}
	for text, want := range map[string]string{
		"a\U000E0068\U000E0069b": "ab", "\U0001F3F4\U000E0068\U000E007F": "\U0001F3F4", "a\u200b\u200c\u2062b": "ab",
		"😀\U000E0158\U000E0159": "😀", "\u202eab\u202c": "ab", "я\u200d\u200c\u200d": "я\u200d",
	} {
		if got := Remove(text); got != want {
			t.Errorf("%+q became %+q", text, got)
		}
	}
}

func FuzzRemoveLeavesNothingToRemove(f *testing.F) {
	f.Add("a\u200b❤\ufe0f\u200d\U000E0068")
	f.Fuzz(func(t *testing.T, text string) {
		if once := Remove(text); utf8.ValidString(text) && Remove(once) != once {
			t.Errorf("%+q became %+q", text, once)
		}
	})
}
