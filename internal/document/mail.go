package document

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // decodes the character sets that a message declares
	"github.com/emersion/go-message/mail"

	"github.com/mcps/mcps/internal/text/bom"
)

// maxMailDepth is how deep the parts of a message, and messages in it, may nest.
const maxMailDepth = 20

func readMail(ctx context.Context, file io.Reader, out *output) error {
	out.Kind = Mail
	return writeMessage(ctx, bom.NewReader(file), 0, out)
}

func writeMessage(ctx context.Context, content io.Reader, depth int, out *output) error {
	entity, err := message.Read(content)
	if err := tolerate(err, out); err != nil {
		return err
	}
	for _, name := range []string{"From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject"} {
		// A header that cannot be decoded is given as it is stored.
		if value, _ := entity.Header.Text(name); value != "" {
			out.line(name + ": " + value)
		}
	}
	return writeMailPart(ctx, entity, depth, out)
}

// tolerate notes an encoding that is not known, after which the library gives the bytes as they are.
func tolerate(err error, out *output) error {
	if message.IsUnknownCharset(err) || message.IsUnknownEncoding(err) {
		out.Notes.Add("A part of the message is in an unknown encoding, and is shown as it is stored.")
		return nil
	}
	return err
}

func writeMailPart(ctx context.Context, part *message.Entity, depth int, out *output) error {
	if depth > maxMailDepth {
		return fmt.Errorf("%w: its parts nest over %d deep", ErrTooLarge, maxMailDepth)
	}
	kind, _, _ := part.Header.ContentType()
	disposition, _, _ := part.Header.ContentDisposition()
	switch {
	case part.MultipartReader() != nil:
		return writeMailParts(ctx, part.MultipartReader(), kind == "multipart/alternative", depth+1, out)
	case kind == "message/rfc822":
		out.mark("Attached message")
		return writeMessage(ctx, part.Body, depth+1, out)
	case disposition == "attachment" || kind != "" && !strings.HasPrefix(kind, "text/"):
		name, _ := (&mail.AttachmentHeader{Header: part.Header}).Filename()
		size, err := io.Copy(io.Discard, part.Body)
		out.block(placeholder("attachment", fmt.Sprintf("%s, %d bytes", cmp.Or(name, kind), size)))
		out.omit("attachments")
		return err
	}
	body, err := io.ReadAll(io.LimitReader(part.Body, maxText+1))
	text := strings.ToValidUTF8(strings.ReplaceAll(string(body), "\r\n", "\n"), "\ufffd")
	if err == nil && kind == "text/html" && len(body) <= maxText {
		return out.html(ctx, text)
	}
	out.block(text)
	return err
}

// writeMailParts writes them all or, of alternatives, the last that has text, which is the one that a mail program shows.
func writeMailParts(ctx context.Context, parts message.MultipartReader, alternatives bool, depth int, out *output) error {
	chosen := &output{}
	for ctx.Err() == nil && !out.full() {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			break
		}
		if err := tolerate(err, out); err != nil {
			return err
		}
		kind, _, _ := part.Header.ContentType()
		to := out
		if alternatives && (kind == "text/plain" || kind == "text/html" || strings.HasPrefix(kind, "multipart/")) {
			to = &output{}
		}
		if err := writeMailPart(ctx, part, depth, to); err != nil {
			return err
		}
		if to != out && to.text.Len() > 0 {
			chosen = to
		}
	}
	out.block(chosen.text.String())
	out.Notes.Add(chosen.Notes...)
	for what, count := range chosen.omitted {
		for range count {
			out.omit(what)
		}
	}
	return ctx.Err()
}
