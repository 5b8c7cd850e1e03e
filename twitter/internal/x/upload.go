package x

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/mcps/mcps/internal/httpclient"
)

// MaxGIF is the size of the largest upload.
const MaxGIF = 15 << 20

const (
	maxImage       = 5 << 20
	chunkSize      = 4 << 20
	processingTime = time.Minute
)

type upload struct {
	ID         string
	Processing *struct {
		State string
		Wait  int `json:"check_after_secs"`
		Error problem
	} `json:"processing_info"`
}

// Upload checks an image by its content, sends it, and returns its media id once it can be used.
func (c *Client) Upload(ctx context.Context, image []byte) (string, error) {
	kind := http.DetectContentType(image)
	category := "tweet_image"
	most := maxImage
	if kind == "image/gif" {
		category = "tweet_gif"
		most = MaxGIF
	} else if !slices.Contains([]string{"image/jpeg", "image/png", "image/webp"}, kind) {
		return "", fmt.Errorf("the data is %s; X takes a JPEG, PNG, GIF or WebP image", kind)
	}
	if len(image) > most {
		return "", fmt.Errorf("the image is too large: it has %d bytes, and the limit for %s is %s",
			len(image), kind, httpclient.Bytes(int64(most)))
	}
	var sent upload
	var err error
	if len(image) <= maxImage {
		request := sendFile(httpclient.At("/2/media/upload"), map[string]string{"media_category": category}, kind, image)
		_, err = c.call(ctx, asUser, request, &sent)
	} else {
		sent, err = c.uploadInChunks(ctx, image, kind, category)
	}
	if err != nil {
		return "", err
	}
	if sent.ID == "" {
		return "", errors.New("unexpected reply from X: it has no media id")
	}
	if err := c.awaitProcessing(ctx, sent); err != nil {
		return "", err
	}
	return sent.ID, nil
}

func sendFile(path httpclient.Path, fields map[string]string, kind string, data []byte) httpclient.Request {
	file := httpclient.File{Field: "media", Name: "image", Type: kind, Content: bytes.NewReader(data), Size: int64(len(data))}
	return httpclient.Request{Method: http.MethodPost, Path: path, Body: httpclient.MultipartBody(fields, file)}
}

func (c *Client) uploadInChunks(ctx context.Context, image []byte, kind, category string) (sent upload, err error) {
	body := httpclient.JSONBody(map[string]any{"media_type": kind, "total_bytes": len(image), "media_category": category})
	start := httpclient.Request{Method: http.MethodPost, Path: httpclient.At("/2/media/upload/initialize"), Body: body}
	if _, err := c.call(ctx, asUser, start, &sent); err != nil || sent.ID == "" {
		return sent, err
	}
	client, err := c.clientFor(ctx, asUser)
	if err != nil {
		return sent, err
	}
	for i, chunk := range slices.Collect(slices.Chunk(image, chunkSize)) {
		// The reply to a chunk may be empty. If one is lost, finalize says so.
		request := sendFile(httpclient.At("/2/media/upload/{}/append", sent.ID), map[string]string{"segment_index": strconv.Itoa(i)}, "", chunk)
		if err := client.JSON(ctx, request, nil); err != nil {
			return sent, err
		}
	}
	_, err = c.call(ctx, asUser, httpclient.Request{
		Method: http.MethodPost,
		Path:   httpclient.At("/2/media/upload/{}/finalize", sent.ID),
	}, &sent)
	return sent, err
}

func (c *Client) awaitProcessing(ctx context.Context, sent upload) error {
	status := httpclient.Request{Path: httpclient.At("/2/media/upload"), Query: url.Values{"command": {"STATUS"}, "media_id": {sent.ID}}}
	deadline := time.Now().Add(processingTime)
	for sent.Processing != nil && sent.Processing.State != "succeeded" {
		if sent.Processing.State == "failed" {
			return fmt.Errorf("the image was uploaded, but X could not process it: %s",
				cmp.Or(describe([]problem{sent.Processing.Error}), "it gave no reason"))
		}
		wait := time.Duration(max(sent.Processing.Wait, 1)) * time.Second
		if wait > time.Until(deadline) {
			return fmt.Errorf("the image was uploaded, but X is still processing it; media id %s may work later", status.Query.Get("media_id"))
		}
		if err := httpclient.Sleep(ctx, wait); err != nil {
			return err
		}
		sent = upload{}
		if _, err := c.call(ctx, asUser, status, &sent); err != nil {
			return err
		}
	}
	return nil
}
