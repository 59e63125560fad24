//go:build unix

package server

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/apple/pkl-go/pkl"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/internal/worker"
	"github.com/weft/weft/pkl/internal/driver"
)

// roleVar has the test's binary play another program.
const roleVar = "WEFT_TEST_ROLE"

func TestMain(m *testing.M) {
	switch role := os.Getenv(roleVar); role {
	case "":
		m.Run()
	case "reader":
		client, _ := pkl.NewExternalReaderClient(pkl.WithExternalClientResourceReader(whereabouts{}))
		_ = client.Run()
	case "host":
		host(os.Args[1])
	default:
		fakePkl(role)
	}
}

type body = map[string]any

// fakePkl has faults that the real one shows only now and then, or not yet.
func fakePkl(fault string) {
	in := msgpack.NewDecoder(os.Stdin)
	send := func(code int, b body) { _ = msgpack.NewEncoder(os.Stdout).Encode([]any{code, b}) }
	var last body
	for evaluator := 1; ; {
		message, err := in.DecodeSlice()
		if err != nil {
			return
		}
		b, _ := message[1].(body)
		switch fmt.Sprintf("%#x", message[0]) {
		case "0x20":
			created := body{"requestId": b["requestId"], "evaluatorId": evaluator}
			evaluator++
			switch {
			case fault == "RepeatedResponse" && last != nil:
				send(0x24, last)
			case fault == "OtherEvaluator" && last != nil:
				send(0x25, body{"evaluatorId": last["evaluatorId"], "message": "theirs"})
				send(0x28, body{"evaluatorId": last["evaluatorId"], "uri": "file:///theirs"})
			case fault == "RepeatedCreation":
				send(0x21, created)
			case fault == "LostResponse":
				continue
			case fault == "NoEvaluator":
				created["error"] = "no room"
			case fault == "UnknownMessage":
				send(0x7f, body{})
			}
			send(0x21, created)
		case "0x23":
			last = body{"requestId": b["requestId"], "evaluatorId": b["evaluatorId"], "result": []byte("\xa2ok")}
			switch fault {
			case "EmptyError":
				delete(last, "result")
			case "OtherEvaluator":
				send(0x25, body{"evaluatorId": b["evaluatorId"], "level": 1, "message": "ours"})
			case "Crash":
				fmt.Fprintln(os.Stderr, "ouch")
				os.Exit(7)
			}
			send(0x24, last)
		}
	}
}

func evaluate(ctx context.Context, pool *worker.Pool[*Server], command string, call Call) (text string, err error) {
	call.URI, call.Options.Modules, call.Options.Resources = "file:///main.pkl", "file", "host"
	start := func() (*Server, error) { return Start(command, engine.DefaultMemory) }
	err = pool.Do(ctx, "", start, func(_ context.Context, s *Server) (err error) {
		text, err = s.Evaluate(call)
		return err
	})
	return text, err
}

func newPool(t *testing.T) *worker.Pool[*Server] {
	t.Helper()
	pool := worker.NewPool[*Server](engine.Limits{})
	t.Cleanup(pool.Close)
	return pool
}

func self(t *testing.T) string {
	t.Helper()
	name, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return name
}

func TestFaultsOfPkl(t *testing.T) {
	for fault, c := range map[string]struct {
		// want is part of each call's log and outcome.
		want  string
		hangs bool
		lost  int64
	}{
		"RepeatedResponse": {want: "ok <nil>"},
		"OtherEvaluator":   {want: "true ours ok <nil>"},
		"EmptyError":       {want: "pkl gave no result, and did not say why"},
		"NoEvaluator":      {want: "ended: pkl: no room", lost: 3},
		"UnknownMessage":   {want: "ended: panic: Unknown code", lost: 3},
		"Crash":            {want: "ended: ouch\n", lost: 3},
		"RepeatedCreation": {want: "process ended", hangs: true, lost: 3},
		"LostResponse":     {want: "process ended", hangs: true, lost: 3},
	} {
		t.Run(fault, func(t *testing.T) {
			t.Setenv(roleVar, fault)
			t.Setenv("PKL_DEBUG", "1")
			if usual := startTimeout; c.hangs {
				startTimeout = 100 * time.Millisecond
				defer func() { startTimeout = usual }()
			}
			pool := newPool(t)
			for range 3 {
				var got string
				text, err := evaluate(t.Context(), pool, self(t), Call{
					Expr:   "secret",
					Log:    func(warning bool, message, _ string) { got += fmt.Sprint(warning, " ", message, " ") },
					Module: func(uri string) (string, error) { got += uri; return "", nil },
				})
				if got += fmt.Sprint(text, " ", err); !strings.Contains(got, c.want) || strings.Contains(got, "theirs") || strings.Contains(got, "secret") {
					t.Errorf("got %q, want %q", got, c.want)
				}
			}
			if stats := pool.Stats(); stats.Failed != c.lost || stats.Started != max(1, c.lost) {
				t.Errorf("got %+v, want %d lost", stats, c.lost)
			}
		})
	}
}

func TestAnswers(t *testing.T) {
	pool, command := newPool(t), testenv.Program(t, "pkl")
	for expr, want := range map[string]string{
		`import("file:///empty.pkl").toMap().toString()`: "Map() <nil>",
		`read("host:empty").text + "."`:                  ". <nil>",
		`import("file:///refused.pkl")`:                  "not this one",
		`import*("file:///*.pkl")`:                       "Cannot expand glob",
		`read("host:panic")`:                             "panicked: ouch",
		`read("env:PATH")`:                               "Refusing to read",
		`read("file:///main.pkl")`:                       "Refusing to read",
		`import("modulepath:/a.pkl")`:                    "Refusing to load",
	} {
		text, err := evaluate(t.Context(), pool, command, Call{
			Key: "key", Expr: expr,
			Module: func(uri string) (string, error) {
				if uri == "file:///refused.pkl" {
					return "", errors.New("not this one")
				}
				return "", nil
			},
			Resource: func(uri string) []byte {
				if uri == "host:panic" {
					panic("ouch")
				}
				return nil
			},
		})
		if got := fmt.Sprint(text, " ", err); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", expr, got, want)
		}
	}
}

// whereabouts is an external reader that gives its folder, and a variable that drivers have.
type whereabouts struct{ pkl.ResourceReader }

func (whereabouts) Scheme() string            { return "where" }
func (whereabouts) IsGlobbable() bool         { return false }
func (whereabouts) HasHierarchicalUris() bool { return false }

func (whereabouts) Read(url.URL) ([]byte, error) {
	dir, err := os.Getwd()
	return []byte(filepath.Base(dir) + os.Getenv("GOMAXPROCS")), err
}

func TestExternalReaders(t *testing.T) {
	t.Setenv(roleVar, "reader")
	pool, other := newPool(t), t.TempDir()
	for dir, want := range map[string]string{"": "server", other: filepath.Base(other)} {
		got, err := evaluate(t.Context(), pool, testenv.Program(t, "pkl"), Call{
			Expr: `read("where:a").text`, Module: func(string) (string, error) { return "", nil },
			Options: driver.Options{ResourceReaders: map[string]driver.External{"where": {Executable: self(t), WorkingDir: dir}}},
		})
		if got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}

// stuck is a call in which pkl is too busy to see its input close.
func stuck(began func()) Call {
	return Call{
		Expr:   `(trace("a").repeat(64) + "!").matches(Regex(#"(a*)*\1b"#)).toString()`,
		Module: func(string) (string, error) { return "", nil },
		Log:    func(bool, string, string) { began() },
	}
}

// host prints the id of its worker once that is stuck.
func host(command string) {
	pool := worker.NewPool[*Server](engine.Limits{})
	_, _ = evaluate(context.Background(), pool, command, stuck(func() { fmt.Println(pool.Stats().PIDs[0]) }))
}

func childOf(t *testing.T, parent int) int {
	t.Helper()
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, name := range lists {
		data, _ := os.ReadFile(name)
		if pid, err := strconv.Atoi(strings.TrimSpace(string(data))); err == nil {
			return pid
		}
	}
	t.Fatalf("process %d has no child", parent)
	return 0
}

// awaitEnd returns once a process is gone, or is only waiting for whoever has inherited it.
func awaitEnd(t *testing.T, pid int) {
	t.Helper()
	for range 3000 {
		if data, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err != nil || strings.Contains(string(data), ") Z ") {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
	t.Errorf("process %d is left", pid)
}

func TestNoProcessIsLeft(t *testing.T) {
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		t.Skip(err)
	}
	command := testenv.Program(t, "pkl")
	for name, want := range map[string]error{"Cancelled": context.Canceled, "PklKilled": engine.ErrCrashed, "DriverKilled": engine.ErrCrashed} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			pool, pids := newPool(t), map[string]int{}
			_, err := evaluate(ctx, pool, command, stuck(func() {
				pids["DriverKilled"] = pool.Stats().PIDs[0]
				pids["PklKilled"] = childOf(t, pids["DriverKilled"])
				if pid, ok := pids[name]; ok {
					_ = syscall.Kill(pid, syscall.SIGKILL)
				} else {
					cancel()
				}
			}))
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
			for _, pid := range pids {
				awaitEnd(t, pid)
			}
		})
	}
	t.Run("HostKilled", func(t *testing.T) {
		cmd := exec.CommandContext(t.Context(), self(t), command)
		cmd.Env = append(os.Environ(), roleVar+"=host")
		out, err := cmd.StdoutPipe()
		if err := errors.Join(err, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		var parent int
		if _, err := fmt.Fscan(out, &parent); err != nil {
			t.Fatal(err)
		}
		child := childOf(t, parent)
		_, _ = cmd.Process.Kill(), cmd.Wait()
		awaitEnd(t, parent)
		awaitEnd(t, child)
	})
}
