package types

import (
	"fmt"
	"strings"

	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/job"
)

// jobIDField holds a job id, or nothing where that is 0.
func jobIDField[P Object](id func(P) int64) Field {
	field := listField(func(obj P) []string {
		if n := id(obj); n > 0 {
			return []string{job.Text(n)}
		}
		return nil
	})
	field.Canonical = func(s string) (string, error) {
		if k, err := job.ParseKey(s); err != nil || k.Form != job.Plain {
			return "", fmt.Errorf("%.80q is not a plain job id, such as 37", s)
		}
		return s, nil
	}
	return field
}

// choicesField holds the partitions that a job may use, or the one that it got.
func choicesField[P Object](list func(P) string) Field {
	return listField(func(obj P) []string { return strings.Split(list(obj), ",") })
}

// jobQosField is choicesField for QoS, whose letter case Slurm ignores.
func jobQosField[P Object](list func(P) string) Field {
	field := nameField(list)
	field.Values = choicesField(func(obj P) string { return strings.ToLower(list(obj)) }).Values
	return field
}

// jobNodeField holds the nodes of a hostlist.
func jobNodeField[P Object](names func(P) ([]string, error)) Field {
	field := listField(func(obj P) []string {
		all, _ := names(obj) // a list that cannot be read matches no node
		return all
	})
	field.Canonical = func(s string) (string, error) {
		if one, err := hostlist.Expand(s); err != nil || len(one) != 1 || one[0] != s {
			return "", fmt.Errorf("%.80q is not the name of one node", s)
		}
		return s, nil
	}
	return field
}

// jobKey returns the key of a record that has an id, or else the one that SetKey was given.
func jobKey(id int64, parts ...job.Key) ObjectKey {
	if id > 0 {
		return ObjectKey(job.Text(id))
	}
	for _, k := range parts {
		if k.ID > 0 {
			return ObjectKey(k.String())
		}
	}
	return ""
}
