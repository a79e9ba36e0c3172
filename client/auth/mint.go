package auth

import (
	"bytes"
	"context"
	"errors"
	"os"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// lifespan is short, so that a token that leaks is soon of no use, yet long
// enough to bear some minutes of clock skew.
const lifespan = 30 * time.Minute

// Key mints tokens for a Unix user from the cluster's HS256 key, the bytes of
// the jwt_key file in slurm.conf. Each lasts 30 minutes and is renewed before then.
func Key(key []byte, user string) Provider {
	key = bytes.Clone(key)
	return minted(user, func() ([]byte, error) { return key, nil })
}

// KeyFile is [Key] for a key in a file. It reads the file for each token that
// it mints, so it follows a rotated key.
func KeyFile(path, user string) Provider {
	return minted(user, func() ([]byte, error) { return os.ReadFile(path) })
}

func minted(user string, readKey func() ([]byte, error)) Provider {
	return Cached(Func(func(context.Context) (string, error) {
		key, err := readKey()
		switch {
		case err != nil:
			return "", err
		case len(key) == 0:
			return "", errors.New("the key is empty")
		case user == "":
			return "", errors.New("the user to mint a token for is empty")
		}
		now := time.Now()
		// Slurm reads the user from "sun", not from "sub".
		claims := jwt.MapClaims{"sun": user, "iat": now.Unix(), "exp": now.Add(lifespan).Unix()}
		return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(key)
	}))
}
