package transport

import (
	"fmt"
	"io"
	"net/http"
)

type tooLargeError struct{ limit int64 }

func (e tooLargeError) Error() string {
	return fmt.Sprintf("the reply is larger than Config.MaxReplyBytes, %d bytes", e.limit)
}

// readBody reads and closes the body of resp.
func readBody(resp *http.Response, limit int64) ([]byte, error) {
	if resp.Body == nil {
		return nil, nil
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.ContentLength > limit {
		return nil, tooLargeError{limit}
	}
	if resp.ContentLength > 0 {
		data := make([]byte, resp.ContentLength)
		_, err := io.ReadFull(resp.Body, data)
		return data, err
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, limit))
	if err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(resp.Body, make([]byte, 1)); err == nil {
		return nil, tooLargeError{limit}
	}
	return data, nil
}
