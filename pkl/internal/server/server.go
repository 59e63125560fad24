// Package server is the host's side of a Pkl worker, which is a driver (internal/driver) and the
// pkl that it runs. It decides which evaluators are kept, and answers what pkl asks during a call.
package server

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/worker"
	"github.com/weft/weft/pkl/internal/driver"
)

// An evaluator keeps every module and resource that it has seen, about 130 KiB a
// call. Once it is closed they lie in the old generation, which a native pkl is slow
// to collect. So evaluators are replaced as they age, and processes as they grow.
// To replace them sooner costs CPU: a sixth more with 60 calls each than with 250.
const (
	maxEvaluators  = 16
	evaluatorCalls = 128
	evaluatorBytes = 16 << 20
	// settledBytes is a little more than a process holds once its young generation is full.
	// It applies after settleCalls for each evaluator, which pay for loading its modules again.
	settledBytes, settleCalls = 160 << 20, 256
	// processBytes applies at any age.
	processBytes = 384 << 20
	// processCalls stands in for those where memory cannot be read.
	processCalls = 2000
)

// startTimeout is far longer than it takes to make an evaluator and ask for the first module.
var startTimeout = 20 * time.Second

// ErrNotStarted marks the loss of a process before the program began, so that
// another process may be tried.
var ErrNotStarted = errors.New("pkl did not begin the program")

// A Server is one pkl process. It serves one call at a time.
type Server struct {
	process    *worker.Process
	requests   *gob.Encoder
	events     *gob.Decoder
	evaluators []*evaluator // The most recently used is last.
	// retired is sent with the next call.
	retired []int
	calls   int
	memory  int64
	spent   bool
}

type evaluator struct {
	key              string
	id, calls, bytes int
}

// Start starts the pkl at command. A native pkl takes no heap options, so its heap
// is bounded from outside: it is spent once it holds half of memory bytes.
func Start(command string, memory int64) (*Server, error) {
	cmd := worker.Self(driver.Name, command)
	cmd.Env = os.Environ()
	for name, value := range driver.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	process, err := worker.StartParent(cmd)
	if err != nil {
		return nil, err
	}
	// The driver's own status says nothing once it has given its reason, and nor do the stacks of pkl-go.
	process.Explain = func(_ *os.ProcessState, stderr string) string {
		words, _, _ := strings.Cut(stderr, "\n\ngoroutine ")
		return words
	}
	return &Server{process: process, requests: gob.NewEncoder(process.In), events: gob.NewDecoder(process.Out), memory: memory}, nil
}

// Process implements [worker.Worker].
func (s *Server) Process() *worker.Process { return s.process }

// Spent implements [worker.Worker].
func (s *Server) Spent() bool {
	held, limit := s.process.Memory(), int64(processBytes)
	if s.calls >= settleCalls*max(1, len(s.evaluators)) {
		limit = settledBytes
	}
	return s.spent || held > min(limit, s.memory/2) || held == 0 && s.calls >= processCalls
}

// A Failure is pkl's own report of an error.
type Failure string

func (f Failure) Error() string { return string(f) }

// A Call asks for the value of an expression, which must be a string.
type Call struct {
	// Key names the evaluator, which is made from Options if there is none. With
	// an empty key the evaluator serves this call alone.
	Key     string
	Options driver.Options
	// Expr is evaluated in the module at URI.
	URI, Expr string

	Module   func(uri string) (string, error)
	Resource func(uri string) []byte
	Log      func(warning bool, message, uri string)
}

// Evaluate runs a call. A fault of the program is a [Failure], or the [*engine.ProgramError] with which Module has refused one.
func (s *Server) Evaluate(call Call) (string, error) {
	s.calls++
	e, request := &evaluator{key: call.Key, id: s.calls}, driver.Request{Options: &call.Options, URI: call.URI, Expr: call.Expr, Retired: s.retired}
	if i := slices.IndexFunc(s.evaluators, func(e *evaluator) bool { return e.key == call.Key }); i >= 0 {
		e, request.Options = s.evaluators[i], nil
		s.evaluators = slices.Delete(s.evaluators, i, i+1)
	}
	request.Evaluator, s.retired = e.id, nil
	text, err := s.evaluate(e, request, call)
	// An evaluator remembers failures too, and may have stopped halfway through a module.
	if e.calls++; err == nil && e.key != "" && e.calls < evaluatorCalls && e.bytes < evaluatorBytes {
		if s.evaluators = append(s.evaluators, e); len(s.evaluators) <= maxEvaluators {
			return text, nil
		}
		e, s.evaluators = s.evaluators[0], s.evaluators[1:]
	}
	s.retired = []int{e.id}
	return text, err
}

func (s *Server) evaluate(e *evaluator, request driver.Request, call Call) (_ string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.spent, err = true, fmt.Errorf("a read of the program's has panicked: %v", cause)
		}
	}()
	// Pkl answers a call and makes the next evaluator on two threads, which write to one buffer without
	// a lock. As a rule that repeats a message, but it can lose one, and pkl-go would wait for good.
	hung := time.AfterFunc(startTimeout, s.process.Kill)
	defer hung.Stop()
	notStarted := ErrNotStarted
	var refused error
	for err = s.requests.Encode(request); err == nil; {
		var event driver.Event
		if err = s.events.Decode(&event); err != nil {
			break
		}
		if event.Kind == driver.Started {
			s.process.Adopt(event.PID)
			continue
		}
		hung.Stop()
		notStarted = nil
		switch event.Kind {
		case driver.Result:
			return event.Text, nil
		case driver.Failure:
			return "", cmp.Or[error](refused, Failure(event.Text))
		case driver.Resource:
			data := call.Resource(event.URI)
			e.bytes += len(data)
			err = s.requests.Encode(driver.Request{Content: data})
		case driver.Module:
			if text, refusal := call.Module(event.URI); refusal != nil {
				if fault, ok := errors.AsType[*engine.ProgramError](refusal); ok {
					refused = fault
				}
				err = s.requests.Encode(driver.Request{Refusal: refusal.Error()})
			} else {
				e.bytes += min(e.calls, 1) * len(text) // The first call loads the modules that stay.
				err = s.requests.Encode(driver.Request{Content: []byte(text)})
			}
		default:
			call.Log(event.Kind == driver.Warning, event.Text, event.URI)
		}
	}
	return "", errors.Join(notStarted, worker.ErrBroken, err)
}
