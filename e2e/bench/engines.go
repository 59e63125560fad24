package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/engine"
)

// A contender runs one program again and again.
type contender struct {
	// call runs it with inputs made from n, and returns the output.
	call func(ctx context.Context, n int) (string, error)
	// pids lists its processes that are running. Those that it has waited for count by themselves.
	pids func() []int
}

// A race is one program on an engine and on the stock runtime.
type race struct {
	what        string
	limit       float64
	weft, stock contender
}

// raceName is what the output of call n must hold, so that a stale result is no result.
func raceName(n int) string { return "app-" + strconv.Itoa(n) + "-x" }

// engineContender returns a contender that sends requests to e.
func engineContender(e engine.Engine, request func(n int) engine.Request) contender {
	return contender{
		pids: func() []int { return withChildren(e.Stats().PIDs) },
		call: func(ctx context.Context, n int) (string, error) {
			out, err := e.Run(ctx, request(n))
			if err != nil {
				return "", err
			}
			return fmt.Sprint(out.Documents), nil
		},
	}
}

// run compares the CPU of warm calls. The two take turns, so that a busy spell
// on the machine weighs on both.
func (r race) run(ctx context.Context) (result, error) {
	const warmUp, rounds = 3, 3
	var (
		calls int
		times [2][]usage
	)
	for round := range rounds {
		for side, c := range []contender{r.weft, r.stock} {
			for i := 0; round == 0 && i < warmUp; i++ {
				if err := c.next(ctx, &calls); err != nil {
					return result{}, fmt.Errorf("%s: %w", r.what, err)
				}
			}
			cpu, err := c.cpuPerCall(ctx, &calls)
			if err != nil {
				return result{}, fmt.Errorf("%s: %w", r.what, err)
			}
			times[side] = append(times[side], usage{cpu: cpu})
		}
	}
	weft, stock := typical(times[0]).cpu.Seconds(), typical(times[1]).cpu.Seconds()
	return result{
		what: r.what + ", less CPU than stock", value: stock / weft, unit: "x", bound: atLeast, limit: r.limit,
		detail: fmt.Sprintf("%.1f ms against %.1f ms", weft*1e3, stock*1e3),
	}, nil
}

func (c contender) next(ctx context.Context, calls *int) error {
	*calls++
	out, err := c.call(ctx, *calls)
	if err == nil && !strings.Contains(out, raceName(*calls)) {
		err = fmt.Errorf("the output lacks %s: %.200s", raceName(*calls), out)
	}
	return err
}

func (c contender) cpuPerCall(ctx context.Context, calls *int) (time.Duration, error) {
	before, errBefore := totalCPU(c.pids())
	first := *calls
	// The kernel counts in hundredths of a second.
	for start := time.Now(); time.Since(start) < time.Second; {
		if err := c.next(ctx, calls); err != nil {
			return 0, err
		}
	}
	after, errAfter := totalCPU(c.pids())
	return (after - before) / time.Duration(*calls-first), errors.Join(errBefore, errAfter)
}

// totalCPU adds the time of this process, of pids, and of all children that
// they have waited for, such as recycled workers.
func totalCPU(pids []int) (time.Duration, error) {
	const (
		tick  = 10 * time.Millisecond
		utime = 11 // After the name. Then come stime, cutime and cstime.
	)
	var total time.Duration
	// This process comes last, so that a worker that ends meanwhile is not missed.
	for i, pid := range append(slices.Clip(pids), os.Getpid()) {
		data, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if err != nil && i < len(pids) {
			continue
		}
		fields := strings.Fields(string(data[strings.LastIndexByte(string(data), ')')+1:]))
		if len(fields) < utime+4 {
			return 0, errors.Join(errors.New("measuring an engine needs Linux's /proc"), err)
		}
		for _, field := range fields[utime : utime+4] {
			ticks, err := strconv.Atoi(field)
			if err != nil {
				return 0, fmt.Errorf("cannot read the CPU time of process %d: %w", pid, err)
			}
			total += time.Duration(ticks) * tick
		}
	}
	return total, nil
}

// importPackage generates a package in the scratch folder from the arguments of weft import.
func (e env) importPackage(ctx context.Context, lang string, args ...string) (dir string, err error) {
	weft, err := filepath.Abs(filepath.Join(e.bin, "weft"))
	if err != nil {
		return "", err
	}
	if dir, err = os.MkdirTemp(e.scratch, lang); err != nil {
		return "", err
	}
	dir = filepath.Join(dir, "models")
	_, err = measure(ctx, weft, append([]string{"import", "--lang", lang, "-o", dir}, args...)...)
	return dir, err
}
