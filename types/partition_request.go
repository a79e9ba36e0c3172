package types

import (
	"slices"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// PartitionRequest creates or changes a partition, which needs API v0.0.45.
// Fields are named as in slurm.conf. A tag is the field's path in Slurm's JSON,
// by which errors name it.
type PartitionRequest struct {
	Name *string `json:"name,omitzero"`
	// Nodes is a hostlist, a nodeset or ALL. It replaces the stored list.
	Nodes *string `json:"nodes.configured,omitzero"`
	// State is one of UP, DOWN, DRAIN or INACTIVE.
	State     []api.V0044PartitionInfoPartitionState `json:"partition.state,omitzero"`
	Alternate *string                                `json:"alternate,omitzero"`

	// These are lists joined by commas. An empty one lifts the restriction.
	AllocNodes    *string `json:"nodes.allowed_allocation,omitzero"`
	AllowAccounts *string `json:"accounts.allowed,omitzero"`
	DenyAccounts  *string `json:"accounts.deny,omitzero"`
	AllowGroups   *string `json:"groups.allowed,omitzero"`
	AllowQos      *string `json:"qos.allowed,omitzero"`
	DenyQos       *string `json:"qos.deny,omitzero"`

	// Qos is the partition's own, whose limits hold for all its jobs.
	Qos                *string `json:"qos.assigned,omitzero"`
	TresBillingWeights *string `json:"tres.billing_weights,omitzero"`
	PriorityJobFactor  *int64  `json:"priority.job_factor,omitzero"`
	PriorityTier       *int64  `json:"priority.tier,omitzero"`

	// GraceTime is seconds, and the other times are minutes.
	GraceTime     *int64                     `json:"grace_time,omitzero"`
	DefaultTime   api.V0044Uint32NoValStruct `json:"defaults.time,omitzero"`
	MaxTime       api.V0044Uint32NoValStruct `json:"maximums.time,omitzero"`
	OverTimeLimit api.V0044Uint16NoValStruct `json:"maximums.over_time_limit,omitzero"`

	MinNodes         *int64                     `json:"minimums.nodes,omitzero"`
	MaxNodes         api.V0044Uint32NoValStruct `json:"maximums.nodes,omitzero"`
	MaxCPUsPerNode   api.V0044Uint32NoValStruct `json:"maximums.cpus_per_node,omitzero"`
	MaxCPUsPerSocket api.V0044Uint32NoValStruct `json:"maximums.cpus_per_socket,omitzero"`

	// Memory is MiB, and 0 is unlimited. Slurm holds one of each pair, so a number for one removes the other.
	DefMemPerCPU  api.V0044Uint64NoValStruct `json:"defaults.partition_memory_per_cpu,omitzero"`
	DefMemPerNode api.V0044Uint64NoValStruct `json:"defaults.partition_memory_per_node,omitzero"`
	MaxMemPerCPU  api.V0044Uint64NoValStruct `json:"maximums.partition_memory_per_cpu,omitzero"`
	MaxMemPerNode api.V0044Uint64NoValStruct `json:"maximums.partition_memory_per_node,omitzero"`

	// V0044Partition cannot show these. Default takes that role from any other partition.
	Default         *bool `json:"flags.DEFAULT,omitzero"`
	Hidden          *bool `json:"flags.HIDDEN,omitzero"`
	DisableRootJobs *bool `json:"flags.NO_ROOT,omitzero"`
	RootOnly        *bool `json:"flags.ROOT_ONLY,omitzero"`
	ReqResv         *bool `json:"flags.REQ_RESV,omitzero"`
	LLN             *bool `json:"flags.LLN,omitzero"`
	PowerDownOnIdle *bool `json:"flags.PDOI,omitzero"`
}

// Request returns the partition's settings, to change and pass to Update or Create.
func (p *V0044Partition) Request() PartitionRequest {
	memory := func(m api.V0044Uint64NoValStruct) api.V0044Uint64NoValStruct {
		if m.Number == 0 {
			return api.UnlimitedUint64()
		}
		return m
	}
	defaults, most := &p.Defaults, &p.Maximums
	return PartitionRequest{
		Name: new(p.Name), Nodes: new(p.Nodes.Configured), State: slices.Clone(p.Partition.State), Alternate: new(p.Alternate),
		AllocNodes: new(p.Nodes.AllowedAllocation), AllowAccounts: new(p.Accounts.Allowed), DenyAccounts: new(p.Accounts.Deny),
		AllowGroups: new(p.Groups.Allowed), AllowQos: new(p.Qos.Allowed), DenyQos: new(p.Qos.Deny),
		Qos: new(p.Qos.Assigned), TresBillingWeights: new(p.Tres.BillingWeights),
		PriorityJobFactor: new(p.Priority.JobFactor), PriorityTier: new(p.Priority.Tier),
		GraceTime: new(p.GraceTime), DefaultTime: defaults.Time, MaxTime: most.Time, OverTimeLimit: most.OverTimeLimit,
		MinNodes: new(p.Minimums.Nodes), MaxNodes: most.Nodes, MaxCPUsPerNode: most.CpusPerNode, MaxCPUsPerSocket: most.CpusPerSocket,
		DefMemPerCPU: memory(defaults.PartitionMemoryPerCpu), DefMemPerNode: memory(defaults.PartitionMemoryPerNode),
		MaxMemPerCPU: memory(most.PartitionMemoryPerCpu), MaxMemPerNode: memory(most.PartitionMemoryPerNode),
	}
}
