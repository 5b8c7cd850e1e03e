package numfmt

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

func count(tokens []token, k kind) (n int) {
	for _, t := range tokens {
		if t.kind == k {
			n++
		}
	}
	return n
}

func index(tokens []token, k kind) int {
	return slices.IndexFunc(tokens, func(t token) bool { return t.kind == k })
}

// cutAt splits tokens before the first of a kind.
func cutAt(tokens []token, k kind) (before, from []token) {
	if i := index(tokens, k); i >= 0 {
		return tokens[:i], tokens[i:]
	}
	return tokens, nil
}

// round gives the digits of value × 10^shift. It works in decimal, so that 1.005 becomes 1.01 as it does in a sheet.
func round(value float64, shift, places int) (whole, fraction string) {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(value, 'e', 14, 64), "e")
	n, _ := strconv.Atoi(power)
	exact, _ := new(big.Rat).SetString(mantissa + "e" + strconv.Itoa(n+shift))
	whole, fraction, _ = strings.Cut(exact.FloatString(places), ".")
	return strings.TrimLeft(whole, "0"), fraction
}

// showNumber shows a value that is not negative.
func showNumber(tokens []token, value float64) string {
	tokens, grouped, shift := readCommas(tokens)
	shift += 2 * count(tokens, percent)
	mantissa, power := cutAt(tokens, exponent)
	wholeTokens, fractionTokens := cutAt(mantissa, point)
	places := count(fractionTokens, digit)
	n := 0
	if power != nil {
		n = chooseExponent(wholeTokens, value, places)
	}
	whole, fraction := round(value, shift-n, places)
	shown := fillWhole(wholeTokens, whole, grouped, value)
	if places > 0 && count(wholeTokens, digit) == 0 {
		shown += whole // .00 still shows what comes before the point
	}
	shown += fillFraction(fractionTokens, fraction)
	if power == nil {
		return shown
	}
	shown += power[0].text[:1]
	if n < 0 {
		shown += "-"
	} else if strings.HasSuffix(power[0].text, "+") {
		shown += "+"
	}
	return shown + fillWhole(power[1:], strconv.Itoa(max(n, -n)), false, value)
}

// readCommas takes out the commas that are instructions: between digits they group, and after them they divide.
func readCommas(tokens []token) (rest []token, grouped bool, shift int) {
	for i, t := range tokens {
		afterDigit := len(rest) > 0 && rest[len(rest)-1].kind == digit
		switch {
		case t.kind != comma || !afterDigit:
			rest = append(rest, t)
		case i+1 < len(tokens) && tokens[i+1].kind == digit:
			grouped = true
		default:
			shift -= 3
		}
	}
	return rest, grouped, shift
}

// chooseExponent makes the whole part fit its digits. With ##0, the exponent is a multiple of three.
func chooseExponent(whole []token, value float64, places int) int {
	if value == 0 {
		return 0
	}
	width := max(count(whole, digit), 1)
	_, power, _ := strings.Cut(strconv.FormatFloat(value, 'e', 14, 64), "e")
	magnitude, _ := strconv.Atoi(power)
	n := magnitude - (width - 1)
	step := 1
	if i := index(whole, digit); i >= 0 && whole[i].text == "#" {
		step = width
		n = int(math.Floor(float64(magnitude)/float64(width))) * width
	}
	if rounded, _ := round(value, -n, places); len(rounded) > width {
		n += step // 9.99 became 10.0
	}
	return n
}

// fillWhole puts digits in their places from the right. The first place takes all that are left over.
func fillWhole(tokens []token, digits string, grouped bool, value float64) string {
	var backwards []string
	written := 0
	write := func(d string) {
		if grouped && written > 0 && written%3 == 0 {
			backwards = append(backwards, ",")
		}
		backwards = append(backwards, d)
		written++
	}
	first := index(tokens, digit)
	for i, t := range slices.Backward(tokens) {
		switch {
		case t.kind == generalValue:
			backwards = append(backwards, general(value))
		case t.kind != digit:
			backwards = append(backwards, t.text)
		case digits == "" && t.text == "0":
			write("0")
		case digits != "":
			for more := true; more; more = i == first && digits != "" {
				write(digits[len(digits)-1:])
				digits = digits[:len(digits)-1]
			}
		}
	}
	slices.Reverse(backwards)
	return strings.Join(backwards, "")
}

// fillFraction puts digits in their places from the left. Only a 0 shows a zero at the end.
func fillFraction(tokens []token, digits string) string {
	digits = strings.TrimRight(digits, "0")
	var shown strings.Builder
	for _, t := range tokens {
		switch {
		case t.kind != digit:
			shown.WriteString(t.text)
		case digits != "":
			shown.WriteString(digits[:1])
			digits = digits[1:]
		case t.text == "0":
			shown.WriteString("0")
		}
	}
	return shown.String()
}

// showFraction is for codes such as # ?/? and ?/16.
func showFraction(tokens []token, value float64) string {
	before, after := cutAt(tokens, slash)
	start := len(before)
	for start > 0 && before[start-1].kind == digit {
		start--
	}
	after = after[1:]
	end := 0
	for end < len(after) && strings.Trim(after[end].text, "0123456789#?") == "" {
		end++
	}
	denominator := plain(after[:end])
	if start == len(before) || denominator == "" || value >= 1e15 {
		return showNumber(tokens, value) // the slash is only a sign between digits
	}
	wholeTokens, _, _ := readCommas(before[:start])
	suffix := plain(after[end:])
	top, bottom := nearestFraction(value, denominator)
	if count(wholeTokens, digit) == 0 {
		return fmt.Sprintf("%s%.0f/%.0f%s", fillWhole(wholeTokens, "", false, value), top, bottom, suffix)
	}
	whole := math.Floor(top / bottom)
	top -= whole * bottom
	digits := strconv.FormatFloat(whole, 'f', 0, 64)
	if top == 0 {
		return strings.TrimSpace(fillWhole(wholeTokens, digits, false, value)) + suffix
	}
	return fmt.Sprintf("%s%.0f/%.0f%s", fillWhole(wholeTokens, strings.TrimLeft(digits, "0"), false, value), top, bottom, suffix)
}

func plain(tokens []token) string {
	var text strings.Builder
	for _, t := range tokens {
		text.WriteString(t.text)
	}
	return text.String()
}

// nearestFraction takes a denominator that is a number as it is, and otherwise finds the best with so many digits.
func nearestFraction(value float64, denominator string) (top, bottom float64) {
	if fixed, err := strconv.Atoi(denominator); err == nil && fixed > 0 {
		return math.Round(value * float64(fixed)), float64(fixed)
	}
	const mostDigits = 3 // as in Excel's own list of formats
	miss := func(bottom float64) float64 { return math.Abs(value - math.Round(value*bottom)/bottom) }
	bottom = 1
	for candidate := 2.0; candidate < math.Pow10(min(len(denominator), mostDigits)); candidate++ {
		if miss(candidate) < miss(bottom) {
			bottom = candidate
		}
	}
	return math.Round(value * bottom), bottom
}
