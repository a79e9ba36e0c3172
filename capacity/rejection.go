package capacity

import (
	"encoding/json"
	"fmt"
)

// Reason is the kind of thing that keeps a job off a node.
type Reason string

// The reasons, in the order in which they are checked.
const (
	// ReasonState means that the node is down, draining, completing, powered down or the like.
	ReasonState Reason = "State"
	// ReasonPartition means that it is in no partition that would take the job.
	ReasonPartition Reason = "Partition"
	// ReasonFeatures means that its active features do not meet the constraint.
	ReasonFeatures Reason = "Features"
	// ReasonExclusive means that its jobs and this one cannot share a node.
	ReasonExclusive Reason = "Exclusive"
	// ReasonGPUs means that too few GPUs of the model are free.
	ReasonGPUs Reason = "GPUs"
	// ReasonCPUs means that too few CPUs are free.
	ReasonCPUs Reason = "CPUs"
	// ReasonMemory means that too little memory is free.
	ReasonMemory Reason = "Memory"
	// ReasonReservation means that a reservation takes the room before the job's time limit ends.
	ReasonReservation Reason = "Reservation"
	// ReasonQueue means that there is room, but Slurm keeps it for a pending job.
	ReasonQueue Reason = "Queue"
)

// Rejection says why a node cannot take a request.
type Rejection struct {
	Node   string
	Reason Reason

	// The message is put together on demand, since most are never read.
	text, detail string
	need, free   int64
}

// Message returns the reason in words, such as "needs 8 CPUs, 6 free".
func (r Rejection) Message() string {
	if r.need > 0 {
		return fmt.Sprintf("needs %d %s, %d free%s", r.need, r.text, max(r.free, 0), r.detail)
	}
	return r.text + r.detail
}

// String returns the node's name and the message.
func (r Rejection) String() string { return r.Node + ": " + r.Message() }

// MarshalJSON writes the node, the reason and the message.
func (r Rejection) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]string{"node": r.Node, "reason": string(r.Reason), "message": r.Message()})
}

func because(reason Reason, text, detail string) Rejection {
	return Rejection{Reason: reason, text: text, detail: detail}
}

func lacks(reason Reason, unit string, need, free int64) Rejection {
	return Rejection{Reason: reason, text: unit, need: need, free: free}
}
