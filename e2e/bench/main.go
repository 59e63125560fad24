// Bench checks Weft's performance targets by running the built programs on real
// input. Speed is judged only by ratios of time within one run, so a verdict
// does not depend on the machine. Run it as "go tool mage bench".
//
// A benchmark is a row in the benchmarks table. The exit code is 1 if a target
// is missed or cannot be measured, and 2 for wrong usage.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
)

// A benchmark measures some targets. It may return results with an error.
type benchmark struct {
	name  string
	about string
	run   func(context.Context, env) ([]result, error)
}

// Those that measure memory come first: Linux counts the peak of the process
// that starts a program towards that program's.
var benchmarks = []benchmark{
	{"import-cpu", "CPU and memory to import the AWS provider, against kcl-openapi", importCPU},
	{"validate", "10,000 objects: growth, cores, and the cost of unused CRDs", validateMany},
	{"verdict", "10,000 built-in objects with admission and links, against kubeconform", wholeVerdict},
	{"builtin", "one built-in kind against a whole OpenAPI document, and the embedded size", builtinKinds},
	{"krm", "one cold run of weft-krm against a stock one, and 10,000 items against 1,000", krmFunction},
	{"render", "a chart with a Kustomize step, against helm template and kustomize build", renderChart},
	{"charts", "large charts, first and after an edit, against helm template", largeCharts},
	{"targets", "an edit in a project of 30 charts and 10 targets, against a full run", manyTargets},
	{"lsp", "from a keystroke to its diagnostics, and for large charts against helm template", languageServer},
	{"lsp-memory", "the language server's memory over 10,000 edits", languageServerMemory},
	{"kustomize", "kustomize.build of 3,000 objects against 300", kustomizeGrowth},
	{"pipeline", "five steps over 5,000 resources, against kpt with exec functions", renderPipeline},
	{"variants", "1,000 variants of a package against 100", fanOut},
	{"import-scale", "CPU to import ten times as much", importScale},
	{"import-size", "size of generated source, against kcl-openapi's", importSize},
	{"kcl", "CPU of warm KCL calls, against the stock runtime", kclEngine},
	{"pkl", "CPU of warm Pkl calls, against a fresh pkl-go evaluator for each", pklEngine},
	{"crossplane", "CPU of a composition step through gRPC, against the stock runtimes", crossplaneFunction},
	{"soak", "50,000 steps, 16 at once: no failure, and flat memory", soak},
}

// An env is what a benchmark works with.
type env struct {
	bin     string // Holds Weft's programs.
	scratch string // An empty folder of its own.
}

func main() {
	serveStockKCL()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	code := run(ctx, benchmarks, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

func run(ctx context.Context, all []benchmark, args []string, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("bench [flags] [NAME...]", flag.ContinueOnError)
	flags.SetOutput(stderr)
	bin := flags.String("bin", filepath.Join("dist", "bin"), "the `folder` that holds weft")
	list := flags.Bool("list", false, "name the benchmarks and run none")
	if flags.Parse(args) != nil {
		return 2
	}
	if *list {
		printBenchmarks(stdout, all)
		return 0
	}
	for _, name := range flags.Args() {
		if !slices.ContainsFunc(all, func(b benchmark) bool { return b.name == name }) {
			fmt.Fprintf(stderr, "There is no benchmark %q. Choose from:\n", name)
			printBenchmarks(stderr, all)
			return 2
		}
	}

	code := 0
	var results []result
	for _, b := range all {
		if flags.NArg() > 0 && !slices.Contains(flags.Args(), b.name) {
			continue
		}
		fmt.Fprintf(stderr, "Running %s: %s\n", b.name, b.about)
		measured, err := b.runIn(ctx, *bin)
		results = append(results, measured...)
		if err != nil {
			fmt.Fprintf(stderr, "%s: %v\n", b.name, err)
			code = 1
		}
	}
	if err := printResults(stdout, results); err != nil {
		fmt.Fprintln(stderr, err)
		return 1
	}
	if slices.ContainsFunc(results, func(r result) bool { return !r.met() }) {
		return 1
	}
	return code
}

func (b benchmark) runIn(ctx context.Context, bin string) ([]result, error) {
	scratch, err := os.MkdirTemp("", "weft-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	// Some benchmarks run the programs from another folder.
	if bin, err = filepath.Abs(bin); err != nil {
		return nil, err
	}
	return b.run(ctx, env{bin: bin, scratch: scratch})
}

func printBenchmarks(w io.Writer, all []benchmark) {
	for _, b := range all {
		fmt.Fprintf(w, "%-16s%s\n", b.name, b.about)
	}
}
