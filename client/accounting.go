package client

import (
	"errors"
	"strings"

	"github.com/slurmclient/slurm-client/internal/accounting"
	"github.com/slurmclient/slurm-client/types"
)

// getByName looks up an accounting name, whose letter case Slurm ignores. A name
// that a path cannot carry safely goes through the list.
func getByName[T any, P pointer[T]](key types.ObjectKey, byPath func(string) ([]T, error), all func() ([]T, error)) (*T, error) {
	name := string(key)
	direct := accounting.Addressable(name)
	var candidates []T
	var err error
	if direct {
		candidates, err = byPath(name)
	} else {
		candidates, err = all()
	}
	found, err := find(candidates, err, func(obj *T) bool { return strings.EqualFold(string(P(obj).GetKey()), name) })
	if !errors.Is(err, ErrNotFound) {
		return found, err
	}
	for i := range candidates {
		// By path, the database also matches a name with accents.
		if other := P(&candidates[i]).GetKey(); direct || accounting.Slot(string(other)) == accounting.Slot(name) {
			return nil, lookalike(other)
		}
	}
	return nil, err
}
