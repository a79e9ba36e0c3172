package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"syscall"
	"time"
)

// clock reads what a row compares.
type clock func() time.Duration

var began = time.Now()

func wall() time.Duration { return time.Since(began) }

// cpu counts all of this process's threads, the collector's included. Servers run in other processes.
func cpu() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

type table struct{ only *regexp.Regexp }

// row times both sides in turns, after a first call of each, and prints their medians. baseline may be nil.
func (t *table) row(name string, now clock, baseline, ours func()) {
	if !t.only.MatchString(name) {
		return
	}
	var theirs, mine samples
	for round, start := 0, wall(); round <= 4 || round <= 8 && wall()-start < 20*time.Second; round++ {
		// Each side goes first in every other round, since a server's state drifts.
		if round%2 == 1 {
			mine.take(now, ours)
		}
		if baseline != nil {
			theirs.take(now, baseline)
		}
		if round%2 == 0 {
			mine.take(now, ours)
		}
	}
	if baseline == nil {
		fmt.Printf("| %s | | %s | | | %s |\n", name, duration(median(mine.times)), size(median(mine.bytes)))
	} else {
		a, b := median(theirs.times), median(mine.times)
		fmt.Printf("| %s | %s | %s | %.3g | %s | %s |\n", name, duration(a), duration(b), a/b, size(median(theirs.bytes)), size(median(mine.bytes)))
	}
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
		defer func() { check(pprof.Lookup("allocs").WriteTo(must(os.Create(*profile+".allocs")), 0)) }()
		for start := wall(); wall()-start < 5*time.Second; {
			ours()
		}
	}
}

// samples holds, for each round, the nanoseconds and the allocated bytes of one call.
type samples struct{ times, bytes []float64 }

func (s *samples) take(now clock, call func()) {
	runtime.GC()
	calls, bytes, start := 0, memory().TotalAlloc, now()
	for until := wall() + 150*time.Millisecond; wall() < until; {
		for range calls/8 + 1 {
			call()
			calls++
		}
	}
	s.times = append(s.times, float64(now()-start)/float64(calls))
	s.bytes = append(s.bytes, float64(memory().TotalAlloc-bytes)/float64(calls))
}

func memory() (stats runtime.MemStats) {
	runtime.ReadMemStats(&stats)
	return stats
}

// median leaves out the first round, which warms up.
func median(rounds []float64) float64 {
	sorted := slices.Sorted(slices.Values(rounds[1:]))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func duration(ns float64) string { return scaled(ns, "ns", "µs", "ms", "s") }

func size(bytes float64) string { return scaled(bytes, "B", "KB", "MB", "GB") }

func scaled(v float64, units ...string) string {
	for ; v >= 999.5 && len(units) > 1; units = units[1:] {
		v /= 1000
	}
	return fmt.Sprintf("%.3g %s", v, units[0])
}
