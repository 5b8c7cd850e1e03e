package text

import (
	"io"
	"strings"
)

// Continuation returns the bytes that add s to a file, in its encoding and with the line end that it last used.
func Continuation(file *io.SectionReader, s string) (string, error) {
	start, err := io.ReadAll(io.NewSectionReader(file, 0, int64(len(MarkedUTF8))))
	if err != nil {
		return "", err
	}
	end, err := io.ReadAll(io.NewSectionReader(file, max(0, file.Size()-chunkSize), chunkSize))
	if err != nil {
		return "", err
	}
	encoding := Detect(start)
	lastLine := string(end[:max(0, strings.LastIndex(string(end), encoding.Encode("\n")))])
	if strings.HasSuffix(lastLine, encoding.Encode("\r")) {
		s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\n", "\r\n")
	}
	return encoding.Encode(s), nil
}
