package document

import (
	"strings"
	"unicode"
)

// symbolFont has the characters of the font Symbol from 0x20 to 0xFE. A question mark past 0x3F stands for none.
var symbolFont = []rune(" !∀#∃%&∋()∗+,−./0123456789:;<=>?" +
	"≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_" +
	"‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼?" +
	"????????????????????????????????" +
	"€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵" +
	"ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓" +
	"◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪?⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭")

// dingbats has the characters of the picture fonts that people put in documents: boxes, ticks, arrows and bullets.
var dingbats = map[string]map[rune]rune{
	"wingdings": {
		0x22: '✂', 0x28: '☎', 0x29: '✆', 0x2A: '✉', 0x43: '👍', 0x44: '👎', 0x46: '☞', 0x4A: '☺', 0x4B: '😐', 0x4C: '☹',
		0x6C: '●', 0x6D: '❍', 0x6E: '■', 0x6F: '☐', 0x70: '☐', 0x71: '❑', 0x72: '❒', 0x75: '◆', 0x76: '❖', 0x78: '☒',
		0x9F: '•', 0xA1: '○', 0xA7: '▪', 0xA8: '☐', 0xAB: '★', 0xD8: '➢', 0xDF: '←', 0xE0: '→', 0xE1: '↑', 0xE2: '↓',
		0xE7: '←', 0xE8: '→', 0xE9: '↑', 0xEA: '↓', 0xEF: '⇦', 0xF0: '⇨', 0xF3: '⇔', 0xFB: '✗', 0xFC: '✓', 0xFD: '☒', 0xFE: '☑',
	},
	"wingdings 2": {0x4F: '✗', 0x50: '✓', 0x51: '☒', 0x52: '☑', 0x53: '☒', 0x54: '☒', 0xA3: '☐'},
	"wingdings 3": {},
	"webdings":    {0x61: '✓', 0x63: '☐', 0x72: '✗'},
}

// inFont returns the characters that a text shows. The symbol fonts draw their own shapes
// for the codes of ordinary letters, and for the same codes from U+F000 on.
func inFont(text, font string) string {
	font = strings.ToLower(font)
	pictures, isPictures := dingbats[font]
	if font != "symbol" && !isPictures {
		return text
	}
	return strings.Map(func(r rune) rune {
		if r>>8 == 0xF0 {
			r &= 0xFF
		}
		switch {
		case r <= ' ' || r > 0xFF:
			return r
		case isPictures && pictures[r] != 0:
			return pictures[r]
		case !isPictures && int(r-' ') < len(symbolFont) && (symbolFont[r-' '] != '?' || r == '?'):
			return symbolFont[r-' ']
		}
		return unicode.ReplacementChar
	}, text)
}

// omitUnknownCharacters counts those that have a meaning only in a font that the file uses.
func (o *output) omitUnknownCharacters() {
	for _, r := range o.Markdown {
		if r == unicode.ReplacementChar || 0xE000 <= r && r <= 0xF8FF {
			o.omit("the meaning of characters in special fonts")
		}
	}
}
