package publish

import (
	"archive/tar"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weft/weft/internal/fetch/fetchtest"
)

var login = remote.WithAuth(&authn.Basic{Username: fetchtest.Username, Password: fetchtest.Password})

// base REFERENCE FILE makes a small image like function-weft for two platforms, pushes it, and saves it as an OCI layout in a tar.
func base(ts *testscript.TestScript, _ bool, args []string) {
	var index v1.ImageIndex = empty.Index
	for _, architecture := range []string{"amd64", "arm64"} {
		system, err := crane.Layer(map[string][]byte{"architecture": []byte(architecture)})
		ts.Check(err)
		own, err := crane.Layer(map[string][]byte{"package.yaml": []byte("the base's own"), "only-in-package": nil})
		ts.Check(err)
		image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: architecture, RootFS: v1.RootFS{Type: "layers"}, Config: v1.Config{Entrypoint: []string{"/function"}}})
		ts.Check(err)
		image, err = mutate.Append(image, mutate.Addendum{Layer: system}, mutate.Addendum{Layer: own, Annotations: map[string]string{"io.crossplane.xpkg": "base"}})
		ts.Check(err)
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: architecture}}})
	}
	ref, err := name.ParseReference(args[0])
	ts.Check(err)
	ts.Check(remote.WriteIndex(ref, index, login))

	dir := ts.MkAbs(args[1] + ".d")
	saved, err := layout.Write(dir, empty.Index)
	ts.Check(err)
	ts.Check(saved.AppendIndex(index, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": "v1"})))
	file, err := os.Create(ts.MkAbs(args[1]))
	ts.Check(err)
	archive := tar.NewWriter(file)
	ts.Check(errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), file.Close()))
}

// unpack REFERENCE ARCHITECTURE DIR checks an image, writes its files, and sets its variables with their paths below DIR.
func unpack(ts *testscript.TestScript, _ bool, args []string) {
	ref, err := name.ParseReference(args[0])
	ts.Check(err)
	image, err := remote.Image(ref, login, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: args[1]}))
	ts.Check(err)
	ts.Check(validate.Image(image))
	config, err := image.ConfigFile()
	ts.Check(err)
	dir := ts.MkAbs(args[2])
	for _, pair := range config.Config.Env {
		key, value, _ := strings.Cut(pair, "=")
		ts.Setenv(key, dir+value)
	}
	files := tar.NewReader(mutate.Extract(image))
	for header, err := files.Next(); !errors.Is(err, io.EOF); header, err = files.Next() {
		if ts.Check(err); header.Typeflag == tar.TypeReg {
			data, err := io.ReadAll(files)
			at := filepath.Join(dir, filepath.Clean("/"+header.Name))
			ts.Check(errors.Join(err, os.MkdirAll(filepath.Dir(at), 0o700), os.WriteFile(at, data, 0o600)))
		}
	}
}

// await FILE... waits until programs in the background have made their files.
func await(ts *testscript.TestScript, _ bool, files []string) {
	for deadline := time.Now().Add(time.Minute); len(files) > 0; time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(files[0])); err == nil {
			files = files[1:]
		} else if time.Now().After(deadline) {
			ts.Fatalf("%v", err)
		}
	}
}
