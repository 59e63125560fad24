package kcl

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/proto"
	"kcl-lang.io/lib/go/install"

	"github.com/weft/weft/internal/worker"
	"github.com/weft/weft/kcl/internal/child"
)

// Version is the version of the KCL runtime.
const Version = install.KCL_VERSION

const runtimeAdvice = "It needs glibc on Linux, and a folder that allows writing and running files: KCL_LIB_HOME names one"

// The runtime leaks on every call, so a worker is replaced once it has grown.
const (
	// settleCalls is how many calls a worker takes to reach its working size.
	settleCalls = 4
	// smallGrowth is allowed after minCalls, which pay for the next start, and largeGrowth before.
	smallGrowth, largeGrowth = 2 << 20, 32 << 20
	minCalls                 = 32
	// maxCalls stands in for those where memory cannot be read.
	maxCalls = 2000
	// largeWorker is the size above which a worker is not left idle.
	largeWorker = 512 << 20
)

// A runtime is the host's end of a worker.
type runtime struct {
	process *worker.Process
	out     *bufio.Reader

	calls   int
	settled int64
}

func (rt *runtime) Process() *worker.Process { return rt.process }

func (rt *runtime) Spent() bool {
	memory := rt.process.Memory()
	if rt.calls++; rt.calls <= settleCalls {
		rt.settled = memory
	}
	growth := memory - rt.settled
	return rt.calls >= maxCalls || memory > largeWorker || growth > largeGrowth || growth > smallGrowth && rt.calls >= minCalls
}

func (e *Engine) starter(scratch string) func() (*runtime, error) {
	return func() (*runtime, error) { return e.start(scratch) }
}

// start starts a worker. A confined one can read only scratch, which is therefore its key in the pool.
func (e *Engine) start(scratch string) (*runtime, error) {
	home, err := libraryHome()
	if err != nil {
		return nil, fmt.Errorf("cannot load the KCL runtime: %w\n%s", err, runtimeAdvice)
	}
	cmd := worker.Self(child.Name, home)
	if e.config.Sandbox != nil {
		cmd.Args, cmd.Dir = append(cmd.Args, scratch), scratch
		if filepath.Base(scratch) == testsDir {
			cmd.Args = append(cmd.Args, child.Writable)
		}
		// Left unset, this is a folder in the user's home where the runtime looks for imports.
		cmd.Env = []string{"KCL_PKG_PATH=" + filepath.Join(scratch, "none")}
	}
	process, err := worker.Start(cmd)
	if err != nil {
		return nil, err
	}
	process.Explain = explain
	return &runtime{process: process, out: bufio.NewReaderSize(process.Out, 64<<10)}, nil
}

func explain(status *os.ProcessState, stderr string) string {
	switch how := status.String(); {
	case status.ExitCode() == child.LoadFailed:
		return "cannot load the KCL runtime: " + stderr + "\n" + runtimeAdvice
	case strings.Contains(how, "segmentation"), strings.Contains(how, "bus error"), strings.Contains(stderr, "SIGSEGV"), strings.Contains(stderr, "overflow"):
		return "the KCL runtime crashed, most likely from a stack overflow; look for recursion that does not end"
	case strings.Contains(stderr, "memory allocation of"):
		return "the program asked for more memory than there is"
	case strings.Contains(how, "killed"):
		return "it was killed from outside, perhaps by the system for lack of memory"
	default:
		return ""
	}
}

// call runs a method in dir, if that is not empty. plugin answers for the host's functions.
// The error for a program that does not compile is a [fault].
func (rt *runtime) call(method string, args, result proto.Message, dir string, plugin func(child.Frame) []byte) error {
	message, err := proto.Marshal(args)
	if err != nil {
		return fmt.Errorf("cannot pass the program to the KCL runtime: %w", err)
	}
	err = child.Write(rt.process.In, child.Call, []byte(method), message, []byte(dir))
	for err == nil {
		var frame child.Frame
		if frame, err = child.Read(rt.out); err != nil {
			break
		}
		switch frame.Kind {
		case child.Plugin:
			err = child.Write(rt.process.In, child.Result, plugin(frame), nil, nil)
		case child.Refusal:
			return &fault{report: string(frame.Parts[0])}
		default:
			return proto.Unmarshal(frame.Parts[0], result)
		}
	}
	return fmt.Errorf("%w: %w", worker.ErrBroken, err)
}
