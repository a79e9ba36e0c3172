package fake

import (
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

const (
	reservationYear = 365 * 24 * 60 * 60
	reservationWeek = 7 * 24 * 60 * 60
)

var (
	defaultPurgeTime = api.Uint32(300)
	repeatFlags      = []reservationFlag{"HOURLY", "DAILY", "WEEKDAY", "WEEKEND", "WEEKLY"}
)

// advance moves the reservations that float or repeat along with the clock.
func (t *reservationTable) advance() {
	now := time.Now().Unix()
	for _, row := range t.rows {
		if row.HasFlag("TIME_FLOAT") {
			row.StartTime.Number, t.changed = now+row.lead, now
			if row.length > 0 {
				row.EndTime.Number = row.StartTime.Number + row.length
			}
			row.StartTime.Number = min(row.StartTime.Number, row.EndTime.Number)
		} else if start := row.firstEndingAfter(now); start != row.StartTime.Number {
			row.EndTime.Number += start - row.StartTime.Number
			row.StartTime.Number, t.changed = start, now
		}
	}
}

// repeats returns the row's flags that make it repeat.
func (row *reservationRow) repeats() []reservationFlag { return inOrder(repeatFlags, row.Flags) }

// next returns the start of the occurrence after the one at start. The site's zone is UTC.
func (row *reservationRow) next(start int64) int64 {
	switch {
	case row.HasFlag("HOURLY"):
		return start + 60*60
	case row.HasFlag("WEEKLY"):
		return start + reservationWeek
	}
	for {
		start += 24 * 60 * 60
		day := time.Unix(start, 0).UTC().Weekday()
		if weekend := day == time.Saturday || day == time.Sunday; row.HasFlag("DAILY") || weekend == row.HasFlag("WEEKEND") {
			return start
		}
	}
}

// firstEndingAfter returns the start of the first occurrence that ends after t, or of the only one.
func (row *reservationRow) firstEndingAfter(t int64) int64 {
	start, length := row.StartTime.Number, row.EndTime.Number-row.StartTime.Number
	if start+length > t || len(row.repeats()) == 0 {
		return start
	}
	// Every pattern comes round in a week.
	start += max((t-start-length)/reservationWeek-1, 0) * reservationWeek
	for start+length <= t {
		start = row.next(start)
	}
	return start
}

// meets reports whether some occurrences of the two share a moment.
func (row *reservationRow) meets(other *reservationRow) bool {
	from := max(row.StartTime.Number, other.StartTime.Number)
	for t := from; t <= from+reservationWeek; {
		a, b := row.firstEndingAfter(t), other.firstEndingAfter(t)
		end := min(a+row.EndTime.Number-row.StartTime.Number, b+other.EndTime.Number-other.StartTime.Number)
		if end <= t || max(a, b) < end {
			return end > t
		}
		t = end
	}
	return false
}

func reservedSeconds(minutes api.V0044Uint32NoValStruct) int64 {
	if minutes.Infinite {
		return reservationYear
	}
	return minutes.Number * 60
}

// begin sets the times of a new reservation, which may have started ten minutes ago.
func (row *reservationRow) begin(req *api.V0044ReservationDescMsg) resvFault {
	now := time.Now().Unix()
	row.StartTime, row.EndTime, row.length = req.StartTime, req.EndTime, reservedSeconds(req.Duration)
	if row.HasFlag("TIME_FLOAT") {
		row.StartTime.Number = max(row.StartTime.Number, now)
		row.lead = row.StartTime.Number - now
	}
	if !row.EndTime.Set {
		row.EndTime = api.Uint64(row.StartTime.Number + row.length)
	}
	return resvBadTime.when(min(row.StartTime.Number, row.EndTime.Number) < now-600)
}

// move applies the times of an update, which may be a minute old.
func (row *reservationRow) move(req *api.V0044ReservationDescMsg) resvFault {
	now := time.Now().Unix()
	if req.StartTime.Set {
		if row.StartTime.Number <= now || row.HasFlag("TIME_FLOAT") {
			return resvStarted
		}
		if row.StartTime = req.StartTime; row.length > 0 {
			row.EndTime.Number = row.StartTime.Number + row.length
		}
	}
	if req.EndTime.Set {
		row.EndTime, row.length = req.EndTime, 0
	}
	if req.Duration.Set || req.Duration.Infinite {
		row.length = reservedSeconds(req.Duration)
		row.EndTime.Number = max(row.StartTime.Number+row.length, now)
	}
	stale := func(t api.V0044Uint64NoValStruct) bool { return t.Set && t.Number < now-60 }
	return resvBadTime.when(stale(req.StartTime) || stale(req.EndTime) ||
		row.StartTime.Number >= row.EndTime.Number && !row.HasFlag("TIME_FLOAT"))
}
