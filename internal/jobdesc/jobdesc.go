// Package jobdesc reads what a job description asks for, in the several
// notations that Slurm has for it.
package jobdesc

import (
	"cmp"
	"math"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// MaxComponents is Slurm's limit for a heterogeneous job.
const MaxComponents = 128

// Components returns the descriptions in req: one, or each of a heterogeneous job.
func Components(req *api.V0044JobSubmitReq) []*api.V0044JobDescMsg {
	if len(req.Jobs) == 0 {
		return []*api.V0044JobDescMsg{&req.Job}
	}
	list := make([]*api.V0044JobDescMsg, len(req.Jobs))
	for i := range req.Jobs {
		list[i] = &req.Jobs[i]
	}
	return list
}

// Script returns the script that Slurm would run.
func Script(req *api.V0044JobSubmitReq) string {
	return cmp.Or(Value(req.Script), Value(Components(req)[0].Script))
}

// Value returns *p, or the zero value for nil.
func Value[T any](p *T) (v T) {
	if p != nil {
		v = *p
	}
	return v
}

// AddVariables appends the variables whose names env lacks.
func AddVariables(env, more []string) []string {
	have := make(map[string]bool, len(env))
	own := len(env)
	for i, v := range slices.Concat(env, more) {
		name, _, _ := strings.Cut(v, "=")
		if i >= own && !have[name] {
			env = append(env, v)
		}
		have[name] = true
	}
	return env
}

// Mul multiplies counts, and stops at the largest int64.
func Mul(a, b int64) int64 {
	if a > 0 && b > math.MaxInt64/a {
		return math.MaxInt64
	}
	return a * b
}

// Add adds counts, and stops at the largest int64.
func Add(a, b int64) int64 {
	if a > 0 && b > math.MaxInt64-a {
		return math.MaxInt64
	}
	return a + b
}

// DivUp divides a count by a positive b, rounding up.
func DivUp(a, b int64) int64 { return a/b + min(a%b, 1) }
