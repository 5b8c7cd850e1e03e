package table

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
)

// ParseCSV reads values that are set apart by commas, semicolons, tabs or bars. A row's number is that of its line.
func ParseCSV(ctx context.Context, content string) (*Sheet, error) {
	if !strings.Contains(content, "\n") {
		content = strings.ReplaceAll(content, "\r", "\n")
	}
	delimiter := findDelimiter(content)
	// Excel takes the delimiter from a first line such as sep=;
	if first, rest, _ := strings.Cut(content, "\n"); strings.HasPrefix(first, "sep=") && len(strings.TrimSuffix(first, "\r")) == 5 {
		delimiter = rune(first[4])
		content = "\n" + rest
	}
	sheet, err := parseCSV(ctx, content, delimiter, false)
	// A quote inside a value, as in 5" disk, does no harm. One that is never closed would swallow the rows after it.
	if errors.Is(err, csv.ErrBareQuote) {
		sheet, err = parseCSV(ctx, content, delimiter, true)
	}
	return sheet, err
}

func newCSVReader(content string, delimiter rune, lazyQuotes bool) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(content))
	reader.Comma = delimiter
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = lazyQuotes
	reader.TrimLeadingSpace = delimiter != '\t'
	reader.ReuseRecord = true
	return reader
}

// findDelimiter takes the one that gives the most rows of equal width. A comma loses a tie, since it may be a decimal one.
func findDelimiter(content string) rune {
	best, bestCount := ',', 0
	for _, delimiter := range "\t;,|" {
		reader := newCSVReader(content, delimiter, true)
		var widths []int
		for len(widths) < headerSearch {
			record, err := reader.Read()
			if err != nil {
				break
			}
			widths = append(widths, len(record))
		}
		if _, count := commonest(widths); count > bestCount {
			best = delimiter
			bestCount = count
		}
	}
	return best
}

func parseCSV(ctx context.Context, content string, delimiter rune, lazyQuotes bool) (*Sheet, error) {
	sheet := &Sheet{Number: 1, Delimiter: delimiter}
	reader := newCSVReader(content, delimiter, lazyQuotes)
	for ctx.Err() == nil {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return sheet, nil
		}
		if err != nil {
			return nil, fmt.Errorf("it is not sound CSV: %w", err)
		}
		line, _ := reader.FieldPos(0)
		if len(record) > MaxColumns {
			return nil, fmt.Errorf("line %d has over %d columns", line, MaxColumns)
		}
		row := Row{Number: line, Cells: make([]Cell, 0, len(record))}
		for i, text := range record {
			if lazyQuotes && strings.Contains(text, "\n") && strings.ContainsRune(text, delimiter) {
				return nil, fmt.Errorf("it is not sound CSV: a quote on line %d may never be closed", line)
			}
			if text := strings.TrimSpace(text); text != "" {
				row.Cells = append(row.Cells, Cell{Column: int32(i + 1), Text: text})
			}
		}
		if len(row.Cells) > 0 {
			sheet.Rows = append(sheet.Rows, row)
		}
	}
	return nil, ctx.Err()
}
