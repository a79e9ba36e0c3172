package accounting

import (
	"math"
	"strconv"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// maxLimit is the most that the database's signed columns hold. Slurm ignores more, with a 200.
const maxLimit = math.MaxInt32

// maxFloat keeps clear of 2^63. JSON writes such a float as an integer, which would not fit slurmrestd's.
const maxFloat = 1e18

// maxTextBytes is the size of the database's text columns.
const maxTextBytes = 65535

// ClearLimits makes every limit of v unlimited and every TRES list empty.
func ClearLimits[R any](v *R) {
	for _, limit := range field.All[api.V0044Uint32NoValStruct](v) {
		*limit.Value = api.Unlimited()
	}
	for _, limit := range field.All[api.V0044Float64NoValStruct](v) {
		*limit.Value = api.UnlimitedFloat64()
	}
	for _, list := range field.All[api.V0044TresList](v) {
		*list.Value = api.V0044TresList{}
	}
}

// roundFloats rounds to the six decimals that Slurm stores.
func roundFloats[R any](v *R) {
	for _, limit := range field.All[api.V0044Float64NoValStruct](v) {
		limit.Value.Number, _ = strconv.ParseFloat(strconv.FormatFloat(math.Abs(limit.Value.Number), 'f', 6, 64), 64)
	}
}

// CheckRanges returns the numbers and texts of patch that the database cannot hold.
func CheckRanges[R any](patch *R) (problems []error) {
	outside := func(path string, n int64) {
		problems = append(problems, slurmerr.Invalid(path, "%d is outside 0 to %d", n, maxLimit))
	}
	for _, limit := range field.All[api.V0044Uint32NoValStruct](patch) {
		if limit.Value.Number > maxLimit {
			outside(limit.Path, limit.Value.Number)
		}
	}
	for _, limit := range field.All[api.V0044Float64NoValStruct](patch) {
		if limit.Value.Number > maxFloat {
			problems = append(problems, slurmerr.Invalid(limit.Path, "%v is outside 0 to %v", limit.Value.Number, maxFloat))
		}
	}
	for _, n := range field.All[*int64](patch) {
		if p := *n.Value; p != nil && (*p < 0 || *p > maxLimit) {
			outside(n.Path, *p)
		}
	}
	for _, text := range field.All[*string](patch) {
		if p := *text.Value; p != nil && len(*p) > maxTextBytes {
			problems = append(problems, slurmerr.Invalid(text.Path, "is longer than %d bytes, where Slurm would cut it", maxTextBytes))
		}
	}
	return problems
}
