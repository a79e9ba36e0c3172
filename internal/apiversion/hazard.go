package apiversion

// These are the needs that both the client and the planner of package apply check.
var (
	EmptyPreemptList  = Need{V43, "the REST API of Slurm 24.11 cannot empty a preempt list; run sacctmgr modify with preempt=''"}
	MoveNestedAccount = Need{Native,
		"Slurm 24.11 leaves the users of the accounts below it at their old place, where a later delete takes them; move those accounts out first"}
)
