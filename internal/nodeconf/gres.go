package nodeconf

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	gresDetail = regexp.MustCompile(`\([^)]*\)`)
	gresCount  = regexp.MustCompile(`(?i):([0-9]+)([KMGTP]?)$`)
)

// Gres reads a string such as "gpu:h100:4(S:0-1),nic" into the count of each
// name or name:type. It leaves out those of which there are none.
func Gres(s string) map[string]int64 {
	counts := map[string]int64{}
	for key := range strings.SplitSeq(gresDetail.ReplaceAllString(s, ""), ",") {
		n := int64(1)
		if m := gresCount.FindStringSubmatch(key); m != nil {
			key = strings.TrimSuffix(key, m[0])
			n, _ = strconv.ParseInt(m[1], 10, 64)
			if m[2] != "" {
				n <<= 10 * (1 + strings.Index("KMGTP", strings.ToUpper(m[2])))
			}
		}
		if key != "" && n > 0 {
			counts[key] += n
		}
	}
	return counts
}
