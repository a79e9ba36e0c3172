package client

import (
	"time"

	"k8s.io/apimachinery/pkg/fields"

	"github.com/slurmclient/slurm-client/internal/reply"
	"github.com/slurmclient/slurm-client/types"
)

// GetOption is an option of Get.
type GetOption interface{ ApplyToGet(*GetOptions) }

// ListOption is an option of List.
type ListOption interface{ ApplyToList(*ListOptions) }

// CreateOption is an option of Create.
type CreateOption interface{ ApplyToCreate(*CreateOptions) }

// UpdateOption is an option of Update.
type UpdateOption interface{ ApplyToUpdate(*UpdateOptions) }

// DeleteOption is an option of Delete.
type DeleteOption interface{ ApplyToDelete(*DeleteOptions) }

// GetOptions is what the options of a Get resolve into, for wrappers to read.
type GetOptions struct {
	SkipCache    bool
	RefreshCache bool
	Inherited    bool
}

// ListOptions is what the options of a List resolve into, for wrappers to read.
type ListOptions struct {
	GetOptions
	IfChangedSince time.Time
	// From and To are the window of [During].
	From, To time.Time
	// Selectors and Predicates must all match; see [ListOptions.Matcher].
	Selectors  []fields.Selector
	Predicates []func(types.Object) bool

	// accepts tells, for each typed predicate, whether it takes an object's kind.
	accepts []func(types.Object) bool
	// handOn gets every object, unfiltered, in the place of the list.
	handOn func(types.Object)
	// sieve is for a kind to pass to reply.List, so that objects are dropped while they arrive.
	sieve *reply.Sieve
}

// CreateOptions is what the options of a Create resolve into, for wrappers to read.
type CreateOptions struct {
	SkipReadBack bool
	Allocation   bool
}

// UpdateOptions is what the options of an Update resolve into, for wrappers to read.
type UpdateOptions struct {
	SkipReadBack bool
	WholeJob     bool
	Requeue      bool
}

// DeleteOptions is what the options of a Delete resolve into, for wrappers to read.
type DeleteOptions struct {
	Cascade  bool
	WholeJob bool
	// Signal is nil unless the call only signals a job.
	Signal *Signal
}

// NewGetOptions resolves the options of a Get.
func NewGetOptions(opts ...GetOption) GetOptions { return resolve(opts, GetOption.ApplyToGet) }

// NewListOptions resolves the options of a List.
func NewListOptions(opts ...ListOption) ListOptions { return resolve(opts, ListOption.ApplyToList) }

// NewCreateOptions resolves the options of a Create.
func NewCreateOptions(opts ...CreateOption) CreateOptions {
	return resolve(opts, CreateOption.ApplyToCreate)
}

// NewUpdateOptions resolves the options of an Update.
func NewUpdateOptions(opts ...UpdateOption) UpdateOptions {
	return resolve(opts, UpdateOption.ApplyToUpdate)
}

// NewDeleteOptions resolves the options of a Delete.
func NewDeleteOptions(opts ...DeleteOption) DeleteOptions {
	return resolve(opts, DeleteOption.ApplyToDelete)
}

func resolve[Option, Options any](opts []Option, apply func(Option, *Options)) Options {
	var resolved Options
	for _, opt := range opts {
		if any(opt) != nil {
			apply(opt, &resolved)
		}
	}
	return resolved
}

const (
	// SkipCache makes a Get or a List ask the server, and leaves a cache as it is.
	SkipCache readOption = "SkipCache"
	// RefreshCache makes a Get or a List ask the server, and store the answer in a cache.
	RefreshCache readOption = "RefreshCache"
	// Inherited makes a Get or a List of associations show the limits in force,
	// a parent's included, in the place of each association's own.
	Inherited readOption = "Inherited"

	// SkipReadBack makes a Create or an Update return as soon as Slurm has accepted
	// it. The object then gets only its key, and [ErrPartial] may go unnoticed.
	SkipReadBack skipReadBack = "SkipReadBack"

	// WholeJob makes an Update or a Delete act on every task of the job's array,
	// or on every component of its heterogeneous job.
	WholeJob wholeJob = "WholeJob"

	// Allocation makes the Create of a job take resources without a script, as
	// [JobInterface.Allocate] does.
	Allocation allocation = "Allocation"

	// Requeue makes the Update of a job requeue it, as [JobInterface.Requeue] does.
	// The request may set only Hold.
	Requeue requeue = "Requeue"

	// Cascade lets a Delete go ahead although it removes or breaks other objects.
	Cascade cascade = "Cascade"
)

type readOption string

func (r readOption) ApplyToGet(o *GetOptions) {
	o.SkipCache = o.SkipCache || r == SkipCache
	o.RefreshCache = o.RefreshCache || r == RefreshCache
	o.Inherited = o.Inherited || r == Inherited
}

func (r readOption) ApplyToList(o *ListOptions) { r.ApplyToGet(&o.GetOptions) }

type skipReadBack string

func (skipReadBack) ApplyToCreate(o *CreateOptions) { o.SkipReadBack = true }
func (skipReadBack) ApplyToUpdate(o *UpdateOptions) { o.SkipReadBack = true }

type wholeJob string

func (wholeJob) ApplyToUpdate(o *UpdateOptions) { o.WholeJob = true }
func (wholeJob) ApplyToDelete(o *DeleteOptions) { o.WholeJob = true }

type allocation string

func (allocation) ApplyToCreate(o *CreateOptions) { o.Allocation = true }

type requeue string

func (requeue) ApplyToUpdate(o *UpdateOptions) { o.Requeue = true }

// Signal makes the Delete of a job send a signal in the place of cancelling it.
// It is a name that Slurm knows, such as "USR1" or "SIGTERM", or a number from 1 to 64.
type Signal string

// ApplyToDelete implements [DeleteOption].
func (s Signal) ApplyToDelete(o *DeleteOptions) { o.Signal = &s }

type cascade string

func (cascade) ApplyToDelete(o *DeleteOptions) { o.Cascade = true }

// IfChangedSince makes a List fail with [ErrNotModified], and leave the list as
// it is, if nothing has changed since t. Give it the LastUpdate of an earlier
// list, never the local clock. Kinds whose lists have no LastUpdate ignore it.
func IfChangedSince(t time.Time) ListOption {
	return listOption(func(o *ListOptions) { o.IfChangedSince = t })
}

type listOption func(*ListOptions)

func (f listOption) ApplyToList(o *ListOptions) { f(o) }
