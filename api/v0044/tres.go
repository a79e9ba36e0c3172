package v0044

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// units are the suffixes of a TRES count. Each is 1024 times the one before.
const units = "KMGTP"

var (
	tresKey   = regexp.MustCompile(`^([A-Za-z_]+)(?:/([^\s=,\x00]+))?$`)
	tresCount = regexp.MustCompile(`^([0-9]{1,19}(?:\.[0-9]{1,19})?)(?i:([KMGTP])(?:i?B|i)?)?$`)
)

// ParseTres reads a list of trackable resources as sacctmgr writes it, such as
// "cpu=64,mem=512G,gres/gpu:h100=4".
//
// The suffixes K, M, G, T and P are powers of 1024. Slurm counts mem, bb and
// gres/gpumem in MiB, so "mem=1G" has the count 1024. A count of -1 means no
// limit. A blank string gives an empty list, which clears the stored one.
func ParseTres(s string) (V0044TresList, error) {
	list := V0044TresList{}
	seen := map[string]bool{}
	for entry := range strings.SplitSeq(s, ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		tres, err := parseTresEntry(entry)
		if err != nil {
			return nil, fmt.Errorf("TRES %.80q: %w", entry, err)
		}
		key := strings.ToLower(tres.Key())
		if seen[key] {
			return nil, fmt.Errorf("TRES %.80q is listed twice", tres.Key())
		}
		seen[key] = true
		list = append(list, tres)
	}
	return list, nil
}

// MustParseTres is [ParseTres] for literals: it panics on an error.
func MustParseTres(s string) V0044TresList {
	list, err := ParseTres(s)
	if err != nil {
		panic(err)
	}
	return list
}

// FormatTres writes a list in the form that [ParseTres] reads.
func FormatTres(list V0044TresList) string {
	entries := make([]string, len(list))
	for i, tres := range list {
		entries[i] = tres.String()
	}
	return strings.Join(entries, ",")
}

// Key returns the type and the name as Slurm joins them: "cpu", "gres/gpu:h100".
func (t V0044Tres) Key() string {
	var key string
	if t.Type != nil {
		key = *t.Type
	}
	if t.Name != nil && *t.Name != "" {
		key += "/" + *t.Name
	}
	return key
}

// String returns the entry as "cpu=64" or "mem=512G", or its key alone if it has no count.
func (t V0044Tres) String() string {
	if t.Count == nil {
		return t.Key()
	}
	n, suffix := *t.Count, ""
	if t.countsMiB() && n > 0 {
		unit := strings.IndexByte(units, 'M')
		for ; n%1024 == 0 && unit < len(units)-1; unit++ {
			n /= 1024
		}
		suffix = units[unit : unit+1]
	}
	return t.Key() + "=" + strconv.FormatInt(n, 10) + suffix
}

func (t V0044Tres) countsMiB() bool {
	key := strings.ToLower(t.Key())
	return key == "mem" || key == "gres/gpumem" || strings.HasPrefix(key, "bb/")
}

func parseTresEntry(entry string) (V0044Tres, error) {
	key, count, found := strings.Cut(entry, "=")
	parts := tresKey.FindStringSubmatch(strings.TrimSpace(key))
	if !found || parts == nil {
		return V0044Tres{}, errors.New("want type=count or type/name=count, as in gres/gpu:h100=4")
	}
	tres := V0044Tres{Type: new(strings.ToLower(parts[1]))}
	if parts[2] != "" {
		tres.Name = &parts[2]
	}
	n, err := parseTresCount(strings.TrimSpace(count), tres.countsMiB())
	tres.Count = &n
	return tres, err
}

func parseTresCount(s string, inMiB bool) (int64, error) {
	if s == "-1" {
		return -1, nil
	}
	parts := tresCount.FindStringSubmatch(s)
	if parts == nil {
		return 0, errors.New("want a number with an optional K, M, G, T or P, or -1 for no limit")
	}
	n, _ := new(big.Rat).SetString(parts[1])
	if suffix := strings.ToUpper(parts[2]); suffix != "" {
		base := int64(1)
		if inMiB {
			base = 1 << 20
		}
		n.Mul(n, big.NewRat(1<<(10*(strings.Index(units, suffix)+1)), base))
	}
	switch {
	case !n.IsInt() && inMiB:
		return 0, errors.New("not a whole number of MiB")
	case !n.IsInt():
		return 0, errors.New("not a whole number")
	case !n.Num().IsInt64():
		return 0, errors.New("the count does not fit in 63 bits")
	}
	return n.Num().Int64(), nil
}
