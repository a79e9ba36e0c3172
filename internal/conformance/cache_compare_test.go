package conformance

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/google/go-cmp/cmp"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/object"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

func isCancelled(obj types.Object) int64 {
	if job, ok := obj.(*types.V0044Job); ok && job.HasState("CANCELLED") {
		return 1
	}
	return 0
}

// readOwnWrite checks that what a write through the cache set, in key and maybe its siblings, reads as on the server.
func (ch *churn) readOwnWrite(r *rand.Rand, c client.Client, k *churnKind, key types.ObjectKey, siblings bool, what func(types.Object) int64) {
	if c == ch.e.Client {
		return
	}
	want, err := k.read(ch.t.Context(), ch.e.Client)
	keys := []types.ObjectKey{key}
	for other, obj := range want {
		if job, ok := obj.(*types.V0044Job); ok && siblings && fmt.Sprint(job.ArrayJobId.Number+job.HetJobId.Number) == string(key) {
			keys = append(keys, other)
		}
	}
	got := byKey{}
	if err == nil && r.IntN(2) == 0 {
		got, err = k.read(ch.t.Context(), ch.cached)
	} else {
		for i := 0; i < len(keys) && err == nil; i++ {
			obj := object.New(k.list)
			if err = ch.cached.Get(ch.t.Context(), keys[i], obj); err == nil {
				got[keys[i]] = obj
			} else if errors.Is(err, client.ErrNotFound) {
				err = nil
			}
		}
	}
	if err != nil {
		if !errors.Is(err, client.ErrUnavailable) {
			ch.t.Error(err)
		}
		return
	}
	ch.checked.Add(1)
	for _, key := range keys {
		switch g, w := got[key], want[key]; {
		case g != nil && w != nil && what(g) != what(w):
			ch.t.Errorf("after a write, %s reads as %d, not %d", key, what(g), what(w))
		case (g == nil) != (w == nil) && (k != churnKinds[0] || !ch.e.Real()): // real Slurm splits and purges jobs by itself
			ch.t.Errorf("after a write, %s is in the cache: %t; on the server: %t", key, g != nil, w != nil)
		}
	}
}

// difference compares the cache, and the replayed events, with a plain List.
func (ch *churn) difference(opts ...cmp.Option) string {
	for _, k := range churnKinds {
		want, wantErr := k.read(ch.t.Context(), ch.e.Client)
		got, err := k.read(ch.t.Context(), ch.cached)
		if err := errors.Join(wantErr, err); err != nil {
			return err.Error()
		}
		ch.mu.Lock()
		inCache, inReplay := cmp.Diff(want, got, opts...), cmp.Diff(want, ch.replayed[k], opts...)
		ch.mu.Unlock()
		if inCache+inReplay != "" {
			return fmt.Sprintf("-server +cache:\n%s\n-server +replay:\n%s", inCache, inReplay)
		}
	}
	return ch.differenceInParts(opts...)
}

// differenceInParts compares Gets of array tasks and of components.
func (ch *churn) differenceInParts(opts ...cmp.Option) string {
	ch.mu.Lock()
	wholes := slices.Clone(ch.wholes)
	ch.mu.Unlock()
	for _, id := range wholes {
		for _, key := range []types.ObjectKey{id + "_1", id + "_3", id + "_4", id + "+1"} {
			want, wantErr := client.Jobs(ch.e.Client).Get(ch.t.Context(), key)
			got, err := client.Jobs(ch.cached).Get(ch.t.Context(), key)
			if Reason(err) != Reason(wantErr) {
				return fmt.Sprintf("%s gives %v, not %v", key, err, wantErr)
			}
			if err == nil && !cmp.Equal(want, got, opts...) {
				return fmt.Sprintf("%s, -server +cache:\n%s", key, cmp.Diff(want, got, opts...))
			}
		}
	}
	return ""
}
