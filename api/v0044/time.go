package v0044

import (
	"math"
	"time"
)

// Forever is the duration of a limit that is unlimited.
const Forever time.Duration = math.MaxInt64

// Time returns t as Slurm's timestamp, in whole seconds. The zero time gives an unset value.
func Time(t time.Time) V0044Uint64NoValStruct {
	if t.IsZero() {
		return V0044Uint64NoValStruct{}
	}
	return Uint64(t.Unix())
}

// Time reads a timestamp. ok is false if there is none: Slurm writes that as
// unset, as unlimited or as 0.
func (l V0044Uint64NoValStruct) Time() (t time.Time, ok bool) {
	if n, ok := l.Value(); ok && n > 0 {
		return time.Unix(n, 0), true
	}
	return time.Time{}, false
}

// Minutes returns d, rounded up, as a limit in minutes: a job's time limit, a
// QoS's wall clock or a reservation's duration. [Forever] gives [Unlimited].
func Minutes(d time.Duration) V0044Uint32NoValStruct { return fromDuration(d, time.Minute) }

// Seconds returns d, rounded up, as a limit in seconds: a QoS's exempt time or
// a reservation's start delay. [Forever] gives [Unlimited].
func Seconds(d time.Duration) V0044Uint32NoValStruct { return fromDuration(d, time.Second) }

// Minutes reads a limit that counts minutes. It returns [Forever] if the limit
// is unlimited; ok is false if it is unset.
func (l V0044Uint32NoValStruct) Minutes() (d time.Duration, ok bool) { return l.duration(time.Minute) }

// Seconds reads a limit that counts seconds. It returns [Forever] if the limit
// is unlimited; ok is false if it is unset.
func (l V0044Uint32NoValStruct) Seconds() (d time.Duration, ok bool) { return l.duration(time.Second) }

func fromDuration(d, unit time.Duration) V0044Uint32NoValStruct {
	switch {
	case d == Forever:
		return Unlimited()
	case d > 0:
		return Uint32((d-1)/unit + 1)
	case d < 0:
		// Stays negative, so that it is refused: Slurm reads a time limit of 0 as none.
		return Uint32((d+1)/unit - 1)
	}
	return Uint32(0)
}

func (l V0044Uint32NoValStruct) duration(unit time.Duration) (time.Duration, bool) {
	n, ok := l.Value()
	if l.Infinite || n > int64(Forever/unit) {
		return Forever, true
	}
	return time.Duration(n) * unit, ok
}
