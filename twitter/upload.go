package main

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mcps/mcps/internal/mcp/tool"
)

type uploadArgs struct {
	Base64 string `json:"image_base64,omitempty" is:"secret" help:"The image in base64"`
	URL    string `json:"image_url,omitempty" help:"The image's public address"`
}

type uploadResult struct {
	MediaID string `json:"media_id"`
}

func (h handlers) uploadTool() tool.Tool {
	return tool.New(spec(tool.Adds, "upload_media",
		"Upload a JPEG, PNG, WebP (5 MB) or GIF (15 MB) for post_tweet. Give image_url or image_base64."), h.upload)
}

func (h handlers) upload(ctx context.Context, args uploadArgs) (uploadResult, error) {
	image, err := h.image(ctx, args)
	if err != nil {
		return uploadResult{}, err
	}
	id, err := h.x.Upload(ctx, image)
	return uploadResult{id}, err
}

func (h handlers) image(ctx context.Context, args uploadArgs) ([]byte, error) {
	switch {
	case (args.Base64 == "") == (args.URL == ""):
		return nil, errors.New(`give one of "image_url" and "image_base64"`)
	case args.URL == "" || strings.HasPrefix(args.URL, "data:"):
		return decodeImage(args.Base64 + args.URL)
	}
	resp, err := h.images.Open(ctx, args.URL)
	if err != nil {
		return nil, fmt.Errorf("image_url: %w", err)
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}

// decodeImage also takes a data: URL, either alphabet, and no padding.
func decodeImage(text string) ([]byte, error) {
	if _, data, ok := strings.Cut(text, ";base64,"); ok {
		text = data
	}
	image, err := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "").Replace(text))
	if err != nil {
		return nil, fmt.Errorf(`"image_base64" is not base64: %w`, err)
	}
	return image, nil
}
