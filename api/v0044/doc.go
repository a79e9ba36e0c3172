// Package v0044 holds the generated bindings for Slurm's REST API v0.0.44, and
// helpers for limits, times and TRES lists.
//
// The types follow three rules:
//
//   - A type that only appears in replies has plain fields.
//   - A type that can be sent has a pointer for each scalar, because false, 0
//     and "" are values. Nil means unset.
//   - Nested structs, limits and slices are held by value, and left out when
//     zero. A nil slice is unset; an empty one clears the stored list.
//
// A limit is Slurm's {set, infinite, number} object. Make one with [Uint32],
// [Minutes], [Unlimited] and the like, and read it with its Value method.
//
// The generated [Client] does nothing about slurmrestd's traps. Programs should
// use package client, whose API method reaches these bindings.
//
// +k8s:deepcopy-gen=package
package v0044
