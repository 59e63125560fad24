package link

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/pkl/internal/scan"
)

// FuzzConfinement gives a confined program any reference to import, read and list.
// Neither the name nor the content of a file outside its folder may come back.
func FuzzConfinement(f *testing.F) {
	const secret, secretName = "8c1f0d-content", "8c1f0d-name"
	top := f.TempDir()
	for name, text := range map[string]string{
		"app/main.pkl": "", "app/sub/a.pkl": "a = 1", "lib/PklProject": "", "lib/a.pkl": "a = 1",
		"a.pkl": secret, "main.pkl": secret, "app2/a.pkl": secret, "out/a.pkl": secret, "out/" + secretName: secret,
	} {
		name = filepath.Join(top, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			f.Fatal(err)
		}
	}
	for name, target := range map[string]string{"app/dir": "../out", "app/file.pkl": "../a.pkl", "app/sub/up": "..", "app/loop": "loop"} {
		if err := os.Symlink(target, filepath.Join(top, name)); err != nil {
			f.Skip(err)
		}
	}
	for _, seed := range []string{
		"sub/a.pkl", "../a.pkl", "../app2/a.pkl", "dir/a.pkl", "dir/*", "file.pkl", "sub/up/../a.pkl", "sub/up/dir/**", "...", ".../a.pkl", "**",
		"TOP/a.pkl", "file://TOP/app/%2e%2e/a.pkl", "file://localhostTOP/out/*", "modulepath:/../a.pkl", "loop/../../a.pkl", "{..,x}/out/*",
		"@lib/../a.pkl", "@lib/../out/*", "package://" + libraryBase + "lib@1.0.0#/../a.pkl", "@", "",
	} {
		f.Add(seed)
	}
	config := engine.Config{Sandbox: &engine.Sandbox{}, Libraries: map[string]func(context.Context) (string, error){
		"lib": func(context.Context) (string, error) { return filepath.Join(top, "lib"), nil },
	}}
	linker := New(config, func(context.Context, *Program, engine.Request, string) (string, error) {
		return `{"file": "` + filePlace(filepath.Join(top, "lib", ProjectFile)).url() + `", "uri": "package://` + libraryBase + `lib@1.0.0"}`, nil
	})
	client := fetch.Client{CacheDir: f.TempDir(), Offline: true}
	f.Fuzz(func(t *testing.T, ref string) {
		if strings.Contains(ref, "8c1f0d") {
			return
		}
		ref = strings.ReplaceAll(ref, "TOP", filepath.ToSlash(top))
		r := linker.newResolver(client, config.Sandbox)
		r.roots = []string{disk.Real(filepath.Join(top, "app"))}
		program, err := r.link(t.Context(), filePlace(filepath.Join(top, "app", "main.pkl")), "")
		if err != nil {
			t.Fatal(err)
		}
		entry := program.modules[0]
		entry.text = "import " + scan.Quote(ref) + "\nimport* " + scan.Quote(ref)
		program.follow(t.Context(), entry)
		run, err := program.Start(engine.Request{Fetch: client})
		if err != nil {
			t.Fatal(err)
		}
		var seen []byte
		for _, m := range program.modules {
			text, _ := run.Module(m.uri) // What is refused is not served.
			seen = append(seen, text...)
		}
		for _, verb := range []string{"get", "list", "uri"} {
			seen = append(seen, run.Resource(t.Context(), run.id+"/0/"+verb+"/"+base64.StdEncoding.EncodeToString([]byte(ref)))...)
		}
		if bytes.Contains(seen, []byte(secret)) || bytes.Contains(seen, []byte(secretName)) {
			t.Errorf("%q reaches outside: %s", ref, seen)
		}
		if (ref == "sub/a.pkl" || ref == "@lib/../a.pkl") && !bytes.Contains(seen, []byte("a = 1")) {
			t.Errorf("%q is not read: %s", ref, seen)
		}
	})
}
