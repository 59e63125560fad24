package cli_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/lsptest"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/tools/internal/cli"
	"github.com/weft/weft/tools/internal/render/project"
)

// Whenever a script's weft refuses its input, that process also opens the input in weft lsp, and the two
// must give the same findings. It writes a line of the outcome to a file, and any difference after that.

const parityLog = "WEFT_TEST_PARITY"

var knownDifferences = []string{
	// A file that is no target and yields nothing may be a library.
	"nothing_disappears: render list.k", "nothing_disappears: render silent.k", "nothing_disappears: render notes.pkl -o out",
	// These are about where the command writes, or it has rewritten its input.
	"fn_render: fn render app -o copy", "fn_render_failure: fn render checked", "render_files: render app/main.pkl -D to=data.txt -o out/../app",
	"render_files: render app/main.pkl -D to=lib.pkl -o link", "render_files: render main.pkl -D to=up/made/x.yaml",
	// The server starts no other program, and fetches no models.
	"fn_render_exec: fn render app", "fn_render_exec: fn render image", "xr_render: xr render xr.yaml other.yaml", "crossplane_project: xr render examples/app.yaml apis/app/kcl.yaml",
	// A file of functions may declare one of that name, so the server only warns.
	"xr_mistakes: xr render xr.yaml function.yaml --xrd xrd.yaml",
	// The server leaves a chart's files alone unless a program renders it.
	"flux: validate ../web --strict",
	// The server knows a step for one, and does not render it alone.
	"xr_mistakes: render",
	// No example is of the kind that the Composition names.
	"platform_api: xr render ../xr.yaml composition.k --xrd xrd.k", "platform_api: xr render ../xr.yaml composition.pkl --xrd xrd.pkl",
	// The server goes by a file's own project, and runs its definitions.
	"versions: validate ../old.yaml", "project_current: validate out",
	// Definitions among a command's paths are not quite the same as those that exist.
	"project_current: validate out crds --schema models", "validate_definitions: validate gates.yaml gate.yaml",
}

// TestParityOfCases gives both the invalid objects that the generated types are held to.
func TestParityOfCases(t *testing.T) {
	dirs, _ := filepath.Glob(filepath.Join(testenv.Root(t), "e2e", "conformance", "testdata", "cases", "*"))
	scripts := t.TempDir()
	for _, dir := range dirs {
		definition, _ := filepath.Glob(filepath.Join(dir, "?rd.yaml"))
		script := fmt.Sprintf("exits 1 weft validate '%s' --schema '%s'\ngrep agrees $%s\n", filepath.Join(dir, "invalid.yaml"), definition[0], parityLog)
		if err := os.WriteFile(filepath.Join(scripts, filepath.Base(dir)+".txtar"), []byte(script), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, params(t, scripts))
}

func watchParity(t *testing.T, env *testscript.Env) {
	t.Helper()
	log := filepath.Join(t.TempDir(), "parity")
	env.Setenv(parityLog, log)
	env.Defer(func() {
		outcomes, _ := os.ReadFile(log)
		script := strings.TrimPrefix(filepath.Base(env.WorkDir), "script-")
		for _, outcome := range strings.Split(string(outcomes), "parity: ")[1:] {
			line, _, _ := strings.Cut(outcome, "\n")
			if args, differs := strings.CutPrefix(line, "differs: "); differs && !slices.Contains(knownDifferences, script+": "+args) {
				t.Errorf("in %s, the server and the command differ:\n%s", script, outcome)
			}
			env.T().Log("parity: " + line)
		}
	})
}

func mainWithParity() int {
	args := os.Args[1:]
	flags, paths, why := asEditor(args)
	if info, _ := os.Stderr.Stat(); why == "" && paths == nil || info.Mode()&fs.ModeCharDevice != 0 {
		return cli.Main()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var printed lockedBuffer
	code := cli.Run(ctx, args, os.Stdin, io.MultiWriter(os.Stdout, &printed), io.MultiWriter(os.Stderr, &printed))
	if code != 1 || ctx.Err() != nil {
		return code
	}
	outcome, detail := "skipped, as "+why, ""
	if i := slices.Index(args, "--output"); i >= 0 && why == "" {
		printed.Reset()
		cli.Run(ctx, slices.Delete(slices.Clone(args), i, i+2), nil, &printed, &printed)
	}
	if why == "" {
		outcome, detail = compare(ctx, flags, paths, printed.String())
	}
	if log, err := os.OpenFile(os.Getenv(parityLog), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintf(log, "parity: %s: %s\n%s", outcome, strings.Join(args, " "), detail)
		_ = log.Close()
	}
	return code
}

type lockedBuffer struct {
	sync.Mutex
	bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.Buffer.Write(data)
}

// asEditor returns the server's flags and the paths to open for a command that checks some, or why an editor cannot do the same.
func asEditor(args []string) (flags, paths []string, why string) {
	if len(args) > 1 && (args[0] == "fn" || args[0] == "xr") {
		args = append([]string{args[0] + " " + args[1]}, args[2:]...)
	}
	if len(args) == 0 || !slices.Contains([]string{"render", "validate", "fn render", "xr render"}, args[0]) {
		return nil, nil, ""
	}
	for rest := args[1:]; len(rest) > 0; rest = rest[1:] {
		name, _, isJoined := strings.Cut(rest[0], "=")
		switch {
		case name == "--strict" || name == "--schema" && isJoined:
			flags = append(flags, rest[0])
		case slices.Contains([]string{"-D", "--schema", "--k8s", "--existing", "--substitute", "--timeout", "--max-memory"}, name) && !isJoined && len(rest) > 1 && rest[1] != "-":
			flags, rest = append(flags, rest[:2]...), rest[1:]
		case name == "--no-validate" && args[0] == "render", name == "--allow-empty":
		case name == "--xrd":
		case (name == "-o" && (args[0] == "render" || args[0] == "fn render") || name == "--results-dir" || name == "--output") && len(rest) > 1:
			rest = rest[1:]
		case strings.HasPrefix(name, "-"):
			return nil, nil, "an editor has no such flag, and no stdin"
		case !disk.Exists(rest[0]):
			return nil, nil, "there is no file to open"
		default:
			paths = append(paths, rest[0])
		}
	}
	if paths == nil {
		paths = []string{"."}
	}
	var files []string
	if args[0] == "xr render" {
		return flags, append([]string{"xr"}, paths...), ""
	}
	for _, path := range paths {
		// A file that is no target is checked by itself, so this gives it the others.
		if overlays, _ := filepath.Glob(filepath.Join(path, "*", "kustomization.yaml")); args[0] == "validate" && overlays == nil && (len(paths) > 1 || disk.IsDir(path) && path != ".") {
			flags = append(flags, "--existing", path)
		}
		switch {
		case args[0] == "fn render":
			files = append(files, filepath.Join(path, "Kptfile"))
		case !disk.IsDir(path):
			files = append(files, path)
		case args[0] == "render" || len(args) == 1+len(flags):
			files = append(files, filepath.Join(path, "weft.yaml"), filepath.Join(path, "main.k"), filepath.Join(path, "main.pkl"))
		default:
			_ = filepath.WalkDir(path, func(file string, _ fs.DirEntry, _ error) error {
				if slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(file)) {
					files = append(files, file)
				}
				return nil
			})
		}
	}
	if files = slices.DeleteFunc(files, func(file string) bool { return !disk.IsFile(file) }); len(files) == 0 {
		return nil, nil, "there is no file to open"
	}
	return flags, files, ""
}

var (
	placed   = regexp.MustCompile(`(?m)^(\S[^:\n]*):(\d+)(?::\d+)?: (.*)$`)
	noSchema = regexp.MustCompile(`(?m)^.*: warning: not checked: no schema for .*$`)
)

func compare(ctx context.Context, flags, files []string, printed string) (outcome, detail string) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	aside := func(string) bool { return false }
	if files[0] == "xr" {
		root, _ := project.FindRoot(filepath.Dir(files[2]))
		if !project.IsDeclared(root) {
			root = "."
		}
		example := filepath.Join(root, "examples")
		if !disk.Exists(example) {
			defer os.Remove(example)
		}
		text, _ := os.ReadFile(files[1])
		_ = os.MkdirAll(example, 0o700)
		copied := filepath.Join(example, "copy.yaml")
		_ = os.WriteFile(copied, text, 0o600)
		defer os.Remove(copied)
		printed = strings.ReplaceAll("\n"+printed, "\n"+files[1]+":", "\n"+copied+":")
		// The schemas of the XR and of the Composition are for weft validate, which the server does too, in its words.
		files, printed, aside = files[2:], noSchema.ReplaceAllString(printed, ""), regexp.MustCompile(`^Composition |no schema for|run weft generate$`).MatchString
	}
	requests, to := io.Pipe()
	from, answers := io.Pipe()
	ended := make(chan int)
	go func() {
		ended <- cli.Run(ctx, append([]string{"lsp", "--trust", "/"}, flags...), requests, answers, io.Discard)
	}()
	client, err := lsptest.Connect(ctx, from, to)
	for _, file := range files {
		if text, _ := os.ReadFile(file); err == nil {
			file, _ = filepath.Abs(file)
			_, err = client.Check(ctx, file, string(document.Text(text)))
		}
	}
	if err != nil {
		return "differs", err.Error() + "\n"
	}
	marks := client.Marks()
	_ = client.Close(ctx)
	<-ended

	theirs := map[string]bool{}
	unplaced := placed.ReplaceAllStringFunc(strings.ReplaceAll(printed, disk.Real(".")+"/", ""), func(line string) string {
		m := placed.FindStringSubmatch(line)
		if !disk.IsFile(m[1]) {
			return line
		}
		theirs[disk.Real(m[1])+":"+m[2]+": "+m[3]] = true
		return ""
	})
	count := 0
	for file, all := range marks {
		// The server also checks the program or the package that an open file is beside.
		isBeside := slices.Contains([]string{"main.k", "main.pkl", "Kptfile"}, filepath.Base(file)) && !slices.ContainsFunc(files, func(open string) bool { return disk.Real(open) == file })
		for _, m := range all {
			words, _, _ := strings.Cut(strings.ReplaceAll(m.Message, disk.Real(".")+"/", ""), "\n")
			label := []string{"", "", "warning: ", "note: "}[m.Severity]
			finding := fmt.Sprintf("%s:%d: %s", file, m.Range.Start.Line+1, label+words)
			// Where the command names no line, or a file that it would have written, the server has the program's first.
			isUnplaced := strings.Contains(unplaced, label+words) || m.Range.Start.Line == 0 && filepath.Base(file) == "weft.yaml" && strings.Contains(printed, words)
			if count++; !theirs[finding] && !isUnplaced && !isBeside && !aside(words) {
				detail += "  only the server: " + finding + "\n"
			}
			delete(theirs, finding)
		}
	}
	for finding := range theirs {
		detail += "  only the command: " + finding + "\n"
	}
	if count == 0 {
		detail += "  the server has nothing for: " + printed
	}
	if detail != "" {
		return "differs", detail
	}
	return "agrees", ""
}
