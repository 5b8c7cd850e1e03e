package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/mcps/mcps/internal/system/background"
)

const maxKeyFile = 1 << 20

// A login gathers the credentials for one handshake, and remembers what became of them for its error.
type login struct {
	dialer   *Dialer
	target   *Target
	agent    net.Conn
	tried    []string
	problems []string
}

func (l *login) methods(ctx context.Context) []ssh.AuthMethod {
	// Keys are read only if the host asks for them: decrypting one is slow.
	keys := ssh.PublicKeysCallback(func() ([]ssh.Signer, error) { return l.signers(ctx), nil })
	if l.target.Password == "" {
		return []ssh.AuthMethod{keys}
	}
	password := []ssh.AuthMethod{
		ssh.PasswordCallback(func() (string, error) {
			l.tried = append(l.tried, "the password")
			return l.target.Password, nil
		}),
		ssh.KeyboardInteractive(l.answer),
	}
	if l.target.KeyPath != "" {
		return append([]ssh.AuthMethod{keys}, password...)
	}
	// An agent's many keys could use up the attempts that the host allows.
	return append(password, keys)
}

// answer gives the password to the first hidden prompt. Nothing here could answer another, such as for a one-time code.
func (l *login) answer(_, _ string, questions []string, echoed []bool) ([]string, error) {
	const attempt = "the password at a prompt"
	answers := make([]string, len(questions))
	for i, question := range questions {
		if echoed[i] || slices.Contains(l.tried, attempt) {
			l.problems = append(l.problems, fmt.Sprintf("the host asked %.80q, which this server cannot answer", question))
			continue
		}
		answers[i] = l.target.Password
		l.tried = append(l.tried, attempt)
	}
	return answers, nil
}

func (l *login) signers(ctx context.Context) []ssh.Signer {
	options := l.target.Options
	if options.Is("pubkeyauthentication", "no") && l.target.KeyPath == "" {
		return nil
	}
	inAgent := l.agentKeys(ctx)
	paths := options.Paths("identityfile", "~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa")
	if l.target.KeyPath != "" {
		paths = slices.Insert(paths, 0, l.target.KeyPath)
	}
	var signers []ssh.Signer
	for _, path := range paths {
		signer, err := l.key(path, inAgent)
		switch {
		case err == nil:
			certificates := append(options.Paths("certificatefile"), path+"-cert.pub")
			signers = append(signers, certified(signer, certificates)...)
			signers = append(signers, signer)
			l.tried = append(l.tried, "the key "+path)
		// One of the usual keys may be absent without a word, but not a key that somebody named.
		case !errors.Is(err, fs.ErrNotExist) || path == l.target.KeyPath || options.Get("identityfile") != "":
			l.problems = append(l.problems, fmt.Sprintf("the key %s cannot be used: %v", path, err))
		}
	}
	if len(inAgent) > 0 && !options.Is("identitiesonly", "yes") {
		signers = append(signers, inAgent...)
		l.tried = append(l.tried, "the agent's keys")
	}
	var distinct []ssh.Signer
	for _, signer := range signers {
		if find(distinct, signer.PublicKey()) == nil {
			distinct = append(distinct, signer)
		}
	}
	return distinct
}

// key returns the key at path, from the agent if that holds it.
func (l *login) key(path string, inAgent []ssh.Signer) (ssh.Signer, error) {
	for _, public := range []string{path + ".pub", path} {
		if signer := find(inAgent, readPublicKey(public)); signer != nil {
			return signer, nil
		}
	}
	data, err := readKeyFile(path)
	if err != nil {
		return nil, err
	}
	signer, err := ssh.ParsePrivateKey(data)
	locked, ok := errors.AsType[*ssh.PassphraseMissingError](err)
	switch {
	case err != nil && readPublicKey(path) != nil:
		return nil, errors.New("it is a public key; name the private one")
	case !ok:
		return signer, err
	case find(inAgent, locked.PublicKey) != nil:
		return find(inAgent, locked.PublicKey), nil
	case l.dialer.Passphrase == "":
		return nil, errors.New("it is encrypted; set SSH_KEY_PASSPHRASE or add it to the agent")
	}
	signer, err = ssh.ParsePrivateKeyWithPassphrase(data, []byte(l.dialer.Passphrase))
	if err != nil {
		return nil, fmt.Errorf("SSH_KEY_PASSPHRASE does not open it: %w", err)
	}
	return signer, nil
}

func readKeyFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxKeyFile) {
		return nil, errors.New("it is not a key file")
	}
	return os.ReadFile(path)
}

func readPublicKey(path string) ssh.PublicKey {
	data, _ := readKeyFile(path)
	key, _, _, _, _ := ssh.ParseAuthorizedKey(data) // nil is the answer for any other file
	return key
}

func find(signers []ssh.Signer, key ssh.PublicKey) ssh.Signer {
	for _, signer := range signers {
		if key != nil && bytes.Equal(signer.PublicKey().Marshal(), key.Marshal()) {
			return signer
		}
	}
	return nil
}

// certified pairs a key with those of the certificates that were issued for it.
func certified(key ssh.Signer, paths []string) (signers []ssh.Signer) {
	for _, path := range paths {
		if certificate, ok := readPublicKey(path).(*ssh.Certificate); ok {
			if signer, err := ssh.NewCertSigner(certificate, key); err == nil {
				signers = append(signers, signer)
			}
		}
	}
	return signers
}

func (l *login) agentKeys(ctx context.Context) []ssh.Signer {
	sockets := l.target.Options.Paths("identityagent", "SSH_AUTH_SOCK")
	if len(sockets) == 0 {
		return nil
	}
	socket := sockets[0]
	if socket == "SSH_AUTH_SOCK" || strings.HasPrefix(socket, "$") {
		socket = l.dialer.Environ.Get(strings.TrimPrefix(socket, "$"))
	}
	if socket == "" {
		return nil
	}
	l.close()
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	var signers []ssh.Signer
	if err == nil {
		l.agent = conn
		context.AfterFunc(ctx, background.Safe(func() { conn.Close() }))
		signers, err = agent.NewClient(conn).Signers()
	}
	if err != nil {
		l.problems = append(l.problems, fmt.Sprintf("the agent does not answer: %v", err))
	}
	return signers
}

func (l *login) close() {
	if l.agent != nil {
		l.agent.Close()
	}
}

// refusal explains a login that failed.
func (l *login) refusal(cause error) error {
	parts := []string{"no key or password was found that the host takes"}
	if len(l.tried) > 0 {
		parts[0] = "the host refused " + strings.Join(l.tried, ", ")
	}
	if !strings.Contains(cause.Error(), "unable to authenticate") {
		parts = append(parts, cause.Error())
	}
	parts = append(parts, l.problems...)
	if l.target.Withheld != "" {
		parts = append(parts, l.target.Withheld)
	}
	return fmt.Errorf(`authentication failed: %s. Check "user", and "key_path" or "password" (SSH_USER, SSH_KEY_PATH, SSH_PASSWORD)`,
		strings.Join(parts, "; "))
}
