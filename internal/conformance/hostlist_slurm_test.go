//go:build slurm

package conformance

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/slurmclient/slurm-client/hostlist"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func randomNames(r *rand.Rand) (names []string) {
	for range 1 + r.IntN(8) {
		prefix, suffix := pick(r, "", "n", "n", "N", "gpu-", "r1b", "a.b_"), pick(r, "", "", "", "", "-ib")
		width, n := r.IntN(5), pick(r, 0, 7, 8, 97, 998, r.IntN(100000))
		for range 1 + r.IntN(6) {
			names = append(names, fmt.Sprintf("%s%0*d%s", prefix, width, n, suffix))
			n += pick(r, 1, 1, 1, 2, 0)
		}
	}
	return names
}

func randomPattern(r *rand.Rand) (pattern string) {
	for range r.IntN(5) {
		var spans []string
		for range 1 + r.IntN(2) {
			n := pick(r, 0, 8, 99, r.IntN(2000))
			spans = append(spans, fmt.Sprintf("%0*d", r.IntN(4), n)+pick(r, "", fmt.Sprintf("-%0*d", r.IntN(4), n+r.IntN(3))))
		}
		pattern += pick(r, "n", "_b", "x0", "") + "[" + strings.Join(spans, ",") + "]"
	}
	return "h" + pattern + pick(r, "", "", "-ib", "7")
}

func TestHostlistsAgreeWithScontrol(t *testing.T) {
	e := New(t)
	for _, seed := range seeds(t, 3) {
		r := rand.New(rand.NewPCG(seed, 0))
		for range 10 {
			var names, patterns []string
			for range 10 {
				names, patterns = append(names, randomNames(r)...), append(patterns, randomPattern(r))
			}
			list := Must(hostlist.Compress(names))(t)
			Equal(t, list, e.Run("scontrol", "show", "hostlist", strings.Join(names, ",")))
			Equal(t, names, strings.Fields(e.Run("scontrol", "show", "hostnames", list)))

			list = strings.Join(patterns, ",")
			Equal(t, Must(hostlist.Expand(list))(t), strings.Fields(e.Run("scontrol", "show", "hostnames", list)))
		}
	}
}
