package v0044

import "strconv"

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Uint16 returns a 16-bit limit set to n.
func Uint16[N integer](n N) V0044Uint16NoValStruct {
	return V0044Uint16NoValStruct{Set: true, Number: int64(n)}
}

// Uint32 returns a 32-bit limit set to n. Most of Slurm's limits have this size.
func Uint32[N integer](n N) V0044Uint32NoValStruct {
	return V0044Uint32NoValStruct{Set: true, Number: int64(n)}
}

// Uint64 returns a 64-bit limit set to n.
func Uint64[N integer](n N) V0044Uint64NoValStruct {
	return V0044Uint64NoValStruct{Set: true, Number: int64(n)}
}

// Float64 returns a floating-point limit set to f.
func Float64(f float64) V0044Float64NoValStruct {
	return V0044Float64NoValStruct{Set: true, Number: f}
}

// Unlimited returns the 32-bit limit that means "no limit". In an update it removes the limit.
func Unlimited() V0044Uint32NoValStruct { return V0044Uint32NoValStruct{Infinite: true} }

// UnlimitedUint16 is [Unlimited] for a 16-bit limit.
func UnlimitedUint16() V0044Uint16NoValStruct { return V0044Uint16NoValStruct{Infinite: true} }

// UnlimitedUint64 is [Unlimited] for a 64-bit limit.
func UnlimitedUint64() V0044Uint64NoValStruct { return V0044Uint64NoValStruct{Infinite: true} }

// UnlimitedFloat64 is [Unlimited] for a floating-point limit.
func UnlimitedFloat64() V0044Float64NoValStruct { return V0044Float64NoValStruct{Infinite: true} }

// Value returns the number. ok is false if the limit is unset or unlimited.
func (l V0044Uint16NoValStruct) Value() (n int64, ok bool) { return value(l.Set, l.Infinite, l.Number) }

// Value returns the number. ok is false if the limit is unset or unlimited.
func (l V0044Uint32NoValStruct) Value() (n int64, ok bool) { return value(l.Set, l.Infinite, l.Number) }

// Value returns the number. ok is false if the limit is unset or unlimited.
func (l V0044Uint64NoValStruct) Value() (n int64, ok bool) { return value(l.Set, l.Infinite, l.Number) }

// Value returns the number. ok is false if the limit is unset or unlimited.
func (l V0044Float64NoValStruct) Value() (f float64, ok bool) {
	return value(l.Set, l.Infinite, l.Number)
}

// String returns the number, "unlimited" or "unset".
func (l V0044Uint16NoValStruct) String() string { return V0044Uint64NoValStruct(l).String() }

// String returns the number, "unlimited" or "unset".
func (l V0044Uint32NoValStruct) String() string { return V0044Uint64NoValStruct(l).String() }

// String returns the number, "unlimited" or "unset".
func (l V0044Uint64NoValStruct) String() string {
	return limitText(l.Set, l.Infinite, strconv.FormatInt(l.Number, 10))
}

// String returns the number, "unlimited" or "unset".
func (l V0044Float64NoValStruct) String() string {
	return limitText(l.Set, l.Infinite, strconv.FormatFloat(l.Number, 'f', -1, 64))
}

func value[N int64 | float64](set, infinite bool, n N) (N, bool) {
	if !set || infinite {
		return 0, false
	}
	return n, true
}

func limitText(set, infinite bool, number string) string {
	switch {
	case infinite:
		return "unlimited"
	case set:
		return number
	}
	return "unset"
}
