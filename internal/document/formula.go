package document

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/mcps/mcps/internal/document/table"
)

// A sharedFormula is stored in one cell, and used by others with its references moved.
type sharedFormula struct {
	text        string
	column, row int
}

// formula returns that of a cell, without the equals sign.
func (r *cellReader) formula(f *element, column, row int) string {
	if f.attr("t") != "shared" {
		return f.content()
	}
	if f.content() != "" {
		r.sharedFormulas[f.attr("si")] = sharedFormula{f.content(), column, row}
		return f.content()
	}
	shared := r.sharedFormulas[f.attr("si")]
	return moveFormula(r.out.repeat(shared.text), column-shared.column, row-shared.row)
}

var (
	// A token is a text, a quoted name, a table's column, or a word that may be a reference or a range.
	tokenPattern     = regexp.MustCompile(`"[^"]*"|'[^']*'|\[[^\]]*\]|[\pL\d_.$:]+[(!]?`)
	referencePattern = regexp.MustCompile(`^(\$?)([A-Z]{0,3})(\$?)(\d{0,7})$`)
	sumPattern       = regexp.MustCompile(`(?i)^\+?(?:SUM\(|SUBTOTAL\(\d+,)` +
		`(?:\$?([A-Z]{1,3})\$?(\d+)[:,]\$?([A-Z]{1,3})\$?\d+[^()]*|[^()@]*\[[^()@]*\])\)$`)
)

func moveFormula(formula string, right, down int) string {
	return tokenPattern.ReplaceAllStringFunc(formula, func(token string) string {
		if strings.ContainsAny(token[:1], `"'[`) {
			return token
		}
		ends := strings.Split(token, ":")
		for i, end := range ends {
			parts := referencePattern.FindStringSubmatch(end)
			// A column or a row alone is a reference only in a range, as in A:C.
			if parts == nil || len(ends) == 1 && (parts[2] == "" || parts[4] == "") {
				continue
			}
			if parts[1] == "" && parts[2] != "" {
				parts[2] = table.ColumnName(table.ColumnNumber(parts[2]) + right)
			}
			isFixedRow := parts[3] != "" || parts[2] == "" && parts[1] != ""
			if row, err := strconv.Atoi(parts[4]); err == nil && !isFixedRow {
				parts[4] = strconv.Itoa(row + down)
			}
			ends[i] = strings.Join(parts[1:], "")
		}
		return strings.Join(ends, ":")
	})
}

// addsUpColumn reports whether a formula is the total of other cells in its own column, or of a table's column.
func addsUpColumn(formula string, column int) bool {
	parts := sumPattern.FindStringSubmatch(formula)
	if parts == nil {
		return false
	}
	if parts[1] == "" {
		return strings.HasPrefix(strings.ToUpper(formula), "SUBTOTAL")
	}
	return table.ColumnNumber(parts[1]) == column && table.ColumnNumber(parts[3]) == column
}
