package testenv

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/slurmclient/slurm-client/client"
)

// Must returns v, or ends the test if err is not nil: Must(f())(t).
func Must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		OK(t, err)
		return v
	}
}

// OK ends the test if err is not nil.
func OK(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Err drops the first of two results: Is(t, Err(f()), want).
func Err[T any](_ T, err error) error { return err }

// Is ends the test unless err is a *client.Error that matches want.
func Is(t testing.TB, err, want error) {
	t.Helper()
	if _, ok := errors.AsType[*client.Error](err); !ok || !errors.Is(err, want) {
		t.Fatalf("got the error %v (%T), want %q", err, err, want)
	}
}

// Equal ends the test unless got equals want.
func Equal[T any](t testing.TB, got, want T, opts ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, opts...); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

// Reason names the sentinel that err matches, to compare the errors of two clusters.
func Reason(err error) string {
	if e, ok := errors.AsType[*client.Error](err); ok && e.Reason != nil {
		return e.Reason.Error()
	}
	if err != nil {
		return err.Error()
	}
	return "ok"
}

// Eventually ends the test unless done returns true within a minute.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up on %s", what)
		}
	}
}
