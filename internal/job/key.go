// Package job holds what packages types, client and fake all know about jobs:
// their keys, their signals, and which fields of a request a job shows.
package job

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Form is the separator in a key.
type Form string

// The three forms of a key, as in 37, 37_2 and 43+1.
const (
	Plain     Form = ""
	Task      Form = "_"
	Component Form = "+"
)

// maxNumber is the largest id or index: Slurm reads the next two as "unset" and "unlimited".
const maxNumber = math.MaxUint32 - 2

// Key is a job id, alone or with an array task or a component's offset.
type Key struct {
	ID    int64
	Form  Form
	Index int64
}

// ParseKey reads a key. Slurm also takes steps, ranges and other spellings of
// a number, and then acts on more or other jobs than one; those are errors.
func ParseKey[S ~string](key S) (Key, error) {
	var k Key
	id, index := string(key), "0"
	if at := strings.IndexAny(id, "_+"); at >= 0 {
		id, k.Form, index = id[:at], Form(id[at:at+1]), id[at+1:]
	}
	var idOK, indexOK bool
	k.ID, idOK = number(id)
	k.Index, indexOK = number(index)
	if !idOK || !indexOK || k.ID == 0 {
		return Key{}, fmt.Errorf("%.80q is not a job id such as 37, an array task such as 37_2 or a component such as 43+1", key)
	}
	return k, nil
}

// String returns what ParseKey reads.
func (k Key) String() string {
	if k.Form == Plain {
		return Text(k.ID)
	}
	return Text(k.ID) + string(k.Form) + Text(k.Index)
}

// Leading returns the id that text such as "37_[2-4]" or "43+1" begins with.
func Leading(text string) string {
	if at := strings.IndexAny(text, "_+"); at >= 0 {
		return text[:at]
	}
	return text
}

// Text returns an id in decimal.
func Text(id int64) string { return strconv.FormatInt(id, 10) }

func number(s string) (int64, bool) {
	n, err := strconv.ParseUint(s, 10, 32)
	return int64(n), err == nil && n <= maxNumber && (s[0] != '0' || s == "0")
}
