package protect

import (
	"bytes"
	"io"
	"regexp"
)

// headSize reaches a key that follows a chain of certificates.
const headSize = 16 << 10

var (
	keyBlock       = regexp.MustCompile(`(?m)^-----BEGIN [A-Z0-9 ]*PRIVATE KEY`)
	serviceAccount = regexp.MustCompile(`"private_key"\s*:\s*"-----BEGIN`)
	ageKey         = regexp.MustCompile(`(?m)^AGE-SECRET-KEY-1`)
)

// isKey goes by how a file starts, so that source code and documents which quote a key stay readable.
func isKey(head []byte) bool {
	head = bytes.TrimLeft(head[:min(len(head), headSize)], "\ufeff \t\r\n")
	starts := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	switch {
	case starts("-----BEGIN "), starts("Bag Attributes"):
		return keyBlock.Match(head)
	case starts("{"):
		return serviceAccount.Match(head)
	case starts("# created: "), starts("AGE-"):
		return ageKey.Match(head)
	}
	return starts("PuTTY-User-Key-File-")
}

// HidesContent reports whether the file at a real path is a private key, given its start. A nil List hides nothing.
func (l *List) HidesContent(path string, head []byte) bool {
	return l != nil && isKey(head) && !l.allowed.match(split(path))
}

// Screen returns a reader of the file at a real path, whose first read fails if the file is a private key.
// With Hides, it is CheckRead for a search, which cannot afford to open each file twice.
func (l *List) Screen(path string, file io.Reader) io.Reader {
	return &screen{list: l, path: path, file: file}
}

type screen struct {
	list *List
	path string
	file io.Reader
	seen bool
}

func (s *screen) Read(buffer []byte) (int, error) {
	n, err := s.file.Read(buffer)
	if !s.seen && s.list.HidesContent(s.path, buffer[:n]) {
		return 0, refusal(s.path, holdsCredentials)
	}
	s.seen = true
	return n, err
}
