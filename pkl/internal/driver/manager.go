package driver

import (
	"os/exec"
	"reflect"

	"github.com/apple/pkl-go/pkl"
)

// A manager is pkl-go's, with three things that it does not export. They could be had
// from a wrapper around pkl, but that would add the start of two processes to each run.
// Every test of the engine fails if a later pkl-go has renamed one.
type manager struct {
	pkl.EvaluatorManager
	impl reflect.Value
}

// newManager returns a manager that does not run "pkl --version", which costs a fifteenth of a
// cold run. Pkl-go would only learn whether it may offer external readers, which came with 0.27.
func newManager(command string) manager {
	m := pkl.NewEvaluatorManagerWithCommand([]string{command})
	impl := field(reflect.ValueOf(m), "impl").Elem()
	version := field(impl, "version")
	version.Set(reflect.New(version.Type().Elem()))
	field(version, "minor").SetInt(27)
	return manager{m, impl}
}

// command returns pkl's, once it has started, and a channel that is closed when it has ended.
func (m manager) command() (cmd *exec.Cmd, ended <-chan struct{}) {
	cmd, _ = reflect.TypeAssert[*exec.Cmd](field(m.impl, "cmd"))
	ended, _ = reflect.TypeAssert[chan struct{}](field(m.impl, "processDone"))
	return cmd, ended
}

// field returns a field, exported or not, of the struct at a pointer.
func field(pointer reflect.Value, name string) reflect.Value {
	f := pointer.Elem().FieldByName(name)
	return reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Elem()
}
