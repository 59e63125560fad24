package toolchain

import (
	"context"
	"io"
	"path"
	"path/filepath"
)

// A NodePackage is a pinned package of npm.
type NodePackage struct{ Name, Version, SHA256 string }

// ExtensionPackages are the dependencies of editors/vscode/package.json, and all of theirs.
var ExtensionPackages = []NodePackage{
	{"@isaacs/nonrecursive-glob-match", "1.1.14", "4af8d31b918f985641bf6defbe90a6985e505e0fd227734827483ba1e5f2d296"},
	{"balanced-match", "4.0.4", "9025508d9125eee531bbc49ce3ae560183975ad595f058c378bd56af4152fb16"},
	{"brace-expansion", "5.1.6", "b48af9ac230f8fc465a12e6d71dc825fad1816d006e8bddbb324d96b80ec85d5"},
	{"minimatch", "11.0.31", "fbfb998d076616014b0c0a0c6c5a7ec497cf86e94fbd5d38e5acd7af0a341f6f"},
	{"semver", "7.8.6", "c6584c324e8b1e5d0403c6c16ee2b25dd61567c13f0449a58820350c21cd71bf"},
	{"vscode-jsonrpc", "10.0.2", "353a714a8db21f2e015a0cbbf3bd97a848650822845b8f71b447b38de2ea16a5"},
	{"vscode-languageclient", "12.0.0", "4d9abb97dbfc93ffae4892373c10debd1926bf2af89df00281a4f30e28f33f91"},
	{"vscode-languageserver-protocol", "3.18.7", "bea7ad2832c19817803aa1dee7fe5e5052f9c6d055289f3598a64e13db6fbbf1"},
	{"vscode-languageserver-textdocument", "1.0.16", "3d00e3f62041ffb10b220a14b057116a9812ee41e04cc7eef12a78ca46302599"},
	{"vscode-languageserver-types", "3.18.6", "6060109abc144d5179a4fbac98344d53e4cf10e928d6059f703f6f3ae0f62ed8"},
}

// Files returns the folder that holds the package's files. None of its scripts is run.
func (p NodePackage) Files(ctx context.Context, log io.Writer) (string, error) {
	name := path.Base(p.Name)
	pin := Pin{Registry: npm, Archive: p.Name + "/-/" + name + "-" + p.Version + ".tgz", SHA256: p.SHA256}
	dir, err := unpacked(ctx, name, p.Version, []Pin{pin}, log)
	return filepath.Join(dir, "package"), err
}
