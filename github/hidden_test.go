package main

import (
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func TestOnlyHiddenCommentsAreRemoved(t *testing.T) {
	const code = "`<!-- a -->`\n```html\n<!-- b -->\n```\n"
	servetest.Equal(t, withoutComments(code+"x <!-- c\nd --> y"), code+"x [hidden comment removed] y")
}
