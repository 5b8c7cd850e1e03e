// Package hostkeys decides whether a host is the one that it claims to be.
// A key counts as known if known_hosts has it, or a @cert-authority there has certified it.
package hostkeys

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	xknownhosts "golang.org/x/crypto/ssh/knownhosts"
)

// A Fingerprint is the SHA-256 of a key, as ssh-keygen -l prints it.
type Fingerprint string

// UnmarshalText reads a fingerprint or a public key.
func (f *Fingerprint) UnmarshalText(text []byte) error {
	if key, _, _, _, err := ssh.ParseAuthorizedKey(text); err == nil {
		*f = fingerprint(key)
		return nil
	}
	const digits = 43 // of a SHA-256 in base64, without padding
	for word := range strings.FieldsSeq(string(text)) {
		word = strings.TrimRight(strings.TrimPrefix(word, "SHA256:"), "=")
		if len(word) == digits && !strings.ContainsAny(word, ":.@") {
			*f = Fingerprint("SHA256:" + word)
			return nil
		}
	}
	return errors.New("give a SHA256:… fingerprint, as ssh-keygen -l prints it, or a public key")
}

func fingerprint(key ssh.PublicKey) Fingerprint {
	if certificate, ok := key.(*ssh.Certificate); ok {
		key = certificate.Key
	}
	return Fingerprint(ssh.FingerprintSHA256(key))
}

// Rules say which keys one host may have.
type Rules struct {
	Address     string   // host and port, as known_hosts knows them
	UserFiles   []string // the first receives new keys
	Unkept      error    // why that one will not keep them, if it will not
	SystemFiles []string
	Strict      bool          // an unknown host is refused
	Pins        []Fingerprint // if there are any, they alone count
}

// A PinError is a key that is not among the pins. A key of another type may still be.
type PinError struct {
	Offered ssh.PublicKey
	Pins    []Fingerprint
}

func (e PinError) Error() string {
	return fmt.Sprintf("the host key is %s (%s), but SSH_HOST_KEY pins %s; if the host's owner confirms the new key, put it in SSH_HOST_KEY",
		fingerprint(e.Offered), e.Offered.Type(), e.Pins)
}

// A Store checks keys. The zero value is ready to use.
type Store struct {
	mu sync.Mutex
}

func (r Rules) open() (*knownhosts.HostKeyDB, error) {
	files := slices.DeleteFunc(slices.Concat(r.UserFiles, r.SystemFiles), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.IsDir()
	})
	db, err := knownhosts.NewDB(files...)
	if err != nil {
		return nil, fmt.Errorf("the known host keys cannot be read: %w", err)
	}
	return db, nil
}

// Algorithms returns the host key algorithms to ask for: of those allowed, first the ones whose keys are known.
func (r Rules) Algorithms(allowed []string) ([]string, error) {
	isCertificate := func(algorithm string) bool { return strings.Contains(algorithm, "-cert-") }
	plain := slices.DeleteFunc(slices.Clone(allowed), isCertificate)
	if len(r.Pins) > 0 {
		return plain, nil
	}
	db, err := r.open()
	if err != nil {
		return nil, err
	}
	var first []string
	for _, known := range db.HostKeys(r.Address) {
		for _, algorithm := range allowed {
			if known.Cert && isCertificate(algorithm) || !known.Cert && KeyType(algorithm) == known.Type() {
				first = append(first, algorithm)
			}
		}
	}
	return append(first, plain...), nil
}

// KeyType returns the type of the keys that an algorithm uses.
func KeyType(algorithm string) string {
	if algorithm == ssh.KeyAlgoRSASHA256 || algorithm == ssh.KeyAlgoRSASHA512 {
		return ssh.KeyAlgoRSA
	}
	return algorithm
}

// Check accepts or refuses a host's key. The note is for a key that has just been trusted.
func (s *Store) Check(r Rules, key ssh.PublicKey) (note string, err error) {
	if len(r.Pins) > 0 {
		if slices.Contains(r.Pins, fingerprint(key)) {
			return "", nil
		}
		return "", PinError{key, r.Pins}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	db, err := r.open()
	if err != nil {
		return "", err
	}
	err = db.HostKeyCallback()(r.Address, &net.TCPAddr{}, key)
	mismatch, ok := errors.AsType[*xknownhosts.KeyError](err)
	if err == nil {
		return "", nil
	} else if !ok {
		return "", fmt.Errorf("the host key %s is refused: %w", fingerprint(key), err)
	}
	name := knownhosts.Normalize(r.Address)
	if known, ok := expected(mismatch.Want, db.HostKeys(r.Address), key); ok {
		return "", fmt.Errorf("the host key has changed, so someone may be intercepting the connection: "+
			"it is now %s (%s), but line %d of %s has %s (%s). "+
			"If the host's owner confirms the change, the user can run: ssh-keygen -R '%s' -f '%[4]s'",
			fingerprint(key), key.Type(), known.Line, known.Filename, fingerprint(known.Key), known.Key.Type(), name)
	}
	if r.Strict {
		return "", fmt.Errorf("the host key %s is unknown, and checking is strict; the user can connect once with ssh, or set SSH_HOST_KEY",
			fingerprint(key))
	}
	return r.trust(name, key)
}

// expected picks the known key to show beside an offered one. An authority's key is none of the host's own.
func expected(want []xknownhosts.KnownKey, all []knownhosts.PublicKey, offered ssh.PublicKey) (best xknownhosts.KnownKey, found bool) {
	for _, known := range want {
		isOwn := func(k knownhosts.PublicKey) bool {
			return !k.Cert && fingerprint(k.PublicKey) == fingerprint(known.Key)
		}
		if slices.ContainsFunc(all, isOwn) && (!found || known.Key.Type() == offered.Type()) {
			best = known
			found = true
		}
	}
	return best, found
}

// trust takes only a key that it can remember, or the next start would take a changed one just as readily.
func (r Rules) trust(name string, key ssh.PublicKey) (note string, err error) {
	note = fmt.Sprintf("First connection to %s: its key %s is now trusted", name, fingerprint(key))
	if len(r.UserFiles) == 0 || r.UserFiles[0] == os.DevNull {
		return note + ", for this connection only.", nil // the user has chosen to remember none
	}
	err = r.Unkept
	if err == nil {
		err = appendLine(r.UserFiles[0], knownhosts.Line([]string{r.Address}, key))
	}
	if err != nil {
		return "", fmt.Errorf("the host key is unknown, and is not trusted because it could not be remembered: %w. "+
			"If the host's owner confirms it, the user can set SSH_HOST_KEY=%s", err, fingerprint(key))
	}
	return note + ".", nil
}

func appendLine(path, line string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if old, _ := os.ReadFile(path); len(old) > 0 && old[len(old)-1] != '\n' {
		line = "\n" + line
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}
