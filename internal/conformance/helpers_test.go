package conformance

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// seeds returns the seeds 1 to n, or to $SLURM_TEST_SEEDS for a longer run. With -short it returns a third, up to 20.
func seeds(t *testing.T, n uint64) []uint64 {
	if testing.Short() {
		n = min((n+2)/3, 20)
	}
	if s := os.Getenv("SLURM_TEST_SEEDS"); s != "" {
		n = Must(strconv.ParseUint(s, 10, 32))(t)
	}
	var out []uint64
	for seed := range n {
		out = append(out, seed+1)
	}
	return out
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// subset returns some of the values, shuffled. It is never nil.
func subset[T any](r *rand.Rand, from ...T) []T {
	out := []T{}
	for _, i := range r.Perm(len(from))[:r.IntN(len(from)+1)] {
		out = append(out, from[i])
	}
	return out
}

func asJSON[T any](v T) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// sometimes returns v in one call of n, and otherwise the zero value.
func sometimes[T any](r *rand.Rand, n int, v T) (out T) {
	if r.IntN(n) == 0 {
		return v
	}
	return out
}
