package reply

import (
	"fmt"
	"net/http"
	"strings"

	json "github.com/goccy/go-json"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// verdict is what a failed reply says about its request.
type verdict struct {
	reason error
	note   string
	// transient means that the same request may work in a moment.
	transient bool
	// mayHaveRun means that the reply does not tell whether the request took effect.
	mayHaveRun bool
}

// Judge returns the error that a failed reply stands for, and whether it is
// both useful and safe to send the request again.
func Judge(resp *http.Response, body *Body) (failure *slurmerr.Error, retry bool) {
	var env Envelope
	if json.Unmarshal(body.data, &env) != nil {
		env = Envelope{}
	}
	failure = &slurmerr.Error{StatusCode: resp.StatusCode}
	var number int64
	for _, e := range env.Errors {
		e.Description, e.Error, e.Source = Redact(e.Description, body.token), Redact(e.Error, body.token), Redact(e.Source, body.token)
		failure.Errors = append(failure.Errors, e)
		if number == 0 {
			number = e.ErrorNumber
		}
	}
	var text string
	if len(env.Errors) == 0 && strings.HasPrefix(resp.Header.Get("Content-Type"), "text/plain") {
		text = Redact(string(body.data[:min(len(body.data), 1<<16)]), body.token)
		text = fmt.Sprintf("%.300s", strings.Join(strings.Fields(text), " "))
	}

	v := judge(resp.StatusCode, number, text)
	failure.Reason, failure.Message = v.reason, strings.Trim(v.note+": "+text, ": ")
	if body.write && v.mayHaveRun {
		failure.Reason = slurmerr.ErrOutcomeUnknown
		return failure, false
	}
	return failure, v.transient
}

// judge goes by error number before status: 25.11 sends as 500 what 26.05 sends as 422.
func judge(status int, number int64, text string) verdict {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusNetworkAuthenticationRequired,
		// 25.11 sends this as a 500.
		strings.HasPrefix(text, "Authentication does not apply"):
		return verdict{reason: slurmerr.ErrUnauthorized, note: "the token is missing, wrong or expired"}
	case status == http.StatusForbidden && number == 1, number == 1000:
		// A cancel and a job update report a dead controller in these two ways.
		return verdict{reason: slurmerr.ErrUnavailable, note: "slurmctld did not answer"}
	case number == 1800:
		return verdict{reason: slurmerr.ErrUnavailable, transient: true}
	case number == 7000:
		return outage("slurmdbd is down or the token was refused; Slurm reports both alike")
	case number == -1, number == 104, number == 111:
		// Slurm's "unspecified error", ECONNRESET and ECONNREFUSED.
		return outage("")
	case status == http.StatusBadGateway, status == http.StatusServiceUnavailable, status == http.StatusGatewayTimeout:
		return outage("")
	}
	if reason := ReasonOf(number); reason != nil {
		return verdict{reason: reason}
	}
	return judgeStatus(status, text)
}

func judgeStatus(status int, text string) verdict {
	switch status {
	case http.StatusNotModified:
		return verdict{reason: slurmerr.ErrNotModified}
	case http.StatusNoContent:
		return verdict{reason: slurmerr.ErrConflict, note: "slurmrestd did nothing, as it does while no QoS exists; add one with sacctmgr"}
	case http.StatusForbidden:
		return verdict{reason: slurmerr.ErrForbidden}
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		// A missing object comes with an error number, or as a 200.
		return verdict{reason: slurmerr.ErrUnsupported, note: "the server has no such endpoint"}
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return verdict{reason: slurmerr.ErrUnavailable, transient: true}
	}
	switch {
	case status == http.StatusOK, status/100 == 4:
		return verdict{reason: slurmerr.ErrInvalid}
	case status/100 == 3:
		return verdict{
			reason:     slurmerr.ErrUnsupported,
			note:       "redirects are not followed, because the token would go along; set Server to the final address",
			mayHaveRun: status == http.StatusFound || status == http.StatusSeeOther,
		}
	case status/100 == 5 && text == "":
		// Also /slurm/partitions, whose failures have no errors entry.
		return outage("")
	}
	return verdict{mayHaveRun: true}
}

func outage(note string) verdict {
	return verdict{reason: slurmerr.ErrUnavailable, note: note, transient: true, mayHaveRun: true}
}

// ReasonOf returns the sentinel for one of Slurm's error numbers, or nil if
// the number alone does not tell.
func ReasonOf(number int64) error {
	switch number {
	case 1007: // authentication error
		return slurmerr.ErrUnauthorized
	case 2002, 2010, 6010: // access denied, invalid user id, the token's user is unknown
		return slurmerr.ErrForbidden
	case 2017: // invalid job id
		return slurmerr.ErrNotFound
	case 2011, 2168: // duplicate job id, duplicate node
		return slurmerr.ErrAlreadyExists
	case 2036: // not supported
		return slurmerr.ErrUnsupported
	case 2020, 2021, 2073, 2084, 2085: // the job is pending, done, not pending, finished, not running
		return slurmerr.ErrConflict
	case 2055, 2058, 2104: // the reservation is in use, overlaps another, has started
		return slurmerr.ErrConflict
	case 7001, 7009: // jobs run under it; it is a user's default
		return slurmerr.ErrConflict
	}
	// The controller's, accounting's and the parser's refusals.
	if group := number / 1000; group == 2 || group == 7 || group == 9 {
		return slurmerr.ErrInvalid
	}
	return nil
}
