package proc

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// Split divides a command line into words. Quotes group as in a shell, but
// nothing is expanded. A backslash escapes only a quote or a space, or inside
// double quotes a backslash, so that Windows paths survive.
func Split(line string) ([]string, error) {
	var (
		words  []string
		word   []byte
		inWord bool
		quote  byte
	)
	escapable := map[byte]string{0: `"' `, '"': `"\`}
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && i+1 < len(line) && strings.IndexByte(escapable[quote], line[i+1]) >= 0:
			i++
			word = append(word, line[i])
			inWord = true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
			inWord = true
		case quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			if inWord {
				words = append(words, string(word))
			}
			word = nil
			inWord = false
		default:
			word = append(word, c)
			inWord = true
		}
	}
	if quote != 0 {
		return nil, errors.New("a quote is not closed")
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, nil
}

// Quote returns text as one literal word of a POSIX shell.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// WriteScript saves a script in a private temporary file, which the caller removes.
func WriteScript(script, extension string, owner *User) (path string, err error) {
	file, err := os.CreateTemp("", "mcps-script-*"+extension)
	if err != nil {
		return "", fmt.Errorf("cannot save the script; set TMPDIR to a writable folder: %w", err)
	}
	_, err = file.WriteString(script)
	if err == nil && owner != nil {
		err = file.Chown(owner.UID, owner.GID)
	}
	err = errors.Join(err, file.Close())
	if err != nil {
		return "", errors.Join(fmt.Errorf("cannot save the script: %w", err), os.Remove(file.Name()))
	}
	return file.Name(), nil
}
