package cli_test

import (
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weft/weft/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"weft": func() { os.Exit(mainWithParity()) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, params(t, filepath.Join("testdata", "script")))
}

// TestPklScripts is apart so that only these scripts need pkl.
func TestPklScripts(t *testing.T) {
	testscript.Run(t, params(t, filepath.Join("testdata", "pkl"), "PKL_EXEC="+testenv.Program(t, "pkl")))
}

// TestNeovim drives the real editor.
func TestNeovim(t *testing.T) {
	testscript.Run(t, params(t, filepath.Join("testdata", "nvim"), "PKL_EXEC="+testenv.Program(t, "pkl"), "NVIM_EXEC="+testenv.Program(t, "nvim"), "DOCS="+filepath.Join(testenv.Root(t), "docs")))
}

// params gives each script cart.yaml, a small CRD, the examples in $EXAMPLES, and files that the release wrote in $RELEASE.
func params(t *testing.T, dir string, vars ...string) testscript.Params {
	t.Helper()
	cart, err := os.ReadFile(filepath.Join("testdata", "cart.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	// The scripts share one unpacked copy of the KCL runtime.
	vars = append(vars, "KCL_LIB_HOME="+t.TempDir(), "EXAMPLES="+filepath.Join(testenv.Root(t), "examples"))
	vars = append(vars, "RELEASE="+filepath.Join(testenv.Root(t), "tools", "internal", "cli", "testdata", "release"))
	return testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		UpdateScripts:       testenv.Update(),
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "serve": serve, "await": await, "copydir": copyDir, "private": private, "replace": replace, "lsp": editor},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, vars...)
			env.Values[sideKey{}] = &side{vars: env.Vars}
			watchParity(t, env)
			return os.WriteFile(filepath.Join(env.WorkDir, "cart.yaml"), cart, 0o600)
		},
	}
}

// exits CODE PROGRAM ARG... is exec for a program that must end with that code.
func exits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// serve offers the script's files over https at $HOST, with a certificate in
// server.pem, and over http at $PLAIN_HOST. A request for /hang creates the file "requested" and gets no answer.
func serve(ts *testscript.TestScript, _ bool, _ []string) {
	dir := ts.MkAbs(".")
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(dir)))
	mux.HandleFunc("/hang", func(w http.ResponseWriter, r *http.Request) {
		if err := os.WriteFile(filepath.Join(dir, "requested"), nil, 0o600); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		<-r.Context().Done()
	})
	server := httptest.NewUnstartedServer(mux)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // One script refuses the certificate.
	server.StartTLS()
	ts.Defer(server.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	ts.Check(os.WriteFile(ts.MkAbs("server.pem"), certificate, 0o600))
	ts.Setenv("HOST", server.Listener.Addr().String())
	plain := httptest.NewServer(mux)
	ts.Defer(plain.Close)
	ts.Setenv("PLAIN_HOST", plain.Listener.Addr().String())
}

// await FILE waits until a program in the background has made a file.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
	}
	ts.Fatalf("%s did not appear", args[0])
}

// replace FILE OLD NEW changes each OLD in a file, which must have one. A \n in NEW ends a line.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], strings.ReplaceAll(args[2], `\n`, "\n"))), 0o600))
}

// copydir FROM TO copies a folder.
func copyDir(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
}

// private FILE requires that only its owner can use a file.
func private(ts *testscript.TestScript, neg bool, args []string) {
	info, err := os.Stat(ts.MkAbs(args[0]))
	ts.Check(err)
	if isPrivate := info.Mode().Perm() == 0o600; isPrivate == neg {
		ts.Fatalf("%s has mode %v", args[0], info.Mode())
	}
}
