// Package driver is the worker's side of the Pkl engine: it drives one pkl through pkl-go.
// A binary that links it becomes a driver when it is started under [Name], and never reaches its main.
//
// Pkl-go gets a process of its own because it panics, on goroutines where nothing can
// recover, if pkl dies at the wrong moment. It also logs, gives pkl its own stderr, and cannot
// be closed once it hangs. So a driver mends nothing: at any fault it ends, and is replaced.
//
// It imports nothing of Weft's, so that Go initialises it ahead of the heavy packages of the binary.
package driver

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"sync"
	"sync/atomic"

	"github.com/apple/pkl-go/pkl"
)

// Name is a driver's argument zero. The next is the path of pkl.
const Name = "weft-pkl-worker"

// Env is added to a driver's environment, and is not passed on. A driver only passes messages, which is cheapest on
// one thread. Package startup leaves it alone if it has GOGC. With PKL_DEBUG, pkl-go would put secrets in a crash's report.
var Env = map[string]string{"GOMAXPROCS": "1", "GOGC": "400", "PKL_DEBUG": ""}

func init() {
	switch {
	case len(os.Args) == 2 && os.Args[0] == Name:
		// This goroutine is tied to its thread, which would make each message a switch of threads.
		go serve(os.Args[1])
		select {}
	case len(os.Args) >= 4 && os.Args[1] == readerFlag:
		os.Exit(runReader(os.Args[2], os.Args[3], os.Args[4:]))
	}
}

type driver struct {
	manager    manager
	evaluators map[int]pkl.Evaluator
	requests   chan Request
	events     *gob.Encoder
	// current is the evaluator that is in a call, or zero.
	current atomic.Int64
	process atomic.Pointer[os.Process]
	ending  sync.Mutex
	// left is the folder in which it began, if it has left that.
	left string
}

func serve(command string) {
	log.SetOutput(io.Discard)
	for name := range Env {
		_ = os.Unsetenv(name) // The name is valid.
	}
	in, out := pipes()
	d := &driver{manager: newManager(command), evaluators: map[int]pkl.Evaluator{}, requests: make(chan Request), events: gob.NewEncoder(out)}
	go d.listen(gob.NewDecoder(in))
	for call := range d.requests {
		text, err := d.evaluate(call)
		if failure, ok := errors.AsType[*pkl.EvalError](err); ok {
			d.send(Event{Kind: Failure, Text: failure.ErrorOutput})
		} else if err != nil {
			d.end(err)
		} else {
			d.send(Event{Kind: Result, Text: text})
		}
		// Pkl may repeat an evaluator's last answer, up to its answer to the next call.
		// Pkl-go stops listening if it has closed that evaluator, so these have waited until now.
		for _, id := range call.Retired {
			_ = d.evaluators[id].Close() // It has no error to return.
			delete(d.evaluators, id)
		}
	}
}

// listen ends the driver when its input closes, as it does if the host is done with it or dies.
func (d *driver) listen(in *gob.Decoder) {
	for {
		var request Request
		if in.Decode(&request) != nil {
			d.end(nil)
		}
		d.requests <- request
	}
}

func (d *driver) send(event Event) {
	if d.events.Encode(event) != nil {
		d.end(nil)
	}
}

// end kills pkl and exits, with a reason for the host's report if there is one.
func (d *driver) end(reason error) {
	d.ending.Lock()
	if reason != nil {
		fmt.Fprintln(os.Stderr, "pkl:", reason)
	}
	if process := d.process.Load(); process != nil {
		kill(process)
		_, _ = process.Wait() // Pkl-go may have reaped it first.
	}
	os.Exit(1)
}

func (d *driver) evaluate(call Request) (text string, err error) {
	d.current.Store(int64(call.Evaluator))
	defer d.current.Store(0)
	evaluator := d.evaluators[call.Evaluator]
	if evaluator == nil {
		if call.Options.Elsewhere && d.left == "" && d.process.Load() == nil {
			d.left, _ = os.Getwd() // Without either folder, pkl fails as it did before.
			_ = os.Chdir(string(os.PathSeparator))
		}
		// Pkl-go has started pkl by the time that it asks for the options.
		evaluator, err = d.manager.NewEvaluator(context.Background(), d.watch, host{d, call.Evaluator}.options(call.Options))
		if evaluator == nil {
			return "", cmp.Or(err, errors.New("it ended before it made an evaluator"))
		}
		d.evaluators[call.Evaluator] = evaluator
	}
	raw, err := evaluator.EvaluateExpressionRaw(context.Background(), pkl.UriSource(call.URI), call.Expr)
	switch cmd, _ := d.manager.command(); {
	// Pkl-go may tell of the pipe that it has closed, in place of how pkl ended.
	case errors.Is(err, &pkl.InternalError{}) && cmd.ProcessState != nil:
		return "", errors.New(cmd.ProcessState.String())
	case err != nil:
		return "", err
	// Pkl sends an empty error for an exception that has no message.
	case len(raw) == 0:
		return "", &pkl.EvalError{ErrorOutput: "pkl gave no result, and did not say why"}
	}
	err = pkl.Unmarshal(raw, &text)
	return text, err
}

// watch tells the host which process pkl is, and has the driver end with it.
func (d *driver) watch(*pkl.EvaluatorOptions) {
	cmd, ended := d.manager.command()
	if d.process.Swap(cmd.Process) != nil {
		return
	}
	d.send(Event{Kind: Started, PID: cmd.Process.Pid})
	go func() {
		<-ended
		d.end(errors.New(cmd.ProcessState.String()))
	}()
}
