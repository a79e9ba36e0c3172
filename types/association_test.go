package types_test

import (
	"testing"

	"github.com/slurmclient/slurm-client/types"
)

func FuzzAssociationKey(f *testing.F) {
	f.Add("lab", "physics", "", "")
	f.Add("lab", "a/b", "50%2F", "%25/")
	f.Fuzz(func(t *testing.T, cluster, account, user, partition string) {
		key := types.AssociationKey(cluster, account, user, partition)
		var a types.V0044Association
		switch err := a.SetKey(key); {
		case cluster+account+user+partition == "":
			if key != "" || err == nil {
				t.Fatalf("no names gave the key %q and the error %v", key, err)
			}
		case err != nil:
			t.Fatal(err)
		case *a.Cluster != cluster || *a.Account != account || *a.User != user || *a.Partition != partition:
			t.Fatalf("%q came back as %q", key, []string{*a.Cluster, *a.Account, *a.User, *a.Partition})
		}
	})
}
