package release

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"encoding/xml"
	"io/fs"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/magefiles/internal/toolchain"
)

func TestVSIX(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "index.js", "")
	if _, err := licences(dir, "third-party/a-1.0"); err == nil {
		t.Error("a package without a licence was taken")
	}
	put(t, dir, "LICENSE", "terms")
	put(t, dir, "thirdpartynotices.txt", "more terms")
	files, err := licences(dir, "third-party/a-1.0")
	check(t, err)
	data, err := vsix([]byte(`{"name": "a", "version": "0.0.0", "description": "<b> & c"}`), "v1.2.3-rc.1", files)
	check(t, err)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	check(t, err)
	content := func(name string) []byte {
		data, err := fs.ReadFile(archive, name)
		check(t, err)
		return data
	}
	var described struct{ Version string }
	check(t, json.Unmarshal(content("extension/package.json"), &described))
	var manifest struct {
		Metadata struct {
			Description string
			Identity    struct {
				Version string `xml:",attr"`
			}
		}
	}
	check(t, xml.Unmarshal(content("extension.vsixmanifest"), &manifest))
	got := []string{
		described.Version, manifest.Metadata.Identity.Version, manifest.Metadata.Description,
		string(content("extension/third-party/a-1.0/LICENSE.txt")), string(content("extension/third-party/a-1.0/thirdpartynotices.txt")),
	}
	if diff := cmp.Diff([]string{"1.2.3-rc.1", "1.2.3-rc.1", "<b> & c", "terms", "more terms"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestExtensionManifest(t *testing.T) {
	var manifest struct {
		Dependencies map[string]string
		Contributes  struct {
			Configuration struct {
				Properties map[string]struct{ Scope string }
			}
		}
	}
	check(t, json.Unmarshal(read(t, filepath.Join(testenv.Root(t), "editors", "vscode", "package.json")), &manifest))
	for _, name := range []string{"weft.path", "weft.trustedFolders", "weft.arguments"} {
		if scope := manifest.Contributes.Configuration.Properties[name].Scope; scope != "machine" {
			t.Errorf("%s has the scope %q; want machine, which an opened folder cannot set", name, scope)
		}
	}
	for name, version := range manifest.Dependencies {
		if !slices.ContainsFunc(toolchain.ExtensionPackages, func(p toolchain.NodePackage) bool { return p.Name == name && p.Version == version }) {
			t.Errorf("%s %s is not pinned", name, version)
		}
	}
}
