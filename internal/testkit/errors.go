package testkit

import (
	"strings"
	"testing"
)

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must is the value of a call that cannot fail, for places that have no test at hand.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// WantPhrases checks that err has all of the phrases, for errors that need offer no cure.
func WantPhrases(t testing.TB, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q lacks %q", err, phrase)
		}
	}
}

// WantError checks that err is one line with a cause, a cure, and all of the given phrases.
func WantError(t testing.TB, err error, phrases ...string) {
	t.Helper()
	WantPhrases(t, err, phrases...)
	if line := err.Error(); strings.Contains(line, "\n") || !strings.Contains(line, "; ") {
		t.Errorf("not one line with a cause and a cure: %q", line)
	}
}
