package child

import (
	"errors"
	"io"
)

// A Kind says what the parts of a frame are.
type Kind byte

// The host sends Call, and the worker answers with Result or Refusal. In between,
// it may send Plugin any number of times, which the host answers with Result.
const (
	// Call has a method, its message, and the folder to work in, if any.
	Call Kind = iota + 1
	// Plugin has a function's name, and its arguments and keywords as JSON.
	Plugin
	// Refusal has the error of a method.
	Refusal
	// Result has one part.
	Result
)

// A Frame is sent as its kind, the size of each part in four bytes, and the parts.
type Frame struct {
	Kind  Kind
	Parts [3][]byte
}

const (
	headerSize = 13
	maxPart    = 1 << 30
)

var (
	errTooLarge  = errors.New("a message is larger than 1 GiB")
	errMalformed = errors.New("a message is malformed")
)

// Write sends a frame in one write.
func Write(w io.Writer, kind Kind, a, b, c []byte) error {
	buf := append(make([]byte, 0, headerSize+len(a)+len(b)+len(c)), byte(kind))
	for _, n := range [...]int{len(a), len(b), len(c)} {
		if n > maxPart {
			return errTooLarge
		}
		buf = append(buf, byte(n), byte(n>>8), byte(n>>16), byte(n>>24))
	}
	_, err := w.Write(append(append(append(buf, a...), b...), c...))
	return err
}

// Read receives a frame. Each part has room for one more byte, to end a C string.
func Read(r io.Reader) (Frame, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return Frame{}, err
	}
	frame := Frame{Kind: Kind(header[0])}
	for i := range frame.Parts {
		h := header[1+4*i:]
		n := uint32(h[0]) | uint32(h[1])<<8 | uint32(h[2])<<16 | uint32(h[3])<<24
		if n > maxPart || frame.Kind < Call || frame.Kind > Result {
			return Frame{}, errMalformed
		}
		frame.Parts[i] = make([]byte, n, n+1)
		if _, err := io.ReadFull(r, frame.Parts[i]); err != nil {
			return Frame{}, err
		}
	}
	return frame, nil
}
