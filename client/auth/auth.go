// Package auth provides the tokens that a client sends to slurmrestd, and says whom a call acts as.
package auth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// Provider returns the token for a request. The client asks before every
// attempt, from many goroutines.
type Provider interface {
	Token(ctx context.Context) (string, error)
}

// Func makes a Provider of a function. It runs for every request; wrap a slow one in [Cached].
type Func func(ctx context.Context) (string, error)

// Token calls f, and takes its result in any form that [Static] does.
func (f Func) Token(ctx context.Context) (string, error) {
	token, err := f(ctx)
	if err != nil {
		return "", err
	}
	return clean(token)
}

// Static provides one token. It may be given as `scontrol token` prints it,
// with SLURM_JWT= in front and a newline behind.
func Static(token string) Provider {
	// A closure, so that printing the provider shows no token.
	return Func(func(context.Context) (string, error) { return token, nil })
}

// maxTokenBytes is far above a JWT with many claims.
const maxTokenBytes = 64 << 10

// File provides the token in a file of at most 64 KiB, in any form that
// [Static] takes. It reads the file for each request, so a rotated token is used at once.
func File(path string) Provider {
	return Func(func(context.Context) (string, error) {
		f, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer func() { _ = f.Close() }()
		data, err := io.ReadAll(io.LimitReader(f, maxTokenBytes+1))
		if err != nil {
			return "", err
		}
		token, err := clean(string(data))
		if err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
		return token, nil
	})
}

func clean(token string) (string, error) {
	if len(token) > maxTokenBytes {
		return "", errors.New("the token is larger than 64 KiB")
	}
	token = strings.TrimSpace(strings.TrimPrefix(token, "\ufeff"))
	token = strings.TrimPrefix(strings.TrimPrefix(token, "export "), "SLURM_JWT=")
	token = strings.Trim(token, `"'`)
	switch {
	case token == "":
		return "", errors.New("the token is empty")
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", errors.New("the token holds a space, a line break or a character that is not ASCII")
	}
	return token, nil
}
