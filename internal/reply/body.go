package reply

import (
	"bytes"
	"errors"
	"io"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// Body is a reply body that the transport has read.
type Body struct {
	bytes.Reader
	// Failure is the transport's verdict on a status other than 200.
	Failure *slurmerr.Error

	data  []byte
	write bool
	token string
	limit int64
}

// NewBody wraps the reply to a request that was sent with token. write says
// whether the request changes anything, and limit is the Source's.
func NewBody(data []byte, write bool, token string, limit int64) *Body {
	b := &Body{data: data, write: write, token: token, limit: limit}
	b.Reset(data)
	return b
}

// Close does nothing.
func (*Body) Close() error { return nil }

// ErrTooLarge means that a reply, or the objects in it, would pass the size limit.
var ErrTooLarge = errors.New("the reply is larger than Config.MaxReplyBytes")

// Source is a reply body as it arrives.
type Source struct {
	Body io.Reader
	// Size is the Content-Length, or not positive if that is unknown.
	Size int64
	// Limit is the most bytes to accept.
	Limit int64
	// Count is the bytes read so far.
	Count int64
}

// fill reads until buf has no capacity left, or until the end of the body.
func (s *Source) fill(buf []byte) (filled []byte, end bool, err error) {
	for len(buf) < cap(buf) && err == nil && max(s.Size, s.Count) <= s.Limit {
		var n int
		n, err = s.Body.Read(buf[len(buf):cap(buf)])
		buf, s.Count = buf[:len(buf)+n], s.Count+int64(n)
	}
	switch {
	case max(s.Size, s.Count) > s.Limit:
		return nil, false, ErrTooLarge
	case !errors.Is(err, io.EOF):
		return buf, false, err
	case s.Count < s.Size:
		return nil, false, io.ErrUnexpectedEOF
	}
	return buf, true, nil
}

// ReadAll returns parts, then the rest of the body. Unlike io.ReadAll it never
// holds more than the limit for a body that has no end.
func (s *Source) ReadAll(parts ...[]byte) ([]byte, error) {
	for size := int64(4 << 10); ; size = min(size*2, 4<<20) {
		if s.Size > 0 && s.Count <= s.Size {
			size = min(s.Size-s.Count+1, 4<<20) // one more, to see the end
		}
		part, end, err := s.fill(make([]byte, 0, size))
		switch parts = append(parts, part); {
		case err != nil:
			return nil, err
		case end && len(parts) == 1:
			return part, nil
		case end:
			return bytes.Join(parts, nil), nil
		}
	}
}
