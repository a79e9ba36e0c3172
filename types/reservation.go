package types

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
)

// V0044Reservation holds nodes, cores or licences for some users during a span
// of time. Its start delay and its purge time are seconds.
//
// Lists can be selected by name, user, group, account, node, partition and flag.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044Reservation struct {
	metav1.TypeMeta          `json:",inline"`
	api.V0044ReservationInfo `json:",inline"`
}

// V0044ReservationList is a list of reservations.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type V0044ReservationList struct {
	metav1.TypeMeta `json:",inline"`
	ListMeta        `json:",inline"`
	Items           []V0044Reservation `json:"items"`
}

func init() { register(&V0044Reservation{}, &V0044ReservationList{}) }

// GetKey returns the name. Its letter case matters.
func (r *V0044Reservation) GetKey() ObjectKey { return ObjectKey(r.Name) }

// SetKey sets the name. It never fails.
func (r *V0044Reservation) SetKey(key ObjectKey) error {
	r.Name = string(key)
	return nil
}

// Start returns when the reservation begins, or the zero time if it does not
// say. One that repeats shows its current or next occurrence.
func (r *V0044Reservation) Start() time.Time {
	t, _ := r.StartTime.Time()
	return t
}

// End returns when the reservation ends, or the zero time if it does not say.
func (r *V0044Reservation) End() time.Time {
	t, _ := r.EndTime.Time()
	return t
}

// Duration returns the time from Start to End, or 0 if either is missing.
func (r *V0044Reservation) Duration() time.Duration {
	if r.Start().IsZero() || r.End().IsZero() {
		return 0
	}
	return r.End().Sub(r.Start())
}

// ActiveAt reports whether t is at or after Start, and before End.
func (r *V0044Reservation) ActiveAt(t time.Time) bool {
	return !t.Before(r.Start()) && t.Before(r.End())
}

// HasFlag reports whether the reservation has a flag, such as "MAINT".
func (r *V0044Reservation) HasFlag(flag api.V0044ReservationInfoFlags) bool {
	return slices.Contains(r.Flags, flag)
}

// UserNames returns the users who may use the reservation. If they start with
// "-", it is open to everyone but them.
func (r *V0044Reservation) UserNames() []string { return r.entries(r.Users) }

// AccountNames returns the accounts that may use the reservation. If they start
// with "-", it is open to every account but them.
func (r *V0044Reservation) AccountNames() []string { return r.entries(r.Accounts) }

// GroupNames returns the Unix groups that may use the reservation.
func (r *V0044Reservation) GroupNames() []string { return r.entries(r.Groups) }

// LicenseSpecs returns the reserved licences, each as in "matlab:2".
func (r *V0044Reservation) LicenseSpecs() []string { return r.entries(r.Licenses) }

// NodeNames returns the name of each reserved node. It fails if NodeList is not a hostlist.
func (r *V0044Reservation) NodeNames() ([]string, error) { return hostlist.Expand(r.NodeList) }

func (*V0044Reservation) entries(list string) []string {
	if list == "" {
		return nil
	}
	return strings.FieldsFunc(list, func(c rune) bool { return c == ',' })
}

// Request returns the update that leaves the reservation as it is, for the
// caller to change and pass to Update. It shares no memory with r.
//
// It names the nodes if they were asked for by name, and counts them if Slurm
// chose them. It leaves out the times of a TIME_FLOAT reservation, which move with the clock.
func (r *V0044Reservation) Request() api.V0044ReservationDescMsg {
	req := api.V0044ReservationDescMsg{
		Name: new(r.Name), Partition: new(r.Partition), Features: new(r.Features), BurstBuffer: new(r.BurstBuffer),
		Users: r.UserNames(), Accounts: r.AccountNames(), Groups: r.GroupNames(), Licenses: r.LicenseSpecs(),
		MaxStartDelay: api.Uint32(r.MaxStartDelay),
	}
	req.PurgeCompleted.Time = r.PurgeCompleted.Time
	if r.MaxStartDelay == 1<<32-1 { // Slurm prints "unlimited" here as a number
		req.MaxStartDelay = api.Unlimited()
	}
	for _, flag := range r.Flags {
		req.Flags = append(req.Flags, api.V0044ReservationDescMsgFlags(flag))
	}
	if !r.HasFlag("TIME_FLOAT") {
		req.StartTime, req.EndTime = r.StartTime, r.EndTime
	}
	if r.HasFlag("SPEC_NODES") && r.NodeList != "" {
		req.NodeList = []string{r.NodeList}
	} else {
		req.NodeCount = api.Uint32(r.NodeCount)
	}
	return req
}

func (*V0044Reservation) selectableFields() fieldTable { return reservationFields }

var reservationFields = fieldTable{
	"name":      textField(func(r *V0044Reservation) string { return r.Name }),
	"partition": textField(func(r *V0044Reservation) string { return r.Partition }),
	"user":      listField((*V0044Reservation).UserNames),
	"group":     listField((*V0044Reservation).GroupNames),
	"flag":      enumField(func(r *V0044Reservation) []api.V0044ReservationInfoFlags { return r.Flags }),
	"node": listField(func(r *V0044Reservation) []string {
		names, _ := r.NodeNames()
		return names
	}),
	// Slurm keeps an account as it was typed here, and matches it in any letter case.
	"account": {
		Values: func(obj Object) []string {
			r := obj.(*V0044Reservation)
			return r.entries(strings.ToLower(r.Accounts))
		},
		Canonical: func(s string) (string, error) { return strings.ToLower(s), nil },
	},
}
