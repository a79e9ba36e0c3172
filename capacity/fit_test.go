package capacity_test

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/capacity"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

var lab = capacity.Config{DefMemPerCPU: 100}

func TestStates(t *testing.T) {
	for states, want := range map[string]struct{ now, poweringUp, counted string }{
		"IDLE":                             {"fits in main", "", "ready"},
		"IDLE+POWERED_DOWN":                {"State: is powered down", "fits in main", "ready"},
		"MIXED+NOT_RESPONDING+POWERING_UP": {"State: is MIXED+NOT_RESPONDING+POWERING_UP", "", "ready"},
		"IDLE+POWERING_DOWN":               {"State: is IDLE+POWERING_DOWN", "", "ready"},
		"IDLE+POWER_DOWN":                  {"State: is IDLE+POWER_DOWN", "", "ready"},
		"IDLE+COMPLETING":                  {"State: is IDLE+COMPLETING", "", "ready"},
		"IDLE+BLOCKED":                     {"State: is IDLE+BLOCKED", "", "ready"},
		"IDLE+PLANNED":                     {"Queue: is planned for a pending job", "", "ready"},
		"MIXED+DRAIN":                      {"State: is MIXED+DRAIN", "", "maintenance"},
		"DOWN+REBOOT_ISSUED":               {"State: is DOWN+REBOOT_ISSUED", "", "maintenance"},
		"DOWN+DRAIN":                       {"State: is DOWN+DRAIN", "", "unhealthy"},
		"IDLE+NOT_RESPONDING":              {"State: is IDLE+NOT_RESPONDING", "", "unhealthy"},
		"FUTURE":                           {"absent", "", ""},
	} {
		t.Run(states, func(t *testing.T) {
			n := api.V0044Node{Name: "n0"}
			for state := range strings.SplitSeq(states, "+") {
				n.State = append(n.State, api.V0044NodeState(state))
			}
			s := load(t, lab, nodeOf(n))
			Equal(t, verdict(t, s, capacity.Request{}, "n0"), want.now)
			Equal(t, verdict(t, s, capacity.Request{PowerUp: true}, "n0"), cmp.Or(want.poweringUp, want.now))
			p := s.Partitions()[1]
			Equal(t, [3]int{p.Ready, p.Maintenance, p.Unhealthy}, map[string][3]int{"ready": {1}, "maintenance": {1: 1}, "unhealthy": {2: 1}}[want.counted])
		})
	}
}

func TestNodesAndTheirJobs(t *testing.T) {
	h100 := capacity.Request{Resources: sized(1, 1, 2)}
	h100.Resources.GPUModel = "h100"
	pending := func(reason string, j api.V0044JobInfo) *types.V0044Job {
		j.Partition, j.StateReason = "main", reason
		return jobOf(1, "PENDING", j)
	}
	for _, c := range []struct {
		want    string
		object  types.Object
		request capacity.Request
	}{
		{"GPUs: needs 2 h100 GPUs, 1 free", nodeOf(api.V0044Node{Name: "n0", Gres: "gpu:h100:4(S:0-1),gpu:a100:4", GresUsed: "gpu:h100:3(IDX:0,2-3),gpu:a100:0(IDX:N/A)"}), h100},
		{"GPUs: needs 2 h100 GPUs, 1 free", nodeOf(api.V0044Node{Name: "n0", Gres: "gpu:h100:2,shard:8", GresUsed: "gpu:h100:0(IDX:N/A),shard:1(1/4,0/4)"}), h100},
		{"GPUs: needs 2 h100 GPUs, 0 free", nodeOf(api.V0044Node{Name: "n0", Gres: "gpu:8"}), h100},
		{"CPUs: needs 9 CPUs, 8 free", nodeOf(api.V0044Node{Name: "n0", Gres: "gpu:4", ResCoresPerGpu: 2}), capacity.Request{Resources: sized(9, 1, 0)}},
		{"Exclusive: is held exclusively by user bob", nodeOf(api.V0044Node{Name: "n0", Owner: "bob"}), capacity.Request{}},
		{"Features: does not meet ib", nodeOf(api.V0044Node{Name: "n0", Features: []string{"ib", "x"}, ActiveFeatures: []string{"x"}}), capacity.Request{Features: "ib"}},
		{"Features: no node has the feature typo", nodeOf(api.V0044Node{Name: "n0", Features: []string{"x"}}), capacity.Request{Features: "x|typo"}},
		{"Partition: is not in cloud", nodeOf(api.V0044Node{Name: "n0"}), capacity.Request{Partition: "cloud"}},
		{"Exclusive: is held exclusively by job 1", jobOf(1, "SUSPENDED", api.V0044JobInfo{Nodes: "n0", Shared: []api.V0044JobInfoShared{"none"}}), capacity.Request{}},
		{"Queue: jobs wait ahead in partition main", pending("Resources", api.V0044JobInfo{}), capacity.Request{}},
		{"fits in main", pending("Resources", api.V0044JobInfo{}), capacity.Request{Backfill: true}},
		{"fits in main", pending("Dependency", api.V0044JobInfo{RequiredNodes: "n0"}), capacity.Request{}},
		{"fits in main", pending("Resources", api.V0044JobInfo{RequiredNodes: "c0001"}), capacity.Request{}},
		{"Queue: jobs wait ahead in partition main", pending("Resources", api.V0044JobInfo{RequiredNodes: "n[0"}), capacity.Request{}},
		{"Queue: a pending job asks for it", pending("ReqNodeNotAvail", api.V0044JobInfo{RequiredNodes: "n0"}), capacity.Request{}},
	} {
		Equal(t, verdict(t, load(t, lab, c.object), c.request, "n0"), c.want)
	}
}

func TestPartitionsAndConfig(t *testing.T) {
	type partition = api.V0044PartitionInfo
	for _, c := range []struct {
		want    string
		edit    func(*partition)
		config  capacity.Config
		request capacity.Request
	}{
		{"shows no default memory", func(*partition) {}, capacity.Config{}, capacity.Request{}},
		{"needs 16001 MiB", func(*partition) {}, capacity.Config{DefMemPerNode: 16001}, capacity.Request{}},
		{"needs 17 CPUs", func(*partition) {}, capacity.Config{MaxMemPerCPU: 10}, capacity.Request{Resources: sized(1, 161, 0)}},
		{"allows 10 MiB", func(*partition) {}, capacity.Config{MaxMemPerNode: 10}, capacity.Request{Resources: sized(1, 11, 0)}},
		{"fits", func(p *partition) { p.Defaults.PartitionMemoryPerCpu = api.Uint64(5) }, capacity.Config{DefMemPerNode: 16001}, capacity.Request{}},
		{"takes no job of one node", func(p *partition) { p.Minimums.Nodes = 2 }, lab, capacity.Request{}},
		{"fits", func(p *partition) { p.Accounts.Allowed = "a,b" }, lab, capacity.Request{Account: "B"}},
		{`admit the account ""`, func(p *partition) { p.Accounts.Allowed = "a,b" }, lab, capacity.Request{}},
		{"fits", func(p *partition) { p.Qos.Deny = "low" }, lab, capacity.Request{Qos: "high"}},
		{`admit the QoS "low"`, func(p *partition) { p.Qos.Deny = "low" }, lab, capacity.Request{Qos: "low"}},
		{`admit the QoS ""`, func(p *partition) { p.Qos.Deny = "low" }, lab, capacity.Request{}},
		{"fits", func(p *partition) { p.Groups.Allowed = "staff" }, lab, capacity.Request{Groups: []string{"x", "staff"}}},
		{"only the groups staff", func(p *partition) { p.Groups.Allowed = "staff" }, lab, capacity.Request{}},
		{"time limit of 1h", func(p *partition) { p.Maximums.Time = api.Uint32(60) }, lab, capacity.Request{TimeLimit: time.Hour + 1}},
	} {
		p := &types.V0044Partition{V0044PartitionInfo: partition{Name: "main"}}
		c.edit(&p.V0044PartitionInfo)
		if got := verdict(t, load(t, c.config, p), c.request, "n0"); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestReservationWithinTheTimeLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := &types.V0044Reservation{}
		r.Name, r.NodeList, r.StartTime, r.EndTime = "r", "n0", api.Time(time.Now().Add(time.Hour)), api.Time(time.Now().Add(2*time.Hour))
		s := load(t, lab, r)
		Equal(t, verdict(t, s, capacity.Request{TimeLimit: 58 * time.Minute}, "n0"), "fits in main")
		for _, limit := range []time.Duration{0, 59 * time.Minute, api.Forever} {
			Equal(t, verdict(t, s, capacity.Request{TimeLimit: limit}, "n0"), "Reservation: is reserved by r from 2000-01-01T01:00:00Z")
		}
	})
}

func TestScores(t *testing.T) {
	used := func(name string, cpus int64, gres string) types.Object {
		return nodeOf(api.V0044Node{Name: name, Partitions: []string{"p"}, AllocCpus: cpus, AllocMemory: cpus * 1000, Gres: "gpu:4", GresUsed: gres})
	}
	s := load(t, lab, used("a", 4, "gpu:3"), used("b", 8, "gpu:0"), used("c", 0, "gpu:0"))
	ranks := func(r capacity.Request) []capacity.Candidate { r.Partition = "p"; return Must(s.Fit(r))(t).Candidates }
	on := func(node string, score int) capacity.Candidate {
		return capacity.Candidate{Node: node, Partition: "p", Score: score}
	}
	Equal(t, ranks(capacity.Request{Resources: sized(4, 4000, 0)}), []capacity.Candidate{on("b", 75), on("a", 50), on("c", 25)})
	Equal(t, ranks(capacity.Request{Resources: sized(4, 4000, 0), Strategy: capacity.Spread}), []capacity.Candidate{on("c", 75), on("a", 50), on("b", 25)})
	Equal(t, ranks(capacity.Request{Resources: sized(4, 4000, 1)}), []capacity.Candidate{on("a", 67), on("b", 58), on("c", 25)})
}

func TestWaitingByMachineType(t *testing.T) {
	typed := func(name, gres string) types.Object {
		return nodeOf(api.V0044Node{Name: name, Partitions: []string{"p"}, Gres: gres, Features: []string{name}})
	}
	waits := func(id int64, j api.V0044JobInfo) types.Object { j.Partition = "p"; return jobOf(id, "PENDING", j) }
	got := map[string]int64{}
	for _, p := range load(t, lab, typed("a", "gpu:a100:4"), typed("h", "gpu:h100:8"),
		waits(1, api.V0044JobInfo{TresReqStr: "cpu=1,gres/gpu:h100=1", TresPerNode: "gres/gpu:h100:1"}),
		waits(2, api.V0044JobInfo{TresReqStr: "cpu=1,gres/gpu=6"}),
		waits(3, api.V0044JobInfo{TresReqStr: "cpu=32,gres/gpu=8", NodeCount: api.Uint32(2)}),
		waits(4, api.V0044JobInfo{TresReqStr: "cpu=1,gres/gpu=2", Features: "a"}),
	).MachineTypes() {
		got[p.Name] = p.Waiting.GPUs
	}
	Equal(t, got, map[string]int64{"16cpu-16000Mi": 0, "16cpu-16000Mi-4xa100": 10, "16cpu-16000Mi-8xh100": 15, "64cpu-512000Mi-8xgpu": 0})
}

func TestBadInput(t *testing.T) {
	s := load(t, lab)
	for want, r := range map[string]capacity.Request{
		"resources.cpu": {Resources: sized(-1, 0, 0)}, "resources.memory": {Resources: sized(1, 0, 1)},
		"timeLimit": {TimeLimit: -1}, "strategy": {Strategy: 7}, "partition": {Partition: "typo"}, "features": {Features: "a b"},
	} {
		_, err := s.Fit(r)
		Is(t, err, client.ErrInvalid)
		Equal(t, err.(*client.Error).Fields, []string{want}) //nolint:errorlint // it is not wrapped
	}
	e := Fake(t)
	Is(t, Err(capacity.Load(t.Context(), e.Client, capacity.Config{DefMemPerCPU: -1})), client.ErrInvalid)
	e.Fake.Stop(fake.Slurmctld)
	Is(t, Err(capacity.Load(t.Context(), e.Client, lab)), client.ErrUnavailable)
}

func TestRejectionAsJSON(t *testing.T) {
	no := Must(load(t, lab).Fit(capacity.Request{Resources: sized(17, 0, 0)}))(t).Rejections[8]
	Equal(t, string(Must(json.Marshal(no))(t)), `{"message":"needs 17 CPUs, 16 free","node":"n0","reason":"CPUs"}`)
}
