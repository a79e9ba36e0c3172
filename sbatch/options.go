package sbatch

import (
	"math"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

type arity int

const (
	required arity = iota
	optional       // only after "=", or joined to the letter
	none
)

// option is one of sbatch's options.
type option struct {
	name  string
	alias string
	short rune
	arg   arity
	// inherit says that the later components of a heterogeneous job start with it.
	inherit bool
	// set is nil if the option is read together with others, or leaves the job as it is.
	set setter
}

type setter func(*component, directive) error

// The largest counts that Slurm stores; above them come "unset" and "unlimited".
const (
	max16 = math.MaxUint16 - 2
	max32 = math.MaxUint32 - 2
)

var options = []option{
	// Who and where.
	{name: "account", short: 'A', inherit: true, set: text(func(d *desc) **string { return &d.Account })},
	{name: "cluster-constraint", inherit: true, set: text(func(d *desc) **string { return &d.ClusterConstraint })},
	{name: "clusters", alias: "cluster", short: 'M', inherit: true},
	{name: "comment", inherit: true, set: text(func(d *desc) **string { return &d.Comment })},
	{name: "context", inherit: true, set: text(func(d *desc) **string { return &d.SelinuxContext })},
	{name: "external", arg: none, set: flag(api.V0044JobDescMsgFlagsEXTERNALJOB)},
	{name: "extra", inherit: true, set: text(func(d *desc) **string { return &d.Extra })},
	{name: "gid", inherit: true, set: text(func(d *desc) **string { return &d.GroupId })},
	{name: "job-name", short: 'J', inherit: true, set: text(func(d *desc) **string { return &d.Name })},
	{name: "mail-type", set: setMailType},
	{name: "mail-user", set: text(func(d *desc) **string { return &d.MailUser })},
	{name: "mcs-label", inherit: true, set: text(func(d *desc) **string { return &d.McsLabel })},
	{name: "partition", short: 'p', set: text(func(d *desc) **string { return &d.Partition })},
	{name: "qos", short: 'q', inherit: true, set: text(func(d *desc) **string { return &d.Qos })},
	{name: "reservation", inherit: true, set: text(func(d *desc) **string { return &d.Reservation })},
	{name: "uid", inherit: true, set: text(func(d *desc) **string { return &d.UserId })},
	{name: "wckey", inherit: true, set: text(func(d *desc) **string { return &d.Wckey })},

	// When.
	{name: "array", short: 'a', inherit: true, set: text(func(d *desc) **string { return &d.Array })},
	{name: "begin", short: 'b', inherit: true, set: setBegin},
	{name: "deadline", inherit: true, set: setDeadline},
	{name: "delay-boot", inherit: true, set: setDelayBoot},
	{name: "dependency", short: 'd', inherit: true, set: text(func(d *desc) **string { return &d.Dependency })},
	{name: "hold", short: 'H', arg: none, inherit: true, set: fixed(true, func(d *desc) **bool { return &d.Hold })},
	{name: "kill-on-invalid-dep", inherit: true, set: setKillOnInvalidDep},
	{name: "nice", arg: optional, inherit: true, set: setNice},
	{name: "no-kill", short: 'k', arg: optional, inherit: true, set: setNoKill},
	{name: "no-requeue", arg: none, inherit: true, set: setRequeue},
	{name: "priority", inherit: true, set: setPriority},
	{name: "reboot", arg: none, inherit: true, set: fixed(true, func(d *desc) **bool { return &d.Reboot })},
	{name: "requeue", arg: optional, inherit: true, set: setRequeue},
	{name: "signal", inherit: true, set: setSignal},
	{name: "time", short: 't', inherit: true, set: minutes(func(d *desc) *api.V0044Uint32NoValStruct { return &d.TimeLimit })},
	{name: "time-min", inherit: true, set: minutes(func(d *desc) *api.V0044Uint32NoValStruct { return &d.TimeMinimum })},
	{name: "wait-all-nodes", inherit: true, set: setWaitAllNodes},

	// Nodes.
	{name: "batch", inherit: true, set: text(func(d *desc) **string { return &d.BatchFeatures })},
	{name: "consolidate-segments", arg: none, set: flag(api.V0044JobDescMsgFlagsCONSOLIDATESEGMENTS)},
	{name: "constraint", short: 'C', set: text(func(d *desc) **string { return &d.Constraints })},
	{name: "contiguous", arg: none, set: fixed(true, func(d *desc) **bool { return &d.Contiguous })},
	{name: "exclude", short: 'x', inherit: true, set: hosts(func(d *desc) *[]string { return &d.ExcludedNodes })},
	{name: "exclusive", arg: optional, set: setShared},
	{name: "network", set: text(func(d *desc) **string { return &d.Network })},
	{name: "nodelist", short: 'w', set: hosts(func(d *desc) *[]string { return &d.RequiredNodes })},
	{name: "nodes", short: 'N', set: setNodes},
	{name: "oversubscribe", short: 's', arg: none, set: setShared},
	{name: "prefer", inherit: true, set: text(func(d *desc) **string { return &d.Prefer })},
	{name: "segment", set: setSegment},
	{name: "spread-job", arg: none, set: flag(api.V0044JobDescMsgFlagsSPREADJOB)},
	{name: "spread-segments", arg: none, set: flag(api.V0044JobDescMsgFlagsSPREADSEGMENTS)},
	{name: "switches", set: setSwitches},
	{name: "use-min-nodes", arg: none, set: flag(api.V0044JobDescMsgFlagsPREFERMINIMUMNODECOUNT)},

	// Tasks and CPUs.
	{name: "core-spec", short: 'S', set: count(0, math.MaxInt16-2, func(d *desc) **int64 { return &d.CoreSpecification })},
	{name: "cpu-freq", set: setCPUFrequency},
	{name: "cpus-per-task", short: 'c', set: count(1, max16, func(d *desc) **int64 { return &d.CpusPerTask })},
	{name: "distribution", short: 'm', set: setDistribution},
	{name: "extra-node-info", short: 'B', set: setNodeInfo},
	{name: "hint", inherit: true},
	{name: "mincpus", set: count(1, max16, func(d *desc) **int64 { return &d.MinimumCpusPerNode })},
	{name: "ntasks", short: 'n', set: count(1, math.MaxInt32, func(d *desc) **int64 { return &d.Tasks })},
	{name: "ntasks-per-core", set: count(1, max16, func(d *desc) **int64 { return &d.TasksPerCore })},
	{name: "ntasks-per-node", alias: "tasks-per-node", set: count(1, max16, func(d *desc) **int64 { return &d.TasksPerNode })},
	{name: "ntasks-per-socket", set: count(1, max16, func(d *desc) **int64 { return &d.TasksPerSocket })},
	{name: "overcommit", short: 'O', arg: none, set: fixed(true, func(d *desc) **bool { return &d.Overcommit })},
	{name: "sockets-per-node", set: count(1, max16, func(d *desc) **int64 { return &d.SocketsPerNode })},
	{name: "thread-spec", set: count(1, math.MaxInt16-2, func(d *desc) **int64 { return &d.ThreadSpecification })},
	{name: "threads-per-core", set: count(1, max16, func(d *desc) **int64 { return &d.ThreadsPerCore })},

	// Memory and storage.
	{name: "bb", set: text(func(d *desc) **string { return &d.BurstBuffer })},
	{name: "mem", inherit: true, set: size(func(d *desc, n int64) { d.MemoryPerNode = api.Uint64(n) })},
	{name: "mem-bind", set: setMemoryBinding},
	{name: "mem-per-cpu", set: size(func(d *desc, n int64) { d.MemoryPerCpu = api.Uint64(n) })},
	{name: "mem-per-gpu", set: size(func(d *desc, n int64) { d.MemoryPerTres = perGPU(n) })},
	{name: "oom-kill-step", arg: optional, set: setOOMKillStep},
	{name: "tmp", set: size(func(d *desc, n int64) { d.TemporaryDiskPerNode = &n })},

	// GPUs and other resources.
	{name: "cpus-per-gpu", set: setCPUsPerGPU},
	{name: "gpu-bind", set: prefixed("gres/gpu:", func(d *desc) **string { return &d.TresBind })},
	{name: "gpu-freq", set: prefixed("gpu:", func(d *desc) **string { return &d.TresFreq })},
	{name: "gpus", short: 'G', set: gpus(func(d *desc) **string { return &d.TresPerJob })},
	{name: "gpus-per-node", set: gpus(func(d *desc) **string { return &d.TresPerNode })},
	{name: "gpus-per-socket", set: gpus(func(d *desc) **string { return &d.TresPerSocket })},
	{name: "gpus-per-task", set: gpus(func(d *desc) **string { return &d.TresPerTask })},
	{name: "gres"},
	{name: "gres-flags", set: setGresFlags},
	{name: "licenses", short: 'L', set: text(func(d *desc) **string { return &d.Licenses })},
	{name: "ntasks-per-gpu", alias: "ntasks-per-tres", set: count(1, max16, func(d *desc) **int64 { return &d.NtasksPerTres })},
	{name: "resources"},
	{name: "tres-bind", set: text(func(d *desc) **string { return &d.TresBind })},
	{name: "tres-per-task"},

	// What the script runs in.
	{name: "acctg-freq", inherit: true, set: text(func(d *desc) **string { return &d.AccountGatherFrequency })},
	{name: "chdir", short: 'D', inherit: true, set: text(func(d *desc) **string { return &d.CurrentWorkingDirectory })},
	{name: "container", inherit: true, set: text(func(d *desc) **string { return &d.Container })},
	{name: "container-id", inherit: true, set: text(func(d *desc) **string { return &d.ContainerId })},
	{name: "error", short: 'e', inherit: true, set: file(func(d *desc) **string { return &d.StandardError })},
	{name: "export", inherit: true, set: setExport},
	{name: "get-user-env", arg: none, inherit: true},
	{name: "input", short: 'i', inherit: true, set: file(func(d *desc) **string { return &d.StandardInput })},
	{name: "open-mode", inherit: true, set: setOpenMode},
	{name: "output", short: 'o', inherit: true, set: file(func(d *desc) **string { return &d.StandardOutput })},
	{name: "profile", inherit: true, set: setProfile},
	{name: "propagate", arg: optional, set: setPropagate},
	{name: "stepmgr", arg: none, inherit: true, set: flag(api.V0044JobDescMsgFlagsSTEPMGRENABLED)},

	// These only change what sbatch prints or reads.
	{name: "ignore-pbs", arg: none},
	{name: "parsable", arg: none},
	{name: "quiet", short: 'Q', arg: none},
	{name: "verbose", short: 'v', arg: none},

	// These are refused.
	{name: "autocomplete", set: refuse(errCommand)},
	{name: "bbf", set: refuse(errLocalFile)},
	{name: "container-type", set: refuse(errNoField)},
	{name: "cores-per-socket", set: refuse(errNoField)},
	{name: "export-file", set: refuse(errLocalFile)},
	{name: "help", short: 'h', arg: none, set: refuse(errCommand)},
	{name: "mem-update", set: refuse(errNoField)},
	{name: "nodefile", short: 'F', set: refuse(errLocalFile)},
	{name: "resv-ports", arg: optional, set: refuse(errNoField)}, // reserve_ports is something else: a port to notify
	{name: "test-only", arg: none, set: refuse(errCommand)},
	{name: "usage", arg: none, set: refuse(errCommand)},
	{name: "version", short: 'V', arg: none, set: refuse(errCommand)},
	{name: "wait", short: 'W', arg: none, set: refuse(errCommand)},
	{name: "wrap", set: refuse(errCommand)},
}
