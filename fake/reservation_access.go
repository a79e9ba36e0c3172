package fake

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

func (row *reservationRow) namedBy(job *api.V0044JobInfo) bool {
	return slices.Contains(strings.Split(job.ResvName, ","), row.Name)
}

func (row *reservationRow) runs(job *api.V0044JobInfo) bool {
	return row.namedBy(job) && !slices.Contains(job.JobState, "PENDING")
}

// reservationAdmits reports whether a user may use a reservation under an
// account, or under any if that is "". Each Unix user is alone in a group of its name.
func (c *Cluster) reservationAdmits(info *api.V0044ReservationInfo, user, account string) bool {
	admits := func(list string, names ...string) bool {
		listed := slices.ContainsFunc(strings.Split(list, ","), func(entry string) bool {
			return slices.Contains(names, strings.TrimPrefix(entry, "-"))
		})
		return list == "" || listed != strings.HasPrefix(list, "-")
	}
	people := cmp.Or(info.Users, info.Groups)
	return user == "root" || admits(people, user, strconv.FormatInt(c.uids[user], 10)) &&
		(account == "" && people != "" || admits(strings.ToLower(info.Accounts), strings.ToLower(account)))
}

// reservableUser takes a name or a uid.
func (c *Cluster) reservableUser(name string) bool {
	for user, uid := range c.uids {
		if name == user || name == strconv.FormatInt(uid, 10) {
			return true
		}
	}
	return false
}

func (c *Cluster) reservableUsers(entries []string) bool {
	return !slices.ContainsFunc(entries, func(entry string) bool { return !c.reservableUser(strings.TrimPrefix(entry, "-")) })
}

// reservableGroups asks only that the groups have a member between them.
func (c *Cluster) reservableGroups(names []string) bool {
	return len(names) == 0 || slices.ContainsFunc(names, c.reservableUser)
}

// reservableAccounts looks the accounts up, except where both they and some users are admitted by name.
func (c *Cluster) reservableAccounts(row *reservationRow, req *api.V0044ReservationDescMsg) bool {
	people := cmp.Or(row.Users, row.Groups)
	if slices.Equal(req.Users, []string{""}) { // this forgets the groups' members too
		people = ""
	}
	if row.Accounts == "" || people != "" && people[0] != '-' && row.Accounts[0] != '-' {
		return true
	}
	known := c.allAssociations()
	return !slices.ContainsFunc(row.AccountNames(), func(entry string) bool {
		return !slices.ContainsFunc(known, func(a *api.V0044Assoc) bool {
			return strings.EqualFold(deref(a.Account), strings.TrimPrefix(entry, "-"))
		})
	})
}

func (c *Cluster) changeReservationAccess(row *reservationRow, req *api.V0044ReservationDescMsg) resvFault {
	row.Accounts = editReservationList(row.AccountNames(), req.Accounts)
	row.Groups = editReservationList(row.GroupNames(), req.Groups)
	row.Users = editReservationList(row.UserNames(), req.Users)
	return cmp.Or(
		resvBadGroup.when(len(req.Groups) > 0 && !c.reservableGroups(row.GroupNames())),
		resvDenied.when(len(req.Users) > 0 && !c.reservableUsers(row.UserNames())),
		resvUsersAndGroup.when(row.Users != "" && row.Groups != ""),
		resvNobody.when(row.Users+row.Groups+row.Accounts == ""),
	)
}

// editReservationList applies the entries sent: none keeps the list, plain ones
// replace it, "+x" admits x, and "-x" shuts x out.
func editReservationList(list, sent []string) string {
	if len(sent) > 0 && !strings.HasPrefix(sent[0], "+") && !strings.HasPrefix(sent[0], "-") {
		return strings.Join(sent, ",")
	}
	denying := len(sent) > 0 && strings.HasPrefix(cmp.Or(strings.Join(list, ","), sent[0]), "-")
	for _, entry := range sent {
		name := strings.TrimLeft(entry, "+-")
		if denying {
			name = "-" + name
		}
		if strings.HasPrefix(entry, "-") != denying {
			list = slices.DeleteFunc(list, func(other string) bool { return other == name })
		} else if !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return strings.Join(list, ",")
}

// reserveLicenses stores the licences sent, if the site has them besides those that rivals hold at the time.
func (c *Cluster) reserveLicenses(row *reservationRow, sent []string, rivals []*reservationRow) resvFault {
	if len(sent) == 0 {
		return resvOK
	}
	row.Licenses = strings.Join(sent, ",")
	wanted, held := map[string]int64{}, map[string]int64{}
	for _, rival := range rivals {
		if rival.Start().Before(row.End()) && row.Start().Before(rival.End()) {
			tallyLicenses(held, rival.Licenses)
		}
	}
	names := tallyLicenses(wanted, row.Licenses)
	var specs []string
	for _, name := range names {
		if wanted[name]+held[name] > c.licenseTotals()[name] {
			return resvBadLicense
		}
		specs = append(specs, fmt.Sprint(name, ":", wanted[name]))
	}
	row.Licenses = strings.Join(specs, ",")
	return resvBadLicense.when(len(specs) == 0 && len(row.nodes) == 0)
}
