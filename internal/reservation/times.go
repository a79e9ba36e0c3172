package reservation

import (
	"math"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

const (
	// lastSecond is in 2106. Slurm takes the second after it for "unset".
	lastSecond = math.MaxUint32 - 2
	// longest is where Slurm's 32 bits of seconds wrap around.
	longest = math.MaxUint32 * time.Second
)

// length returns a duration as Slurm reads it, or 0 if it is unset.
func length(minutes api.V0044Uint32NoValStruct) time.Duration {
	if minutes.Infinite {
		return 365 * 24 * time.Hour
	}
	d, _ := minutes.Minutes()
	return d
}

// settleTimes leaves want with an end or a duration, not both, and with one of them if it moves the start.
func settleTimes(have *object, want *request) error {
	if err := checkTimes(want); err != nil {
		return err
	}
	start, moves := want.StartTime.Time()
	if moves = moves && !start.Equal(have.Start()); !moves {
		start = have.Start()
	}
	d := length(want.Duration)
	switch {
	case d > 0 && want.EndTime.Set:
		if start.IsZero() || api.Time(start.Add(d)) == want.EndTime {
			drop(&want.EndTime, true)
		} else if !settle(&want.EndTime, want.EndTime == have.EndTime, &want.Duration, d == have.Duration()) {
			return slurmerr.Invalid("duration", "%v from the start is not end_time; set only one of the two", d)
		}
	case d > 0, want.EndTime.Set, !moves, have.Duration() <= 0:
	case have.Duration()%time.Minute == 0:
		want.Duration = api.Minutes(have.Duration())
	default:
		want.EndTime = api.Time(start.Add(have.Duration()))
	}
	return nil
}

func checkTimes(want *request) error {
	for _, t := range field.All[api.V0044Uint64NoValStruct](want) {
		if n, _ := t.Value.Value(); !unset(*t.Value) && (n <= 0 || n > lastSecond) {
			return slurmerr.Invalid(t.Path, "%v is not a time in Unix seconds before the year 2106; use api.Time", *t.Value)
		}
	}
	// Slurm makes a reservation of 0 minutes last until 2106.
	if d := length(want.Duration); want.Duration.Set && (d == 0 || d > longest) {
		return slurmerr.Invalid("duration", "%v is outside 1 to %d minutes", want.Duration, longest/time.Minute)
	}
	// Slurm prints an unlimited value without "set", and takes it either way.
	for _, limit := range field.All[api.V0044Uint32NoValStruct](want) {
		drop(&limit.Value.Set, limit.Value.Infinite)
	}
	return nil
}
