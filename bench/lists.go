package main

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/slurmclient/slurm-client/bench/stock"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/types"
)

type api = *stock.ClientWithResponses

// kind is a recording, with the baseline's calls for it. They return how many objects came.
type kind struct {
	recording string
	list      types.ObjectList
	stockList func(api) int
	stockGet  func(api, string) int
}

var jobs = kind{
	"jobs", &types.V0044JobList{},
	func(s api) int { return len(accepted(s.SlurmV0044GetJobsWithResponse(ctx, nil)).JSON200.Jobs) },
	func(s api, key string) int {
		return len(accepted(s.SlurmV0044GetJobWithResponse(ctx, key, nil)).JSON200.Jobs)
	},
}

var otherKinds = []kind{
	{
		"job-states", &types.V0044JobStateList{},
		stockJobStates, nil,
	},
	{
		"job-records", &types.V0044JobRecordList{},
		func(s api) int { return len(accepted(s.SlurmdbV0044GetJobsWithResponse(ctx, nil)).JSON200.Jobs) },
		func(s api, key string) int {
			return len(accepted(s.SlurmdbV0044GetJobWithResponse(ctx, key)).JSON200.Jobs)
		},
	},
	{
		"nodes", &types.V0044NodeList{},
		func(s api) int { return len(accepted(s.SlurmV0044GetNodesWithResponse(ctx, nil)).JSON200.Nodes) },
		func(s api, key string) int {
			return len(accepted(s.SlurmV0044GetNodeWithResponse(ctx, key, nil)).JSON200.Nodes)
		},
	},
	{
		"partitions", &types.V0044PartitionList{},
		func(s api) int {
			return len(accepted(s.SlurmV0044GetPartitionsWithResponse(ctx, nil)).JSON200.Partitions)
		}, nil,
	},
	{
		"reservations", &types.V0044ReservationList{},
		func(s api) int {
			return len(accepted(s.SlurmV0044GetReservationsWithResponse(ctx, nil)).JSON200.Reservations)
		},
		func(s api, key string) int {
			return len(accepted(s.SlurmV0044GetReservationWithResponse(ctx, key, nil)).JSON200.Reservations)
		},
	},
	{
		"licenses", &types.V0044LicenseList{},
		func(s api) int { return len(accepted(s.SlurmV0044GetLicensesWithResponse(ctx)).JSON200.Licenses) }, nil,
	},
	{
		"shares", &types.V0044ShareList{},
		func(s api) int {
			return len(*accepted(s.SlurmV0044GetSharesWithResponse(ctx, nil)).JSON200.Shares.Shares)
		}, nil,
	},
	{
		"qos", &types.V0044QosList{},
		func(s api) int { return len(accepted(s.SlurmdbV0044GetQosWithResponse(ctx, nil)).JSON200.Qos) },
		func(s api, key string) int {
			return len(accepted(s.SlurmdbV0044GetSingleQosWithResponse(ctx, key, nil)).JSON200.Qos)
		},
	},
	{
		"accounts", &types.V0044AccountList{},
		func(s api) int {
			return len(accepted(s.SlurmdbV0044GetAccountsWithResponse(ctx, nil)).JSON200.Accounts)
		},
		func(s api, key string) int {
			return len(accepted(s.SlurmdbV0044GetAccountWithResponse(ctx, key, nil)).JSON200.Accounts)
		},
	},
	{
		"users", &types.V0044UserList{},
		func(s api) int { return len(accepted(s.SlurmdbV0044GetUsersWithResponse(ctx, nil)).JSON200.Users) },
		func(s api, key string) int {
			return len(accepted(s.SlurmdbV0044GetUserWithResponse(ctx, key, nil)).JSON200.Users)
		},
	},
	{
		"associations", &types.V0044AssociationList{},
		func(s api) int {
			return len(accepted(s.SlurmdbV0044GetAssociationsWithResponse(ctx, nil)).JSON200.Associations)
		},
		func(s api, key string) int {
			params := &stock.SlurmdbV0044GetAssociationParams{Account: &key}
			return len(accepted(s.SlurmdbV0044GetAssociationWithResponse(ctx, params)).JSON200.Associations)
		},
	},
	{
		"wckeys", &types.V0044WCKeyList{},
		func(s api) int { return len(accepted(s.SlurmdbV0044GetWckeysWithResponse(ctx, nil)).JSON200.Wckeys) }, nil,
	},
}

// stockJobStates does what the bindings would do if the spec had this reply's real schema. As it is, they fail.
func stockJobStates(s api) int {
	resp := must(s.SlurmV0044GetJobsState(ctx, nil))
	defer func() { check(resp.Body.Close()) }()
	var reply struct {
		Jobs []struct {
			ID    *string   `json:"job_id"`
			State *[]string `json:"state"`
		}
	}
	check(json.Unmarshal(must(io.ReadAll(resp.Body)), &reply))
	return len(reply.Jobs)
}

func (k kind) read(c client.Client) types.ObjectList {
	list := k.list.DeepCopyObject().(types.ObjectList)
	check(c.List(ctx, list))
	return list
}

func lists(t *table, r replay) {
	row := func(k kind, n int, format string) {
		c := r.serving(k.recording, n, format)
		t.row(fmt.Sprintf("List %d %s, %s", n, k.recording, format), wall,
			func() { expect(k.stockList(c.stock), n) }, func() { expect(meta.LenList(k.read(c.ours)), n) })
	}
	for _, format := range []string{"pretty", "compact"} {
		for _, n := range []int{1, 100, 10_000, 100_000} {
			row(jobs, n, format)
		}
	}
	for _, k := range otherKinds {
		if recorded(k.recording) {
			row(k, 1000, "pretty")
			row(k, 1000, "compact")
			row(k, 10_000, "pretty")
		}
	}
}

func iteration(t *table, r replay) {
	for _, n := range []int{10_000, 100_000} {
		c, name := r.serving("jobs", n, "pretty"), fmt.Sprintf("Iterate %d jobs", n)
		iterate := func(every func(i int)) {
			i := 0
			for _, err := range client.Jobs(c.ours).All(ctx) {
				check(err)
				every(i)
				i++
			}
			expect(i, n)
		}
		t.row(name, wall, func() { expect(jobs.stockList(c.stock), n) }, func() { iterate(func(int) {}) })
		if t.only.MatchString(name) {
			var peak uint64
			iterate(func(i int) {
				if i%(n/20) == 0 {
					runtime.GC()
					peak = max(peak, memory().HeapAlloc)
				}
			})
			fmt.Printf("| %s: largest live heap | | | | | %s |\n", name, size(float64(peak)))
		}
	}
}
