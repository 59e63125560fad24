//go:build release

package release

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// extension checks that the VS Code extension is listed, and has its version, its client library and the licences.
func extension(t *testing.T, packages, version string) {
	read := func(files fs.FS, name string) string {
		data, err := fs.ReadFile(files, name)
		check(t, err)
		return string(data)
	}
	prefix := "weft_" + version[1:]
	name := prefix + "_vscode.vsix"
	contains(t, read(os.DirFS(packages), "release.json"), `"cli/`+name+`"`)
	contains(t, read(os.DirFS(packages), "cli/"+prefix+"_checksums.txt"), name)

	vsix, err := zip.OpenReader(filepath.Join(packages, "cli", name))
	check(t, err)
	defer vsix.Close()
	contains(t, read(vsix, "extension/package.json"), `"version": "`+version[1:]+`"`, `"main": "./extension.js"`)
	contains(t, read(vsix, "extension/extension.js"), `"weft/preview"`, `"textDocument/didOpen"`)
	contains(t, read(vsix, "extension/LICENSE.txt"), "Apache License")
	licences, err := fs.Glob(vsix, "extension/third-party/vscode-languageclient-*/License.txt")
	check(t, err)
	same(t, 1, len(licences))
}
