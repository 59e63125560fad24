// Package child is the worker's side of the KCL engine. A binary that links it
// becomes a worker when it is started under [Name], and never reaches its main.
//
// A worker serves kcl-go's client over its pipes. Go initialises a package only after
// its imports, so the less this one imports, the less of the binary a worker pays for.
// That is why the client comes from kcl-go's package native: its package kcl, and the
// tools on top of that, make the same calls but import gRPC.
package child

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"
	"google.golang.org/protobuf/proto"
	"kcl-lang.io/kcl-go/pkg/native"
	"kcl-lang.io/lib/go/api"
	loader "kcl-lang.io/lib/go/native"
)

// Name is a worker's argument zero. The next is the folder for the native library. A
// third, if any, is the only folder that the worker should be able to read.
const Name = "weft-kcl-worker"

// Writable is a fourth argument, which lets the worker write files in that folder.
const Writable = "writable"

// LoadFailed is the exit status of a worker that cannot load the library.
const LoadFailed = 3

func init() {
	if len(os.Args) >= 2 && os.Args[0] == Name {
		// During initialisation this is the main thread, which has the largest stack.
		serve(os.Args[1], os.Args[2:])
	}
}

func serve(home string, confined []string) {
	in, out := bufio.NewReader(os.Stdin), takeStdout()
	client := load(home, in, out)
	methods := map[string]method{
		"ExecProgram": methodOf(client.ExecProgram), "ParseFile": methodOf(client.ParseFile),
		"FormatCode": methodOf(client.FormatCode), "Test": methodOf(client.Test),
	}
	if len(confined) > 0 {
		confine(confined[0], slices.Contains(confined[1:], Writable))
	}
	for {
		frame, err := Read(in)
		check(err)
		if dir := frame.Parts[2]; len(dir) > 0 {
			check(os.Chdir(string(dir)))
		}
		if result, err := methods[string(frame.Parts[0])](frame.Parts[1]); err != nil {
			check(Write(out, Refusal, []byte(err.Error()), nil, nil))
		} else {
			check(Write(out, Result, result, nil, nil))
		}
	}
}

// check ends a worker that has lost its host or its folder.
func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// answer is the host's last. The library reads it after the callback has returned.
var answer []byte

// load has kcl-go unpack and load the library, with the host for its plugins.
func load(home string, in io.Reader, out io.Writer) api.ServiceClient {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintln(os.Stderr, cause)
			os.Exit(LoadFailed)
		}
	}()
	// The loader wants a HOME that it does not use, and adds to PATH. A program is to see none of that.
	for _, name := range []string{"KCL_LIB_HOME", "HOME", "PATH"} {
		if old, ok := os.LookupEnv(name); ok {
			defer func() { check(os.Setenv(name, old)) }()
		} else {
			defer func() { check(os.Unsetenv(name)) }()
		}
		check(os.Setenv(name, home))
	}
	// kcl-go's own agent for plugins needs cgo. The first client of a process fixes the agent for all.
	loader.NewNativeServiceClientWithPluginAgent(uint64(purego.NewCallback(func(name, args, keywords *byte) uintptr {
		check(Write(out, Plugin, cString(name), cString(args), cString(keywords)))
		frame, err := Read(in)
		check(err)
		answer = append(frame.Parts[0], 0) //nolint:gocritic // The frame is not used again.
		return uintptr(unsafe.Pointer(&answer[0]))
	})))
	return native.NewNativeServiceClient()
}

// A method takes and returns protobuf messages.
type method func([]byte) ([]byte, error)

func methodOf[T any, Args interface {
	*T
	proto.Message
}, Result proto.Message](call func(Args) (Result, error)) method {
	return func(message []byte) ([]byte, error) {
		args := Args(new(T))
		check(proto.Unmarshal(message, args))
		result, err := call(args)
		if err != nil {
			return nil, err
		}
		return proto.Marshal(result)
	}
}

func cString(p *byte) []byte {
	if p == nil {
		return nil
	}
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return unsafe.Slice(p, n)
}
