// Package stock is the baseline: the same spec through oapi-codegen's defaults
// and encoding/json. "make bench" generates it.
package stock
