package kcl_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/engine/enginetest"

	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/internal/engine"
)

func TestHostSurvives(t *testing.T) {
	for name, c := range map[string]struct {
		text, words string
		limits      engine.Limits
		want        error
	}{
		"Recursion": {text: "f = lambda n: int -> int { f(n + 1) }\na = f(0)", words: "recursion", want: engine.ErrCrashed},
		"Loop": {
			text:   "_r = range(2000)\na = all x in _r { all y in _r { all z in _r { z >= 0 } } }",
			limits: engine.Limits{Timeout: time.Second}, words: "--timeout", want: engine.ErrTimeout,
		},
		"Memory": {
			text:   "a = ['x' * 1000000 for i in range(3000)]",
			limits: engine.Limits{Memory: 128 << 20}, words: "--max-memory", want: engine.ErrMemory,
		},
		"Killed": {text: "import kcl_plugin.test\na = test.kill()", words: "killed", want: engine.ErrCrashed},
	} {
		t.Run(name, func(t *testing.T) {
			if c.limits.Memory > 0 && runtime.GOOS != "linux" {
				t.Skip("only Linux has a memory limit")
			}
			var e engine.Engine
			kill := func(context.Context, engine.Call) (*document.Node, error) {
				process, err := os.FindProcess(e.Stats().PIDs[0])
				if err != nil {
					return nil, err
				}
				return document.NewNull(), process.Kill()
			}
			e = open(t, engine.Config{Limits: c.limits, Sandbox: &engine.Sandbox{}, Functions: map[string]engine.Function{"test.kill": kill}})
			if _, err := e.Run(t.Context(), engine.Request{Text: c.text}); !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.words) {
				t.Errorf("got %v, want %v with %q", err, c.want, c.words)
			}
			expect(t, e, engine.Request{Text: "a = 1"}, `{"a": 1}`)
		})
	}
}

func TestNesting(t *testing.T) {
	nested := func(levels int) *document.Node {
		v := document.NewInt(1)
		for range levels {
			v = document.NewArray(v)
		}
		return v
	}
	deep := func(context.Context, engine.Call) (*document.Node, error) { return nested(121), nil }
	e := open(t, engine.Config{Functions: map[string]engine.Function{"test.deep": deep}})
	echo := func(levels int) engine.Request {
		return engine.Request{Text: `a = option("a")`, Inputs: []engine.Input{engine.Const("a", nested(levels))}}
	}
	// cmp.Diff takes exponential time over nested lists.
	want := []*document.Node{document.NewObject(nested(120).As("a"))}
	if got, err := enginetest.Run(t.Context(), e, echo(120)); err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, %v", got, err)
	}
	for want, req := range map[string]engine.Request{
		"the input a":             echo(121),
		"the result of test.deep": {Text: "import kcl_plugin.test\na = test.deep()"},
		"prog.k: a value":         {Text: "_f = lambda n { 1 if n == 0 else [_f(n - 1)] }\na = _f(130)"},
	} {
		if _, err := e.Run(t.Context(), req); err == nil || !strings.Contains(err.Error(), want+" nests deeper than the 120 levels") {
			t.Errorf("%s: got %v", want, err)
		}
	}
}

func TestCarriageReturnsAloneAreRefused(t *testing.T) {
	if docs, err := enginetest.Run(t.Context(), open(t, engine.Config{}), engine.Request{Text: "# Note\ra = 1\r"}); err == nil || !strings.Contains(err.Error(), "prog.k: its lines end in CR alone") {
		t.Errorf("got %v, %v", docs, err)
	}
}

func TestUnfinishedLibraryIsRemoved(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the library has another name")
	}
	home := t.TempDir()
	t.Setenv("KCL_LIB_HOME", home)
	left := filepath.Join(home, "libkcl.so~0")
	if err := os.WriteFile(left, []byte("half"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, open(t, engine.Config{}), engine.Request{Text: "a = 1"}, `{"a": 1}`)
	if _, err := os.Stat(left); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("%s is still there: %v", left, err)
	}
}

// BenchmarkWarm also reports how often workers are replaced.
func BenchmarkWarm(b *testing.B) {
	e := open(b, engine.Config{Sandbox: &engine.Sandbox{}})
	n := 0
	for b.Loop() {
		n++
		req := engine.Request{
			Text:   `items = [{kind = "A", metadata.name = "a${i}", n = option("n")} for i in range(20)]`,
			Inputs: []engine.Input{engine.Const("n", document.NewInt(int64(n)))},
		}
		if _, err := e.Run(b.Context(), req); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(n)/float64(e.Stats().Started), "calls/worker")
}
