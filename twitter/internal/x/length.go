package x

import (
	"regexp"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/text/unicode/norm"
)

// The longest posts, as Length counts.
const (
	MaxShortLength = 280
	MaxLongLength  = 25000 // with X Premium
)

const (
	linkLength = 23
	// X also links a bare domain. These are the commonest endings.
	linkPattern = `(?i)\b(?:https?://[!-~]*[\w/=#]|` +
		`(?:[a-z0-9-]+\.)+(?:com|org|net|edu|gov|io|ai|dev|app|co|me|ly|tv|uk|de)\b(?:/[!-~]*[\w/=#])?)`
)

// Length counts text as X does: 23 for a link, 2 for an emoji or a character of
// an East Asian script, and 1 for most others.
func Length(text string) int {
	between := regexp.MustCompile(linkPattern).Split(norm.NFC.String(text), -1)
	length := linkLength * max(0, len(between)-1)
	for _, part := range between {
		for clusters := uniseg.NewGraphemes(part); clusters.Next(); {
			length += clusterLength(clusters.Str())
		}
	}
	return length
}

func clusterLength(cluster string) (length int) {
	// An emoji has a pictograph, a keycap or the selector that asks for an emoji's look.
	if strings.ContainsFunc(cluster, func(r rune) bool { return r >= 0x1F000 && r <= 0x1FAFF || r == 0x20E3 || r == 0xFE0F }) {
		return 2
	}
	for _, r := range cluster {
		length++
		// X weighs these ranges, the scripts up to Georgian and common punctuation, as one, and all else as two.
		if light := r <= 4351 || r >= 8192 && r <= 8205 || r >= 8208 && r <= 8223 || r >= 8242 && r <= 8247; !light {
			length++
		}
	}
	return length
}
