package httpclient

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"encoding/binary"
	"io"
	"net/http"
	"strings"
)

// decompress undoes a compression that was not asked for. net/http asks for gzip, and undoes only that.
func (x *exchange) decompress(ctx context.Context, resp *http.Response) (body io.Reader, err error) {
	encoding := strings.ToLower(strings.Join(resp.Header.Values("Content-Encoding"), ","))
	switch {
	case resp.Body == http.NoBody:
		return resp.Body, nil
	case encoding == "gzip", encoding == "x-gzip":
		body, err = gzip.NewReader(resp.Body)
	case encoding == "deflate":
		body, err = inflate(bufio.NewReader(resp.Body))
	case encoding == "br", encoding == "zstd", strings.HasSuffix(encoding, "compress"), strings.Contains(encoding, ","):
		refusal := x.Unexpected("is compressed with " + encoding + ", which was not asked for and cannot be read")
		refusal.Uncertain = !x.harmless()
		return nil, refusal
	default: // nothing, or a misplaced word such as utf-8, which browsers ignore too
		return resp.Body, nil
	}
	if err != nil {
		return nil, x.failed(ctx, err)
	}
	return body, nil
}

// inflate reads "deflate" in both forms that servers send: with zlib's header, as the standard has it, and without.
func inflate(body *bufio.Reader) (io.Reader, error) {
	const deflateMethod, checkDivisor = 8, 31 // RFC 1950
	header, err := body.Peek(2)
	if err == nil && header[0]&0x0f == deflateMethod && binary.BigEndian.Uint16(header)%checkDivisor == 0 {
		return zlib.NewReader(body)
	}
	return flate.NewReader(body), err
}
