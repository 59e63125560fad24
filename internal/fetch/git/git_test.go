package git_test

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/internal/fetch/fetchtest"
	"github.com/weft/weft/internal/fetch/git"
	"github.com/weft/weft/internal/fetch/unpack"
)

type files = fetchtest.Files

// read returns the file that a source names, and its commit.
func read(t *testing.T, c fetch.Client, source, pin string) (content, commit string, err error) {
	t.Helper()
	s, err := git.Parse(source)
	if err != nil {
		return "", "", err
	}
	c.Options.Backoff = time.Millisecond
	checkout, err := git.Fetch(t.Context(), c, s, pin)
	if err != nil {
		return "", "", err
	}
	data, err := os.ReadFile(checkout.Path)
	return string(data), checkout.Commit, err
}

func TestRefs(t *testing.T) {
	// A server of version 0 gives out no commit by name.
	for name, tc := range map[string]struct{ format, protocol string }{"Usual": {"sha1", "2"}, "OldServer": {"sha1", "0"}, "SHA256": {"sha256", "2"}} {
		t.Run(name, func(t *testing.T) {
			repo := fetchtest.NewRepository(t, "--object-format="+tc.format)
			commits := map[string]string{"0": repo.Commit(files{"d/a": "0"}), "1": repo.Commit(files{"d/a": "1"})}
			repo.Git("tag", "--annotate", "--message", "One", "v1")
			repo.Git("branch", "cafe")
			commits["2"] = repo.Commit(files{"d/a": "2"})
			repo.Git("branch", "v1")
			for ref, want := range map[string]string{
				"": "2", "?ref=main": "2", "?ref=v1": "1", "?ref=refs/heads/v1": "2", "?ref=refs/tags/v1": "1", "?ref=cafe": "1",
				"?ref=" + commits["0"]: "0", "?ref=" + commits["0"][:8]: "0",
			} {
				fetchtest.Isolate(t)
				t.Setenv("GIT_CONFIG_COUNT", "1")
				t.Setenv("GIT_CONFIG_KEY_0", "protocol.version")
				t.Setenv("GIT_CONFIG_VALUE_0", tc.protocol)
				if got, commit, err := read(t, fetch.Client{}, repo.URL+"//d/a"+ref, ""); err != nil || got != want || commit != commits[want] {
					t.Errorf("%q: got %q at %s and %v, want %q", ref, got, commit, err, want)
				}
			}
		})
	}
}

func TestContent(t *testing.T) {
	fetchtest.Isolate(t)
	repo := fetchtest.NewRepository(t)
	const text = "$Format:%H$\n"
	repo.Commit(files{".gitattributes": "a export-ignore export-subst eol=crlf", "a": text, "d/in": "-> ../a", "bad/out": "-> ../../x", "big": strings.Repeat("x", 1<<20)})
	repo.Git("tag", "v1.2.0")
	if _, _, err := read(t, fetch.Client{Unpack: unpack.Options{MaxBytes: 100}}, repo.URL, ""); err == nil || !strings.Contains(err.Error(), "limit of 100 bytes") {
		t.Errorf("got %v, want the limit", err)
	}
	if _, _, err := read(t, fetch.Client{Unpack: unpack.Options{MaxFiles: 6}}, repo.URL, ""); err == nil || !strings.Contains(err.Error(), "limit of 6 files") {
		t.Errorf("got %v, want the limit", err)
	}
	t.Setenv("GIT_OBJECT_DIRECTORY", filepath.Join(t.TempDir(), "absent", "objects"))
	for suffix, want := range map[string]string{
		"//a": text, "//d/in": text,
		"":                                 `the link "bad/out" leads outside the repository`,
		"//bad/out/a":                      `the link "bad/out" leads outside the repository`,
		"//none":                           `has no file or folder "none"`,
		"?ref=v1.2.1":                      `no branch, tag or commit "v1.2.1" (nearest: v1.2.0, main)`,
		"?ref=" + strings.Repeat("ab", 20): "has no such commit",
		"x":                                "there is no such repository",
	} {
		if got, _, err := read(t, fetch.Client{}, repo.URL+suffix, ""); got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %q and %v, want %q", suffix, got, err, want)
		}
	}
	t.Setenv("PATH", t.TempDir())
	if _, _, err := read(t, fetch.Client{Policy: fetch.Refresh}, repo.URL, ""); err == nil || !strings.Contains(err.Error(), "need the git command") {
		t.Errorf("got %v, want to be told of the missing program", err)
	}
}

func TestPrivateServer(t *testing.T) {
	dir := fetchtest.Isolate(t)
	repo := fetchtest.NewRepository(t)
	first := repo.Commit(files{"a": "1"})
	server := fetchtest.ServeTLS(t, fetchtest.Private(repo.Handler()))
	known, source := server.Credentials(), server.URL+"/repo.git//a"
	as := func(user string) string { return strings.Replace(source, "://", "://"+user+"@", 1) }
	expect := func(step string, c fetch.Client, source, pin, want string, wantErr error) {
		t.Helper()
		if got, _, err := read(t, c, source, pin); got != want || !errors.Is(err, wantErr) || err != nil && strings.Contains(err.Error(), fetchtest.Password) {
			t.Errorf("%s: got %q and %v, want %q and %v", step, got, err, want, wantErr)
		}
	}
	// The user's helper would write the password to this file if it were told of it.
	stored := filepath.Join(dir, "..", "stored")
	write(t, os.Getenv("GIT_CONFIG_GLOBAL"), "[credential]\nhelper = store --file "+filepath.ToSlash(stored))

	expect("Alone", fetch.Client{Credentials: known, CacheDir: t.TempDir()}, source, "", "1", nil)
	once := server.Requests.Swap(0)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { expect("Together", fetch.Client{Credentials: known}, source, "", "1", nil) })
	}
	all.Wait()
	repo.Commit(files{"a": "2"})
	expect("PreferCache", fetch.Client{Credentials: known}, source, "", "1", nil)
	expect("Pinned", fetch.Client{Policy: fetch.Refresh}, source, first, "1", nil)
	if got := server.Requests.Load(); got != once {
		t.Errorf("made %d requests, want the %d of one fetch", got, once)
	}
	expect("NoCredentials", fetch.Client{}, source, "", "", fetch.ErrDenied)
	expect("WrongPassword", fetch.Client{}, as("other:"+fetchtest.Password), "", "", fetch.ErrDenied)
	expect("RefreshByURL", fetch.Client{Policy: fetch.Refresh}, as(fetchtest.Username+":"+fetchtest.Password), "", "2", nil)
	expect("PinnedCold", fetch.Client{Credentials: known, CacheDir: t.TempDir()}, source, first, "1", nil)
	expect("PinGone", fetch.Client{Credentials: known}, source, strings.Repeat("ab", 20), "", fetch.ErrMismatch)
	expect("PinDiffers", fetch.Client{}, source+"?ref="+first, strings.Repeat("ab", 20), "", fetch.ErrMismatch)
	expect("Offline", fetch.Client{Credentials: known, Offline: true}, source+"?ref=main", "", "", fetch.ErrOffline)
	if err := filepath.WalkDir(filepath.Dir(dir), func(name string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(name); strings.Contains(string(data), fetchtest.Password) {
			t.Errorf("%s holds the password", name)
		}
		return err
	}); err != nil {
		t.Error(err)
	}

	other := fetchtest.ServeTLS(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, server.URL+r.URL.RequestURI(), http.StatusFound)
	}))
	expect("NotAcrossRedirect", fetch.Client{Credentials: other.Credentials()}, other.URL+"/repo.git//a", "", "", fetch.ErrDenied)

	write(t, stored, "https://"+fetchtest.Username+":"+fetchtest.Password+"@"+server.Host+"\n")
	expect("UsersHelper", fetch.Client{}, source, "", "2", nil)
	expect("UsersHelperByName", fetch.Client{}, as(fetchtest.Username), "", "2", nil)

	t.Setenv("SSL_CERT_FILE", "")
	if _, _, err := read(t, fetch.Client{Policy: fetch.Refresh}, source, ""); err == nil || !strings.Contains(err.Error(), "SSL_CERT_FILE") {
		t.Errorf("got %v, want advice on SSL_CERT_FILE", err)
	}
	server.Close()
	expect("Unreachable", fetch.Client{Credentials: known, Policy: fetch.Refresh}, source, "", "", fetch.ErrUnreachable)
	expect("CachedAfterwards", fetch.Client{Credentials: known}, source, "", "2", nil)
}

func TestFaultyServers(t *testing.T) {
	fetchtest.Isolate(t)
	repo := fetchtest.NewRepository(t)
	repo.Commit(files{"a": "1"})
	repo.Git("update-server-info")
	dumb := fetchtest.Serve(t, http.StripPrefix("/r", http.FileServer(http.Dir(filepath.Join(repo.Dir, ".git")))))
	if got, _, err := read(t, fetch.Client{}, "git::"+dumb.URL+"/r//a", ""); got != "1" {
		t.Errorf("without shallow fetches: got %q and %v", got, err)
	}
	busy := fetchtest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	if _, _, err := read(t, fetch.Client{}, "git::"+busy.URL+"/r", ""); !errors.Is(err, fetch.ErrUnreachable) || busy.Requests.Load() != 3 {
		t.Errorf("got %v after %d requests, want ErrUnreachable after 3", err, busy.Requests.Load())
	}
	silent := fetchtest.Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	c := fetch.Client{Options: fetch.Options{Silence: 100 * time.Millisecond, Attempts: 1}}
	if _, _, err := read(t, c, "git::"+silent.URL+"/r", ""); err == nil || !strings.Contains(err.Error(), "sent nothing") {
		t.Errorf("got %v, want a complaint about silence", err)
	}
}

func write(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestWhatIsNotFetched(t *testing.T) {
	fetchtest.Isolate(t)
	repo := fetchtest.NewRepository(t)
	commit := repo.Commit(files{"d/a": "1", "big.yaml": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"})
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+commit+",d/sub")
	repo.Git("commit", "--message", "Add a submodule")
	for path, want := range map[string]string{
		"d/sub": `"d/sub" is a submodule`, "d/sub/crds": `"d/sub" is a submodule`, "d/none/x": "has no file or folder", "big.yaml": "is kept in Git LFS",
	} {
		if _, _, err := read(t, fetch.Client{}, repo.URL+"//"+path, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}
