package fake

import (
	"net/http"

	json "github.com/goccy/go-json"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

// payload holds the keys of a reply besides meta, errors and warnings.
type payload map[string]any

type response struct {
	status   int
	payload  payload
	errors   []api.V0044OpenapiError
	warnings []api.V0044OpenapiWarning
	// text is the body of a reply that is not JSON.
	text string
}

var notModified = response{status: http.StatusNotModified}

func ok(p payload) response { return response{status: http.StatusOK, payload: p} }

func plain(status int, text string) response { return response{status: status, text: text} }

// failure returns a reply with one error: its number, the number's text, and a description.
func failure(status int, number int64, text, description string) response {
	return response{status: status, errors: []api.V0044OpenapiError{{ErrorNumber: number, Error: text, Description: description}}}
}

// refusal is a failure with the status that Slurm gives to most.
func refusal(number int64, text, description string) response {
	return failure(http.StatusUnprocessableEntity, number, text, description)
}

func (r response) with(p payload) response {
	r.payload = p
	return r
}

func (r response) warn(description string) response {
	r.warnings = append(r.warnings, api.V0044OpenapiWarning{Description: description})
	return r
}

func (r response) encode() (contentType string, body []byte) {
	switch {
	case r.text != "":
		return "text/plain", []byte(r.text)
	case r.status == http.StatusNotModified, r.status == http.StatusNoContent:
		return "", nil
	}
	body = mustEncode(payload{"meta": &meta, "errors": orEmpty(r.errors), "warnings": orEmpty(r.warnings)})
	if len(r.payload) > 0 {
		// The payload comes first, as in Slurm, which lets the client decode a list while it arrives.
		first := mustEncode(r.payload)
		first[len(first)-1] = ','
		body = append(first, body[1:]...)
	}
	return "application/json", body
}

func mustEncode(p payload) []byte {
	body, err := json.Marshal(p)
	if err != nil {
		panic("fake: encoding a reply: " + err.Error())
	}
	return body
}

var meta = api.V0044OpenapiMeta{
	Plugin: api.V0044OpenapiMeta_Plugin{DataParser: "data_parser/v0.0.44"},
	Slurm: api.V0044OpenapiMeta_Slurm{
		Cluster: clusterName, Release: "26.05.5",
		Version: api.V0044OpenapiMeta_Slurm_Version{Major: "26", Minor: "05", Micro: "5"},
	},
}

// orEmpty keeps a nil list from being sent as null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// found returns a /slurmdb list, with the warning that comes with an empty one.
func found[T any](key string, items []T) response {
	r := ok(payload{key: orEmpty(items)})
	if len(items) == 0 {
		return r.warn("query for " + key + " found nothing")
	}
	return r
}
