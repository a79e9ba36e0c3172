package sbatch

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
)

const unlimited = -1

var (
	spanForm   = regexp.MustCompile(`^(?:([0-9]{1,9})-)?([0-9]{1,9})(?::([0-9]{1,9}))?(?::([0-9]{1,9}))?$`)
	errSpan    = errors.New("want minutes, minutes:seconds, hours:minutes:seconds, days-hours, days-hours:minutes or days-hours:minutes:seconds")
	errInstant = errors.New("want a time such as 16:00, 2030-01-20T12:34, 01/20, tomorrow or now+2hours")
)

func atoi(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

// seconds reads a length of time, which may be unlimited.
func seconds(s string) (int64, error) {
	if s == "-1" || strings.EqualFold(s, "infinite") || strings.EqualFold(s, "unlimited") {
		return unlimited, nil
	}
	m := spanForm.FindStringSubmatch(s)
	if m == nil {
		return 0, errSpan
	}
	parts := m[2:] // hours, minutes, seconds
	if m[1] == "" && m[4] == "" {
		parts = []string{"", m[2], m[3]}
	}
	n := ((int64(atoi(m[1]))*24+int64(atoi(parts[0])))*60+int64(atoi(parts[1])))*60 + int64(atoi(parts[2]))
	if n > max32 {
		return 0, errors.New("too long; for no limit write UNLIMITED")
	}
	return n, nil
}

func minutes(to func(*desc) *api.V0044Uint32NoValStruct) setter {
	return func(c *component, d directive) error {
		n, err := seconds(d.value)
		*to(&c.desc) = api.Unlimited() // sbatch reads 0 so; slurmrestd does not
		if n > 0 {
			*to(&c.desc) = api.Uint32(jobdesc.DivUp(n, 60))
		}
		return err
	}
}

// wait reads a length of time for a plain field of seconds.
func wait(s string) (*int64, error) {
	n, err := seconds(s)
	if n == unlimited {
		n = max32
	}
	return &n, err
}

func setDelayBoot(c *component, d directive) (err error) {
	c.DelayBoot, err = wait(d.value)
	return err
}

func setBegin(c *component, d directive) error {
	t, err := instant(d.value, c.now)
	c.BeginTime = api.Time(t)
	return err
}

func setDeadline(c *component, d directive) error {
	t, err := instant(d.value, c.now)
	c.Deadline = new(t.Unix())
	return err
}

var (
	epochForm    = regexp.MustCompile(`^uts([0-9]{7,10})$`)
	relativeForm = regexp.MustCompile(`^now(?: *([+-][0-9]{1,9}) *(?:(second|minute|hour|day|week)s?)?)?$`)
	unitSeconds  = map[string]int64{"": 1, "second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 7 * 86400}
	namedHours   = map[string]int{"midnight": 0, "elevenses": 11, "noon": 12, "fika": 15, "teatime": 16}
)

// moment collects the parts of a date and a time of day, which may come in any order.
type moment struct {
	now              time.Time
	year, month, day int // 0 if not given
	hour, min, sec   int
}

// momentParts are tried in order. Each returns false for a number out of range.
var momentParts = []struct {
	form *regexp.Regexp
	read func(t *moment, m []string) bool
}{
	{regexp.MustCompile(`^[ t-]*(?:today|(tomorrow))`), func(t *moment, m []string) bool {
		day := t.now.AddDate(0, 0, min(len(m[1]), 1))
		return t.setDate(day.Year(), int(day.Month()), day.Day())
	}},
	{regexp.MustCompile(`^[ t-]*?(midnight|elevenses|noon|fika|teatime)`), func(t *moment, m []string) bool {
		t.hour, t.min, t.sec = namedHours[m[1]], 0, 0
		return true
	}},
	{regexp.MustCompile(`^[ t-]*(\d\d?):(\d\d)(?::(\d\d))? *(am|pm)?`), func(t *moment, m []string) bool {
		t.hour, t.min, t.sec = atoi(m[1]), atoi(m[2]), atoi(m[3])
		if m[4] != "" && t.hour == 12 {
			t.hour = 0
		}
		if m[4] == "pm" {
			t.hour += 12
		}
		return t.hour < 24 && t.min < 60 && t.sec < 60
	}},
	{regexp.MustCompile(`^[ t-]*(\d{4})-(\d\d)-(\d\d)`), func(t *moment, m []string) bool {
		return atoi(m[1]) > 1970 && t.setDate(atoi(m[1]), atoi(m[2]), atoi(m[3]))
	}},
	{regexp.MustCompile(`^[ t-]*(\d\d?)[/.](\d\d?)(?:[/.](\d\d))?`), (*moment).setAmericanDate},
	{regexp.MustCompile(`^[ t-]*(\d\d)(\d\d)(\d\d)?`), (*moment).setAmericanDate},
}

func (t *moment) setAmericanDate(m []string) bool {
	year := 0
	if m[3] != "" {
		year = 2000 + atoi(m[3])
	}
	return t.setDate(year, atoi(m[1]), atoi(m[2]))
}

func (t *moment) setDate(year, month, day int) bool {
	t.year, t.month, t.day = year, month, day
	return month >= 1 && month <= 12 && day >= 1 && day <= 31
}

// read takes one part from the start of s. ok is false if there is none.
func (t *moment) read(s string) (rest string, ok bool) {
	for _, part := range momentParts {
		if m := part.form.FindStringSubmatch(s); m != nil {
			return s[len(m[0]):], part.read(t, m)
		}
	}
	return s, false
}

// resolve takes a time without a date, or a date without a year, to be the next such.
func (t *moment) resolve() time.Time {
	at := func(year int, month time.Month, day int) time.Time {
		return time.Date(year, month, day, t.hour, t.min, t.sec, 0, t.now.Location())
	}
	year, month, day := t.now.Date()
	first, next := at(year, month, day), at(year, month, day+1)
	switch month := time.Month(t.month); {
	case t.year != 0:
		return at(t.year, month, t.day)
	case t.month != 0:
		first, next = at(year, month, t.day), at(year+1, month, t.day)
	}
	if first.After(t.now) {
		return first
	}
	return next
}

// instant reads a point in time, in the zone of now.
func instant(s string, now time.Time) (time.Time, error) {
	const longest = 100
	if s = strings.ToLower(strings.TrimSpace(s)); s == "" || len(s) > longest {
		return time.Time{}, errInstant
	}
	if m := epochForm.FindStringSubmatch(s); m != nil {
		return time.Unix(int64(atoi(m[1])), 0), nil
	}
	if m := relativeForm.FindStringSubmatch(s); m != nil {
		return time.Unix(max(now.Unix()+int64(atoi(m[1]))*unitSeconds[m[2]], 1), 0), nil
	}
	t := moment{now: now}
	for s != "" {
		var ok bool
		if s, ok = t.read(s); !ok {
			return time.Time{}, errInstant
		}
	}
	return t.resolve(), nil
}
