package types

import (
	"time"

	"k8s.io/apimachinery/pkg/runtime"
)

// ObjectKey names one object of a kind. Each kind's GetKey says what it holds.
type ObjectKey string

// Object is one Slurm object: a pointer to a type of this package.
type Object interface {
	runtime.Object
	// GetKey returns the object's key, or "" if it has none yet.
	GetKey() ObjectKey

	selectableFields() fieldTable
}

// ObjectList is a list of one kind: a pointer to a …List type of this package.
type ObjectList interface {
	runtime.Object
	// GetListMeta returns the list's own ListMeta, not a copy.
	GetListMeta() *ListMeta
}

// ListMeta is what a list holds besides its items.
//
// +k8s:deepcopy-gen=false
type ListMeta struct {
	// LastUpdate is the controller's clock when it made the list; give it to
	// client.IfChangedSince. It is zero for kinds that Slurm does not stamp.
	LastUpdate time.Time `json:"lastUpdate,omitzero"`
}

// GetListMeta returns m.
func (m *ListMeta) GetListMeta() *ListMeta { return m }

// DeepCopyInto copies m into out.
func (m *ListMeta) DeepCopyInto(out *ListMeta) { *out = *m }

func deref[T any](p *T) (v T) {
	if p != nil {
		return *p
	}
	return v
}
