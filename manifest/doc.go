// Package manifest reads and writes Slurm's objects as files to keep in git.
//
//	apiVersion: slurm/v0044
//	kind: Qos
//	name: gpu
//	priority: 100
//	limits:
//	  max:
//	    tres:
//	      per:
//	        user: cpu=64,mem=512G,gres/gpu=4
//
// A manifest is multi-document YAML or JSON. A document is an object of any
// kind in package types, or a list of them, with the fields of Slurm's JSON. A
// limit may be a bare number or "unlimited", and a TRES list may be a string.
//
// A value is read by the type of its field, not by its looks, so the name 007
// stays "007" and the description no stays "no". Nothing is dropped or guessed:
// an unknown field or a bad value is an [Error], and all are reported at once.
//
// A file may hold 64 MiB and nest 32 levels deep. Aliases may add 50 times its
// size plus 1 MiB, and at most 64 MiB. Mistakes past the 10,000th are only counted.
package manifest
