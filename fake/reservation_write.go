package fake

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// resvFault is the controller's error number for a reservation request.
type resvFault int64

const (
	resvOK            resvFault = 0
	resvUnspecified   resvFault = -1
	resvBadPartition  resvFault = 2000
	resvDenied        resvFault = 2010
	resvNoSuchNodes   resvFault = 2014
	resvBusy          resvFault = 2016
	resvBadNode       resvFault = 2018
	resvUnsupported   resvFault = 2036
	resvBadAccount    resvFault = 2045
	resvBadLicense    resvFault = 2048
	resvInvalid       resvFault = 2053
	resvBadTime       resvFault = 2054
	resvInUse         resvFault = 2055
	resvOverlap       resvFault = 2058
	resvNobody        resvFault = 2080
	resvStarted       resvFault = 2104
	resvCoreBased     resvFault = 2109
	resvBadGroup      resvFault = 2113
	resvBadTres       resvFault = 2115
	resvUsersAndGroup resvFault = 2129
)

var resvFaults = map[resvFault]string{
	resvUnspecified: "Unspecified error", resvBadPartition: "Invalid partition name specified", resvDenied: "Invalid user id",
	resvNoSuchNodes: "Requested node configuration is not available", resvBusy: "Requested nodes are busy",
	resvBadNode: "Invalid node name specified", resvUnsupported: "Requested operation not supported on this system",
	resvBadAccount: "Invalid account or account/partition combination specified", resvBadLicense: "Invalid license specification",
	resvInvalid: "Requested reservation is invalid", resvBadTime: "Invalid time specified", resvInUse: "Requested reservation is in use",
	resvOverlap: "Requested reservation overlaps with another reservation", resvNobody: "Reservation request lacks users, groups or accounts",
	resvStarted: "Reservation already started", resvCoreBased: "Core-based reservation can not be updated", resvBadGroup: "Invalid group id",
	resvBadTres:       "Invalid Trackable RESource (TRES) specification",
	resvUsersAndGroup: "Reservations can't have users and groups specified, only one or the other",
}

func (f resvFault) when(failed bool) resvFault {
	if failed {
		return f
	}
	return resvOK
}

func (f resvFault) response(description string) response {
	if f == resvUnspecified {
		return failure(http.StatusInternalServerError, int64(f), resvFaults[f], description)
	}
	return refusal(int64(f), resvFaults[f], description)
}

type reservationFlag = api.V0044ReservationInfoFlags

// reservationFlagOrder holds the flags that can be stored, as Slurm prints them.
var reservationFlagOrder = []reservationFlag{
	"MAINT", "DAILY", "WEEKLY", "IGNORE_JOBS", "ANY_NODES", "STATIC", "PART_NODES", "OVERLAP", "SPEC_NODES", "TIME_FLOAT",
	"REPLACE", "ALL_NODES", "PURGE_COMP", "WEEKDAY", "WEEKEND", "FLEX", "NO_HOLD_JOBS_AFTER_END", "REPLACE_DOWN", "MAGNETIC",
	"HOURLY", "USER_DELETE", "FORCE_START", "TRES_PER_NODE",
}

func (row *reservationRow) setFlag(flag reservationFlag, on bool) {
	row.Flags = slices.DeleteFunc(slices.Clone(row.Flags), func(f reservationFlag) bool { return f == flag })
	if on {
		row.Flags = append(row.Flags, flag)
	}
}

func (row *reservationRow) replaces() bool {
	return row.HasFlag("REPLACE") || row.HasFlag("REPLACE_DOWN")
}

func (row *reservationRow) flagsClash() bool {
	return len(row.repeats()) > 1 || len(row.repeats()) > 0 && row.HasFlag("TIME_FLOAT") ||
		row.replaces() && (row.HasFlag("STATIC") || row.HasFlag("MAINT"))
}

// incompleteReservation is slurmrestd's own check of a new reservation. It also
// turns a partition with ALL, or with nothing else to reserve, into PART_NODES.
func incompleteReservation(req *api.V0044ReservationDescMsg) string {
	has := func(f reservationFlag) bool { return slices.Contains(req.Flags, api.V0044ReservationDescMsgFlags(f)) }
	all := strings.EqualFold(strings.Join(req.NodeList, ","), "ALL")
	nothing := req.NodeCount.Number+req.CoreCount.Number == 0 && len(req.NodeList)+len(req.Licenses)+len(req.Tres) == 0 && deref(req.BurstBuffer) == ""
	length := reservedSeconds(req.Duration)
	switch {
	case deref(req.Name) == "":
		return "A reservation name must be given"
	case !req.StartTime.Set:
		return "A start time must be given"
	case !req.EndTime.Set && length == 0:
		return "An end time or duration must be given"
	case req.EndTime.Set && length > 0 && req.StartTime.Number+length != req.EndTime.Number:
		return "StartTime + Duration does not equal EndTime"
	case req.EndTime.Set && req.EndTime.Number < req.StartTime.Number:
		return "Start time cannot be after end time"
	case has("PART_NODES") && (!all || req.Partition == nil):
		return "PART_NODES flag requires specifying a Partition and ALL nodes"
	case has("FORCE_START") && !slices.ContainsFunc(repeatFlags, has):
		return "FORCE_START flag requires a repeating reservation"
	case nothing && req.Partition == nil:
		return "CoreCnt, Nodes, NodeCnt, TRES or Watts must be specified"
	case strings.Join(slices.Concat(req.Users, req.Groups, req.Accounts), "") == "":
		return "Either Users/Groups, AllowedPartitions, QOS and/or Accounts must be specified"
	case len(req.Users) > 0 && len(req.Groups) > 0:
		return "Users and Groups are mutually exclusive.  You can have one or the other, but not both"
	case req.Partition != nil && (all || nothing):
		req.Flags, req.NodeList = append(req.Flags, "PART_NODES"), []string{"ALL"}
	}
	return ""
}

// createReservation, like updateReservation, runs every step on a row of its
// own and answers with the first fault, in the controller's order.
func (c *Cluster) createReservation(req *api.V0044ReservationDescMsg) resvFault {
	row := &reservationRow{}
	row.Name, row.Partition, row.Features, row.BurstBuffer = *req.Name, deref(req.Partition), deref(req.Features), deref(req.BurstBuffer)
	row.Users, row.Groups, row.Accounts = strings.Join(req.Users, ","), strings.Join(req.Groups, ","), strings.Join(req.Accounts, ",")
	row.PurgeCompleted.Time, row.CoreSpecializations = defaultPurgeTime, api.V0044ReservationInfoCoreSpec{}
	row.setDelays(req)
	for _, f := range req.Flags {
		row.setFlag(reservationFlag(f), f != "SPEC_NODES" && f != "ALL_NODES")
	}
	fault := cmp.Or(
		c.takeReservedTres(row, req),
		row.begin(req),
		resvUnsupported.when(len(row.repeats()) > 1),
		resvBadNode.when(row.replaces() && len(req.NodeList) > 0),
		resvInvalid.when(row.replaces() && req.CoreCount.Number > 0),
		resvUnsupported.when(row.flagsClash()),
		resvBadPartition.when(req.Partition != nil && !c.reservablePartition(row.Partition)),
		resvUnspecified.when(!c.reservableUsers(row.UserNames())),
		resvBadGroup.when(!c.reservableGroups(row.GroupNames())),
		c.reserveLicenses(row, req.Licenses, c.reservations.rows),
		c.placeReservation(row, req),
		resvInvalid.when(row.holdsNothing()),
		resvBadAccount.when(!c.reservableAccounts(row, req)),
	)
	if fault == resvOK {
		c.reservations.store(row)
	}
	return fault
}

func (c *Cluster) updateReservation(req *api.V0044ReservationDescMsg) resvFault {
	stored := c.reservations.named(*req.Name)
	switch {
	case stored == nil:
		return resvInvalid
	case req.CoreCount.Set, stored.cores != nil && (req.NodeCount.Set || req.NodeList != nil):
		return resvCoreBased
	}
	row := new(*stored)
	if fault := row.changeFlags(req); fault != resvOK {
		return fault
	}
	// Slurm does not restore these when it refuses the rest.
	stored.setDelays(req)
	row.setDelays(req)
	row.Partition, row.BurstBuffer = *cmp.Or(req.Partition, &row.Partition), *cmp.Or(req.BurstBuffer, &row.BurstBuffer)
	row.Features = *cmp.Or(req.Features, &row.Features)
	fault := cmp.Or(
		resvBadPartition.when(req.Partition != nil && !c.reservablePartition(row.Partition)),
		c.reserveLicenses(row, req.Licenses, nil), // an update is not weighed against other reservations
		resvUnsupported.when(deref(req.Features) != ""),
		c.changeReservationAccess(row, req),
		row.move(req),
		c.changeReservedNodes(row, req),
		c.reservationConflict(row, true),
		resvBadAccount.when(!c.reservableAccounts(row, req)),
		resvInUse.when(slices.ContainsFunc(c.activeJobs(), func(job *api.V0044JobInfo) bool {
			return row.namedBy(job) && !c.reservationAdmits(&row.V0044ReservationInfo, job.UserName, job.Account)
		})),
		resvInvalid.when(row.holdsNothing()),
	)
	if fault == resvOK {
		c.reservations.store(row)
	}
	return fault
}

func (row *reservationRow) holdsNothing() bool {
	return len(row.nodes) == 0 && (!row.HasFlag("ANY_NODES") || row.Licenses+row.BurstBuffer == "")
}

func (row *reservationRow) setDelays(req *api.V0044ReservationDescMsg) {
	row.PurgeCompleted.Time = cmp.Or(req.PurgeCompleted.Time, row.PurgeCompleted.Time)
	if req.MaxStartDelay.Infinite {
		row.MaxStartDelay = 1<<32 - 1
	} else if req.MaxStartDelay.Set {
		row.MaxStartDelay = req.MaxStartDelay.Number
	}
}

// changeFlags adds each X and removes each NO_X.
func (row *reservationRow) changeFlags(req *api.V0044ReservationDescMsg) resvFault {
	has := func(f api.V0044ReservationDescMsgFlags) bool { return slices.Contains(req.Flags, f) }
	for _, f := range req.Flags {
		switch base, negative := strings.CutPrefix(string(f), "NO_"); {
		case negative && reservationFlag(base).Valid():
			row.setFlag(reservationFlag(base), false)
		case f == "MAINT" && has("STATIC"), f == "REPLACE_DOWN" && has("REPLACE"): // one of each pair at a time
		case f != "SPEC_NODES" && f != "ALL_NODES" && f != "TRES_PER_NODE" && f != "FORCE_START":
			row.setFlag(reservationFlag(f), true)
		}
	}
	if has("NO_PURGE_COMP") {
		row.PurgeCompleted.Time = defaultPurgeTime
	}
	return cmp.Or(
		resvUnsupported.when(row.flagsClash() || (has("REPLACE") || has("REPLACE_DOWN")) && (row.HasFlag("SPEC_NODES") || row.cores != nil)),
		resvBadPartition.when(has("PART_NODES") && row.Partition == "" && req.Partition == nil),
		resvBadNode.when(has("PART_NODES") && !strings.EqualFold(strings.Join(req.NodeList, ","), "ALL")),
		resvUnsupported.when(has("PART_NODES") && row.replaces()),
		resvBadTime.when(has("TIME_FLOAT")),
	)
}
