package toolchain

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/elf"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"github.com/weft/weft/internal/testenv"
)

// bzipped is tarball("program") as a .tar.bz2, which Go cannot write.
const bzipped = "QlpoOTFBWSZTWfeSSSUAAHF7hMmAAEhAAueAAgBwp94gAACACCAAdBpGkeoGgD1DTTT1BJQmgGjQANAl9ta5yEG7wEiMaTGyqcuYkgaDBsm+9TPSS1EFNcDM4auF2m85Ol3NII8PDV+0vmyBvmohEQH4u5IpwoSHvJJJKA=="

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// tarball writes a tar with bin/my-tool to w, and closes w.
func tarball(t *testing.T, w io.WriteCloser, content []byte) {
	t.Helper()
	tw := tar.NewWriter(w)
	must(t, tw.WriteHeader(&tar.Header{Name: "other/my-tool"}))
	must(t, tw.WriteHeader(&tar.Header{Name: "bin/my-tool", Mode: 0o755, Size: int64(len(content))}))
	_, err := tw.Write(content)
	must(t, err, tw.Close(), w.Close())
}

func tgz(t *testing.T, content []byte) []byte {
	t.Helper()
	var buf bytes.Buffer
	tarball(t, gzip.NewWriter(&buf), content)
	return buf.Bytes()
}

func condaPackage(t *testing.T, content []byte) []byte {
	t.Helper()
	var buf bytes.Buffer
	outer := zip.NewWriter(&buf)
	inner, err := outer.Create("pkg-tool-1.tar.zst")
	must(t, err)
	compressor, err := zstd.NewWriter(inner)
	must(t, err)
	tarball(t, compressor, content)
	must(t, outer.Close())
	return buf.Bytes()
}

// served returns a pin of an archive on a local registry, and empties the tool
// cache. The registry answers its first requests with the given statuses.
func served(t *testing.T, name string, archive []byte, statuses ...int) (Pin, *atomic.Int32) {
	t.Helper()
	t.Setenv("WEFT_TOOL_CACHE", t.TempDir())
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch n := int(requests.Add(1)); {
		case n <= len(statuses):
			w.WriteHeader(statuses[n-1])
		case r.URL.Path != "/channel/"+name:
			http.NotFound(w, r)
		default:
			_, _ = w.Write(archive)
		}
	}))
	t.Cleanup(server.Close)
	return Pin{
		Registry: &Registry{Name: "local", URL: server.URL, Mirror: "my_mirror"},
		Archive:  "channel/" + name,
		SHA256:   fmt.Sprintf("%x", sha256.Sum256(archive)),
		Member:   "bin/my-tool",
	}, requests
}

func ensure(t *testing.T, pin Pin) (string, error) {
	t.Helper()
	p := Program{Name: "my-tool", Pins: map[string]Pin{runtime.GOOS + "/" + runtime.GOARCH: pin}}
	return p.Ensure(t.Context(), io.Discard)
}

// wantInstalled checks what both mage and a plain go test would run.
func wantInstalled(t *testing.T, pin Pin, want []byte) {
	t.Helper()
	path, err := ensure(t, pin)
	must(t, err)
	for _, file := range []string{path, testenv.Program(t, "my-tool")} {
		got, err := os.ReadFile(file)
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", file, diff)
		}
	}
}

func TestEachFormatIsFetchedOnce(t *testing.T) {
	want := []byte("program")
	bz2, err := base64.StdEncoding.DecodeString(bzipped)
	must(t, err)
	for name, archive := range map[string][]byte{"tool-1.tgz": tgz(t, want), "tool-1.tar.bz2": bz2, "tool-1.conda": condaPackage(t, want)} {
		t.Run(name, func(t *testing.T) {
			pin, requests := served(t, name, archive)
			wantInstalled(t, pin, want)
			wantInstalled(t, pin, want)
			if n := requests.Load(); n != 1 {
				t.Errorf("%d requests, want 1", n)
			}
		})
	}
}

func TestBareProgram(t *testing.T) {
	pin, _ := served(t, "my-tool-linux", []byte("program"))
	pin.Member = ""
	wantInstalled(t, pin, []byte("program"))

	pin.SHA256 = fmt.Sprintf("%x", sha256.Sum256([]byte("another")))
	p := Program{Name: "my-tool", Pins: map[string]Pin{"linux/arm64": pin}}
	if path, err := p.Pinned(t.Context(), "linux/arm64", io.Discard); err == nil || !strings.Contains(err.Error(), "has SHA-256") {
		t.Errorf("with another digest: got %q, %v", path, err)
	}
}

// entries returns a .tgz of empty files and links.
func entries(t *testing.T, headers ...*tar.Header) []byte {
	t.Helper()
	var buf bytes.Buffer
	compressor := gzip.NewWriter(&buf)
	tw := tar.NewWriter(compressor)
	for _, header := range headers {
		must(t, tw.WriteHeader(header))
	}
	must(t, tw.Close(), compressor.Close())
	return buf.Bytes()
}

func TestProgramFindsItsLibraries(t *testing.T) {
	library, requests := served(t, "lib.tgz", entries(t,
		&tar.Header{Name: "lib/liba.so", Typeflag: tar.TypeSymlink, Linkname: "liba.so.1"}, &tar.Header{Name: "lib/liba.so.1"}))
	pin, _ := served(t, "t.tgz", tgz(t, []byte("program")))
	pin.Needs = []Pin{library}
	wantInstalled(t, pin, []byte("program"))
	wantInstalled(t, pin, []byte("program"))
	program, err := filepath.EvalSymlinks(testenv.Program(t, "my-tool"))
	must(t, err)
	if _, err := os.Stat(filepath.Join(program, "..", "..", "lib", "liba.so")); err != nil || requests.Load() != 1 {
		t.Errorf("got %v after %d requests, want the library after 1", err, requests.Load())
	}
}

func TestPinsShareACache(t *testing.T) {
	one, _ := served(t, "t.tgz", tgz(t, []byte("one")))
	two, _ := served(t, "t.tgz", tgz(t, []byte("two")))
	wantInstalled(t, one, []byte("one"))
	wantInstalled(t, two, []byte("two"))
	wantInstalled(t, one, []byte("one"))
}

func TestBusyRegistryIsRetried(t *testing.T) {
	pin, _ := served(t, "t.tgz", tgz(t, []byte("program")), http.StatusServiceUnavailable)
	wantInstalled(t, pin, []byte("program"))
}

func TestMirror(t *testing.T) {
	for _, variable := range []string{"my_mirror", "MY_MIRROR"} {
		t.Run(variable, func(t *testing.T) {
			pin, _ := served(t, "t.tgz", tgz(t, []byte("program")))
			t.Setenv(variable, pin.Registry.URL+"/")
			pin.Registry.URL += "/elsewhere"
			wantInstalled(t, pin, []byte("program"))
		})
	}
}

func TestMirrorCredentialsStayOutOfErrors(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.URL.Path, http.StatusFound)
	}))
	defer server.Close()
	for _, mirror := range []string{"http://secret:secret@" + server.Listener.Addr().String() + "/t/secret", "secret:%zz"} {
		pin, _ := served(t, "t.tgz", nil)
		t.Setenv("my_mirror", mirror)
		if _, err := ensure(t, pin); !errors.Is(err, ErrUnavailable) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want it unavailable, without the credentials", err)
		}
	}
}

func TestFailuresInstallNothing(t *testing.T) {
	cases := map[string]struct {
		change      func(*Pin)
		want        string
		unavailable bool
	}{
		"ArchiveChecksum": {change: func(p *Pin) { p.SHA256 = "00" }, want: "channel/t.tgz has SHA-256"},
		"MemberChecksum":  {change: func(p *Pin) { p.MemberSHA256 = "00" }, want: "bin/my-tool has SHA-256"},
		"LibraryChecksum": {change: func(p *Pin) { p.Needs = []Pin{{Registry: p.Registry, Archive: p.Archive, SHA256: "00"}} }, want: "channel/t.tgz has SHA-256"},
		"NoSuchMember":    {change: func(p *Pin) { p.Member = "none" }, want: "no file none"},
		"NotELF":          {change: func(p *Pin) { p.StackSize = 1 }, want: "ELF"},
		"NoSuchArchive":   {change: func(p *Pin) { p.Archive = "none.tgz" }, want: "404", unavailable: true},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			pin, _ := served(t, "t.tgz", tgz(t, []byte("program")))
			tc.change(&pin)
			_, err := ensure(t, pin)
			if err == nil || !strings.Contains(err.Error(), tc.want) || errors.Is(err, ErrUnavailable) != tc.unavailable {
				t.Errorf("got %v, want %q (unavailable: %t)", err, tc.want, tc.unavailable)
			}
			left, err := filepath.Glob(filepath.Join(os.Getenv("WEFT_TOOL_CACHE"), "*", "*"))
			if len(left) > 0 || err != nil {
				t.Errorf("the cache holds %v (%v)", left, err)
			}
		})
	}
}

func TestWithoutAPin(t *testing.T) {
	p := Program{Name: "my-tool", Version: "1.2", Help: "the manual"}
	_, err := p.Ensure(t.Context(), io.Discard)
	if want := "install version 1.2 (see the manual), then put it on PATH or set MY_TOOL_EXEC"; !errors.Is(err, ErrUnavailable) || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v, want advice to %s", err, want)
	}
}

func TestUsersCopyComesFirst(t *testing.T) {
	pin, requests := served(t, "t.tgz", nil)
	own, err := os.Executable()
	must(t, err)
	t.Setenv("MY_TOOL_EXEC", own)
	if got, err := ensure(t, pin); got != own || requests.Load() != 0 {
		t.Errorf("got %q, %v after %d requests; want %q and none", got, err, requests.Load(), own)
	}
}

func TestStackSize(t *testing.T) {
	program := func(stack uint64) []byte {
		header := elf.Header64{Phoff: 64, Phentsize: 56, Phnum: 2}
		copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
		var buf bytes.Buffer
		must(t, binary.Write(&buf, binary.LittleEndian, header), binary.Write(&buf, binary.LittleEndian, []elf.Prog64{
			{Type: uint32(elf.PT_LOAD), Memsz: 5},
			{Type: uint32(elf.PT_GNU_STACK), Memsz: stack, Align: 16},
		}))
		return buf.Bytes()
	}
	pin, _ := served(t, "t.tgz", tgz(t, program(0)))
	pin.MemberSHA256 = fmt.Sprintf("%x", sha256.Sum256(program(0)))
	pin.StackSize = 8 << 20
	wantInstalled(t, pin, program(8<<20))
}

func TestHeavyGoTool(t *testing.T) {
	t.Setenv("WEFT_TOOL_CACHE", t.TempDir())
	p := Program{Name: "my-tool-1.2", Module: t.TempDir(), Heavy: true, LinkFlags: "-X main.version=v1.2.3"}
	must(t,
		os.WriteFile(filepath.Join(p.Module, "go.mod"), []byte("module example.org/m\ngo 1.26\ntool example.org/m"), 0o666),
		os.WriteFile(filepath.Join(p.Module, "main.go"), []byte("package main\nvar version string\nfunc main() { print(version) }"), 0o666),
	)
	path, err := p.Ensure(t.Context(), io.Discard)
	must(t, err)
	if got, err := exec.CommandContext(t.Context(), path).CombinedOutput(); string(got) != "v1.2.3" {
		t.Errorf("the tool printed %q (%v)", got, err)
	}
	t.Setenv("MY_TOOL_1_2_EXEC", path)
	p.Module = filepath.Join(p.Module, "gone")
	if got, err := p.Ensure(t.Context(), io.Discard); got != path {
		t.Errorf("with the variable: got %q (%v), want %q", got, err, path)
	}
}

func TestGoToolIsBuiltOncePerPin(t *testing.T) {
	t.Setenv("WEFT_TOOL_CACHE", t.TempDir())
	p := Program{Name: "my-tool", Module: t.TempDir()}
	for _, step := range []struct{ pin, source, want string }{{"1", "a", "a"}, {"1", "b", "a"}, {"2", "b", "b"}} {
		must(t,
			os.WriteFile(filepath.Join(p.Module, "go.mod"), []byte("module example.org/m\ngo 1.26\ntool example.org/m // "+step.pin), 0o666),
			os.WriteFile(filepath.Join(p.Module, "main.go"), fmt.Appendf(nil, "package main\nfunc main() { print(%q) }", step.source), 0o666),
		)
		path, err := p.Ensure(t.Context(), io.Discard)
		must(t, err)
		if got, err := exec.CommandContext(t.Context(), path).CombinedOutput(); string(got) != step.want {
			t.Errorf("%+v: the tool printed %q (%v)", step, got, err)
		}
	}
}
