package fake

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"strings"
	"time"

	json "github.com/goccy/go-json"
)

type claims struct {
	User    string `json:"sun"`
	Expires int64  `json:"exp"`
}

// Token returns a token for user that lasts for lifespan; a negative one gives
// an expired token. The fake reads the user and the expiry from any JWT, checks
// no signature, and takes every other token for root's.
func Token(user string, lifespan time.Duration) string {
	body, _ := json.Marshal(claims{user, time.Now().Add(lifespan).Unix()})
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"none"}`)) + "." + encode(body) + "."
}

type authResult int

const (
	accepted authResult = iota
	missing
	refused
)

func authenticate(h http.Header) (user string, result authResult) {
	token, other := h.Get("X-SLURM-USER-TOKEN"), h.Get("Authorization")
	bearer, isBearer := strings.CutPrefix(other, "Bearer ")
	if token == "" && !isBearer || token != "" && other != "" {
		return "", missing
	}
	user = "root"
	if parts := strings.Split(cmp.Or(token, bearer), "."); len(parts) == 3 {
		var c claims
		body, _ := base64.RawURLEncoding.DecodeString(parts[1])
		if json.Unmarshal(body, &c) != nil || c.User == "" || c.Expires < time.Now().Unix() {
			return "", refused
		}
		user = c.User
	}
	// Only root may act as someone else.
	as := cmp.Or(h.Get("X-SLURM-USER-NAME"), user)
	if as != user && user != "root" {
		return "", refused
	}
	return as, accepted
}

// accessDenied is accounting's answer to a write by a plain user.
var accessDenied = refusal(2002, "Access/permission denied", "the user may not change accounting")
