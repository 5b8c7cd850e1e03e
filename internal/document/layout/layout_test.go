package layout

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// at sets a text on a line, in letters that are 4 wide and 10 high.
func at(x float64, line int, text string) (words []Word) {
	for word := range strings.FieldsSeq(text) {
		right := x + 4*float64(len(word))
		words = append(words, Word{Box{x, float64(-12 * line), right, float64(10 - 12*line)}, word})
		x = right + 3
	}
	return words
}

func TestColumnsOfTextAreReadInTurnHoweverTheyWereDrawn(t *testing.T) {
	var left, right, across []Word
	want := [2]string{"A title that runs on over both of the columns below it\n"}
	for i := range 5 {
		for side, name := range []string{"left", "right"} {
			line := fmt.Sprintf("the %s column has line %d", name, i)
			want[side] += line + "\n"
			words := at(float64(130*side), i+1, line)
			across = append(across, words...)
			if side == 0 {
				left = append(left, words...)
			} else {
				right = append(right, words...)
			}
		}
	}
	title := at(0, 0, "A title that runs on over both of the columns below it")
	for _, words := range [][]Word{slices.Concat(title, left, right), slices.Concat(right, left, title), slices.Concat(title, across)} {
		servetest.Equal(t, Text(words)+"\n", want[0]+want[1])
	}
}

func TestATableIsReadAcross(t *testing.T) {
	got := Text(slices.Concat(
		at(0, 0, "Item"), at(100, 0, "Out"), at(200, 0, "In"),
		at(0, 1, "Rent for"), at(140, 1, "9"), at(0, 2, "the shop"), at(0, 3, "Sales"), at(204, 3, "70"),
		at(0, 4, "A line of text that runs over the columns"),
	))
	servetest.Equal(t, got, "| Item | Out | In |\n|---|---|---|\n| Rent for | 9 | |\n| the shop | | |\n| Sales | | 70 |\n\n"+
		"A line of text that runs over the columns")
}

func TestNoWordIsLostOrRepeated(t *testing.T) {
	servetest.Property(t, func(t *rapid.T) {
		var words []Word
		count := rapid.IntRange(0, 80).Draw(t, "count")
		for i := range count {
			x := float64(rapid.IntRange(0, 12).Draw(t, "x") * 25)
			words = append(words, at(x, rapid.IntRange(0, 15).Draw(t, "line"), fmt.Sprintf("wordyenoughx%dy", i))...)
		}
		text := Text(words)
		for _, word := range words {
			if strings.Count(text, word.Text) != 1 {
				t.Fatalf("%s is not once in:\n%s", word.Text, text)
			}
		}
	})
}
