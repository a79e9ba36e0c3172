//go:build slurm

package conformance

import (
	"fmt"
	"strings"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// The other tests take both from the environment.
func TestTheLabIsTheReleaseAndVersionMeant(t *testing.T) {
	e := Slurm(t)
	meta := Must(e.Client.API().SlurmV0044GetPingWithResponse(t.Context()))(t).JSON200.Meta
	Equal(t, []string{meta.Slurm.Release[:len("26.05")], meta.Plugin.DataParser}, []string{e.Release(), "data_parser/" + e.Version()})
}

// v0.0.45 moves or renames all of these.
func TestPartitionReadsAlikeInEveryVersion(t *testing.T) {
	e, name := Slurm(t), Name("part")
	newPartition(t, e, name, "c0001")
	for _, c := range [][2]string{
		{"OverSubscribe=FORCE:2 CpuBind=thread", "2 [force] 32770 2 []"},
		{"OverSubscribe=YES:3 CpuBind=core", "3 [] 3 4 []"},
		{"OverSubscribe=NO CpuBind=socket", "1 [] 1 8 []"},
		{"CpuBind=ldom", "1 [] 1 16 []"},
		{"OverSubscribe=EXCLUSIVE CpuBind=none", "0 [] 0 32 []"},
	} {
		e.Run(append([]string{"scontrol", "update", "PartitionName=" + name}, strings.Fields(c[0])...)...)
		p := Must(client.Partitions(e.Client).Get(t.Context(), types.ObjectKey(name)))(t)
		Equal(t, fmt.Sprint(p.Maximums.Oversubscribe.Jobs, p.Maximums.Oversubscribe.Flags, p.Maximums.Shares, p.Cpus.TaskBinding, p.SelectType), c[1])
	}
}

// v0.0.42 cannot write them, so the other tests of reservations end early there.
func TestReservationMadeByScontrol(t *testing.T) {
	e, name := Slurm(t), Name("resv")
	e.Run("scontrol", "create", "reservation="+name, "starttime=now+1days", "duration=5", "users=alice", "nodes=c[0001-0002]", "flags=flex")
	t.Cleanup(func() { e.Run("scontrol", "delete", "reservation="+name) })
	resvs := client.Reservations(e.Client)
	r := Must(resvs.Get(t.Context(), types.ObjectKey(name)))(t)
	Equal(t, fmt.Sprint(r.Users, r.NodeList, r.Duration(), r.Flags), "alicec[0001-0002]5m0s [SPEC_NODES FLEX]")
	Equal(t, Must(resvs.List(t.Context(), client.MatchingFields{"node": "c0002"}))(t).Items, []types.V0044Reservation{*r})
	Is(t, Err(resvs.Get(t.Context(), "absent")), client.ErrNotFound)
	if !e.Has(V43) {
		e.Lacks(V43, Err(resvs.Update(t.Context(), r.GetKey(), resvReq{Duration: api.Uint32(9)})))
		e.Lacks(V43, resvs.Delete(t.Context(), r.GetKey()))
	}
}

// v0.0.42 gives every association the id 0.
func TestAssociationIDs(t *testing.T) {
	e := Slurm(t)
	account := placedAccount(t, e, Name("ids"), api.V0044Assoc{})
	associate(t, e, account, "root", api.V0044Assoc{})
	var got []string
	for a, err := range client.Associations(e.Client).All(t.Context()) {
		OK(t, err)
		got = append(got, fmt.Sprintf("%d|%s|%s", *a.Id, *a.Account, *a.User))
		Equal(t, Must(client.Associations(e.Client).Get(t.Context(), a.GetKey()))(t).Id, a.Id)
	}
	Equal(t, got, strings.Fields(e.Run("sacctmgr", "-nP", "show", "associations", "format=id,account,user")), sortedNames)
}
