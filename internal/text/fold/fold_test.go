package fold

import "testing"

func TestText(t *testing.T) {
	for typed, want := range map[string]string{
		"St. John’s":  "st johns",
		" KÜCHE_2 ":   "kuche 2",
		"Łódź&Straße": "lodz and strasse",
		"客厅":          "客厅",
	} {
		if got := Text(typed); got != want {
			t.Errorf("%q gave %q, not %q", typed, got, want)
		}
	}
}
