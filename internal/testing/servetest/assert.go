package servetest

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

// Equal fails the test unless got and want are deeply equal.
func Equal[T any](tb testing.TB, got, want T) {
	tb.Helper()
	if !reflect.DeepEqual(got, want) {
		tb.Errorf("got  %#v\nwant %#v", got, want)
	}
}

// Contains fails the test unless text holds each of wants.
func Contains(tb testing.TB, text string, wants ...string) {
	tb.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			tb.Errorf("no %q in: %.2000s", want, text)
		}
	}
}

// Lacks fails the test if text holds any of unwanted.
func Lacks(tb testing.TB, text string, unwanted ...string) {
	tb.Helper()
	for _, s := range unwanted {
		if strings.Contains(text, s) {
			tb.Errorf("unwanted %q in: %.2000s", s, text)
		}
	}
}

// Must ends the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Eventually waits for something that another process does. Its deadline only
// keeps a broken test from hanging.
func Eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}
