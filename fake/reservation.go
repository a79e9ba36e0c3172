package fake

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

func init() {
	onNew(func(c *Cluster) { c.reservations.changed = time.Now().Unix() })
	onAdd((*Cluster).addReservation)
	on("GET slurm/reservations", (*Cluster).listReservations)
	on("GET slurm/reservation/{}", (*Cluster).getReservation)
	on("POST slurm/reservation", withBody((*Cluster).postReservation))
	on("DELETE slurm/reservation/{}", (*Cluster).deleteReservation)
}

// reservationTable holds reservations in the order of their creation.
type reservationTable struct {
	rows []*reservationRow
	// changed is what update_time is compared with.
	changed int64
}

// reservationRow is a reservation, with what the controller knows and does not show.
type reservationRow struct {
	types.V0044Reservation
	nodes []string
	// cores holds the ids of the reserved cores by node, or is nil for whole nodes.
	cores map[string][]int64
	gres  api.V0044TresList
	// length is in seconds. It is 0 if an end was given, which then stays when the start moves.
	length int64
	// lead is how many seconds ahead of the clock a TIME_FLOAT reservation starts.
	lead    int64
	written time.Time
}

// reservation returns the reservation with exactly this name, or nil if there is none or it has ended.
func (c *Cluster) reservation(name string) *api.V0044ReservationInfo {
	c.reservations.advance()
	if row := c.reservations.named(name); row != nil && time.Now().Before(row.End()) {
		return &row.V0044ReservationInfo
	}
	return nil
}

// reservationsOn returns the reservations that hold a node, or some of its cores, now.
func (c *Cluster) reservationsOn(node string) []*api.V0044ReservationInfo {
	c.reservations.advance()
	var inForce []*api.V0044ReservationInfo
	for _, row := range c.reservations.rows {
		if row.ActiveAt(time.Now()) && slices.Contains(row.nodes, node) {
			inForce = append(inForce, &row.V0044ReservationInfo)
		}
	}
	return inForce
}

func (t *reservationTable) named(name string) *reservationRow {
	return t.find(func(row *reservationRow) bool { return row.Name == name })
}

// resembling is slurmrestd's look-up. Unlike the controller's, it ignores letter case.
func (t *reservationTable) resembling(name string) *reservationRow {
	return t.find(func(row *reservationRow) bool { return strings.EqualFold(row.Name, name) })
}

func (t *reservationTable) find(matches func(*reservationRow) bool) *reservationRow {
	if i := slices.IndexFunc(t.rows, matches); i >= 0 {
		return t.rows[i]
	}
	return nil
}

func (t *reservationTable) store(row *reservationRow) {
	row.written = time.Now()
	t.changed = row.written.Unix()
	row.Flags = inOrder(reservationFlagOrder, row.Flags)
	if old := t.named(row.Name); old != nil {
		*old = *row
	} else {
		t.rows = append(t.rows, row)
	}
}

func (t *reservationTable) remove(gone *reservationRow) {
	t.rows = slices.DeleteFunc(t.rows, func(row *reservationRow) bool { return row == gone })
	t.changed = time.Now().Unix()
}

// purgeReservations removes those that have ended and run no job. Slurm does so
// every few seconds, so one that was just given a past end can still be read.
func (c *Cluster) purgeReservations() {
	c.reservations.advance()
	for _, row := range slices.Clone(c.reservations.rows) {
		if !time.Now().Before(row.End()) && time.Since(row.written) >= 5*time.Second && !slices.ContainsFunc(c.activeJobs(), row.runs) {
			c.reservations.remove(row)
		}
	}
}

func (c *Cluster) listReservations(r *request) response {
	c.purgeReservations()
	if unchangedSince(r, c.reservations.changed) {
		return notModified
	}
	return reservationsReply(c.reservations.rows...)
}

func (c *Cluster) getReservation(r *request) response {
	if list := c.listReservations(r); list.status == notModified.status {
		return list
	}
	if row := c.reservations.resembling(r.name); row != nil {
		return reservationsReply(row)
	}
	return refusal(9000, "Query empty or not RFC7320 compliant", "Unable to find reservation "+r.name)
}

func reservationsReply(rows ...*reservationRow) response {
	infos := make([]*api.V0044ReservationInfo, len(rows))
	for i, row := range rows {
		infos[i] = &row.V0044ReservationInfo
	}
	return ok(payload{"reservations": infos, "last_update": api.Time(time.Now())})
}

// postReservation is an upsert, and echoes its request.
func (c *Cluster) postReservation(r *request, req *api.V0044ReservationDescMsg) response {
	c.purgeReservations()
	echo := ok(payload{"reservations": []*api.V0044ReservationDescMsg{req.DeepCopy()}})
	name := deref(req.Name)
	write, doing := c.createReservation, "creating"
	if c.reservations.resembling(name) != nil {
		write, doing = c.updateReservation, "updating"
	} else if lack := incompleteReservation(req); lack != "" {
		return refusal(int64(resvInvalid), resvFaults[resvInvalid], lack+".  No reservation created.")
	}
	fault := resvDenied
	if c.isOperator(r) {
		fault = write(req)
	}
	if fault != resvOK {
		return fault.response("Error " + doing + " reservation " + name)
	}
	return echo
}

func (c *Cluster) deleteReservation(r *request) response {
	c.purgeReservations()
	row := c.reservations.named(r.name)
	var fault resvFault
	switch {
	case !c.isOperator(r) && (row == nil || !row.HasFlag("USER_DELETE") || !c.reservationAdmits(&row.V0044ReservationInfo, r.user, "")):
		fault = resvDenied
	case row == nil:
		fault = resvInvalid
	case slices.ContainsFunc(c.activeJobs(), row.namedBy):
		fault = resvInUse
	default:
		c.reservations.remove(row)
		return ok(nil)
	}
	return fault.response("Error deleting reservation " + r.name)
}

// addReservation takes any reservation with a name. By default it starts now and lasts a year.
func (c *Cluster) addReservation(obj *types.V0044Reservation) error {
	if obj.Name == "" {
		return errors.New("it has no name")
	}
	nodes, err := obj.NodeNames()
	if err != nil {
		return err
	}
	row, now := &reservationRow{V0044Reservation: *obj}, time.Now().Unix()
	start := cmp.Or(row.StartTime.Number, min(now, cmp.Or(row.EndTime.Number, now+1)-1))
	row.StartTime, row.EndTime = api.Uint64(start), api.Uint64(cmp.Or(row.EndTime.Number, start+reservationYear))
	row.length, row.lead = row.EndTime.Number-start, max(start-now, 0)
	row.PurgeCompleted.Time = cmp.Or(row.PurgeCompleted.Time, defaultPurgeTime)
	row.CoreSpecializations = orEmpty(row.CoreSpecializations)
	if len(row.CoreSpecializations) > 0 {
		row.nodes, row.NodeCount, row.cores = nodes, int64(len(nodes)), map[string][]int64{}
	} else if len(nodes) > 0 {
		c.reserveNodes(row, nodes)
		row.CoreCount, row.Tres = cmp.Or(obj.CoreCount, row.CoreCount), cmp.Or(obj.Tres, row.Tres)
	}
	for _, user := range row.UserNames() {
		c.addUnixUser(strings.TrimPrefix(user, "-"))
	}
	c.reservations.store(row)
	return nil
}
