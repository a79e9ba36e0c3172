package cache

import (
	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/job"
	"github.com/slurmclient/slurm-client/types"
)

// Jobs are held under their own ids. This file answers for the keys of their
// parts, "37_2" and "43+1", for which Slurm would send the whole job each time.

// byPart is the index from the key of a task or a component to its own record.
var byPart = term{id: new(indexID), values: func(obj types.Object) []string {
	switch j := obj.(*types.V0044Job); {
	case j.ArrayJobId.Number > 0 && j.ArrayTaskId.Set:
		return []string{job.Key{ID: j.ArrayJobId.Number, Form: job.Task, Index: j.ArrayTaskId.Number}.String()}
	case j.HetJobId.Number > 0:
		return []string{job.Key{ID: j.HetJobId.Number, Form: job.Component, Index: j.HetJobOffset.Number}.String()}
	}
	return nil
}}

// resolve returns what a Get of key gives, and the entry that it comes from. Either may be nil.
// The caller holds the lock.
func (s *store) resolve(key types.ObjectKey) (*entry, types.Object) {
	if e := s.entries[key]; e != nil {
		return e, e.obj
	}
	if s.kind != jobKind {
		return nil, nil
	}
	for e := range s.indexes[byPart.id].sets[string(key)] {
		return e, e.obj
	}
	k, _ := job.ParseKey(key)
	id := recordOf(string(key))
	if shared := s.job(id); k.Form == job.Task && shared != nil && job.Tasks(shared.ArrayTaskString).Has(k.Index) {
		task := *shared
		task.ArrayTaskId = api.Uint32(k.Index)
		return s.entries[id], &task
	}
	return nil, nil
}

// putPart is put for the answer to a part's key.
func (s *store) putPart(began tick, key types.ObjectKey, obj types.Object) bool {
	if obj != nil {
		record := *obj.(*types.V0044Job)
		if record.ArrayTaskString != "" {
			record.ArrayTaskId = api.V0044Uint32NoValStruct{}
		}
		return s.put(began, record.GetKey(), &record)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	e, held := s.resolve(key)
	if held != nil {
		e.doubt = s.clock.now()
	}
	return held == nil
}
