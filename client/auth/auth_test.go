package auth_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func Example() {
	token, err := auth.Static("SLURM_JWT=aaa.bbb.ccc\n").Token(context.Background())
	fmt.Println(token, err)
	// Output: aaa.bbb.ccc <nil>
}

func TestTokensAsPeopleSaveThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	file := auth.File(path)
	for i, form := range []string{"%s", "%s\n", "\ufeff%s\r\n", "SLURM_JWT=%s\n", "  export SLURM_JWT=\"%s\"\n\n"} {
		want := fmt.Sprint("a.b.", i)
		OK(t, os.WriteFile(path, fmt.Appendf(nil, form, want), 0o600))
		Equal(t, Must(file.Token(t.Context()))(t), want)
		Equal(t, Must(auth.Static(fmt.Sprintf(form, want)).Token(t.Context()))(t), want)
	}
	for text, cause := range map[string]string{
		"": "empty", "SLURM_JWT=\n": "empty", "s3cret\ns3cret": "line break", "\xff\xfes\x003\x00": "ASCII", strings.Repeat("s3cret", 1<<14): "64 KiB",
	} {
		OK(t, os.WriteFile(path, []byte(text), 0o600))
		if _, err := file.Token(t.Context()); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got the error %v, want one that says %q and holds no token", err, cause)
		}
	}
}

func TestMintedTokensAreRenewedBeforeTheyExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		key := []byte("the cluster's key\n")
		provider := auth.Key(key, "alice")
		distinct := map[string]bool{}
		for range 120 {
			token := Must(provider.Token(t.Context()))(t)
			claims := jwt.MapClaims{}
			Must(jwt.ParseWithClaims(token, claims, func(*jwt.Token) (any, error) { return key, nil }))(t)
			if left := time.Until(Must(claims.GetExpirationTime())(t).Time); left < 5*time.Minute || claims["sun"] != "alice" {
				t.Fatalf("got %v, with %v left", claims, left)
			}
			if printed := fmt.Sprintf("%v %+v %#v", provider, provider, provider); strings.Contains(printed, token) {
				t.Fatalf("printing shows the token: %s", printed)
			}
			distinct[token] = true
			time.Sleep(time.Minute)
		}
		Equal(t, len(distinct), 5)
	})
}

func TestCachedAsksOnceAndRidesOutAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked, down := 0, error(nil)
		provider := auth.Cached(auth.Func(func(context.Context) (string, error) {
			asked++
			time.Sleep(time.Second)
			return fake.Token("root", 100*time.Minute), down
		}))
		var wg sync.WaitGroup
		for range 50 {
			wg.Go(func() { _, _ = provider.Token(t.Context()) })
		}
		wg.Wait()
		Equal(t, asked, 1)

		first := Must(provider.Token(t.Context()))(t)
		provider.Refused(first)
		second := Must(provider.Token(t.Context()))(t)
		provider.Refused(first) // by a slower caller
		Equal(t, Must(provider.Token(t.Context()))(t), second)
		Equal(t, asked, 2)

		down = errors.New("the vault is down")
		time.Sleep(90 * time.Minute)
		Equal(t, Must(provider.Token(t.Context()))(t), second)
		time.Sleep(10 * time.Minute)
		Equal(t, errors.Is(Err(provider.Token(t.Context())), down), true)
	})
}

func TestASlowRenewalHoldsUpOnlyOneCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		provider := auth.Cached(auth.Func(func(context.Context) (string, error) {
			time.Sleep(time.Minute)
			return fake.Token("root", 100*time.Minute), nil
		}))
		first := Must(provider.Token(t.Context()))(t)
		time.Sleep(90 * time.Minute)
		var wg sync.WaitGroup
		defer wg.Wait()
		wg.Go(func() { _, _ = provider.Token(t.Context()) })
		synctest.Wait()
		Equal(t, Must(provider.Token(t.Context()))(t), first)
	})
}
