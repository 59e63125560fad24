package release

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/magefiles/internal/toolchain"
)

// BuildExtension writes the VS Code extension as a .vsix: its code bundled with the pinned packages, and their licences.
func BuildExtension(ctx context.Context, version, outputFile string) error {
	root, err := testenv.FindRoot()
	if err != nil {
		return err
	}
	source := filepath.Join(root, "editors", "vscode")
	members, err := readMembers(filepath.Join(source, "README.md"), filepath.Join(root, "LICENSE"), filepath.Join(root, "NOTICE"))
	if err != nil {
		return err
	}
	// In a copy, the bundle takes nothing from a developer's node_modules, and names no folder of this machine.
	scratch, err := os.MkdirTemp("", "weft-extension-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := os.CopyFS(filepath.Join(scratch, "src"), os.DirFS(filepath.Join(source, "src"))); err != nil {
		return err
	}
	for _, p := range toolchain.ExtensionPackages {
		dir, err := p.Files(ctx, os.Stderr)
		if err != nil {
			return err
		}
		if err := os.CopyFS(filepath.Join(scratch, "node_modules", p.Name), os.DirFS(dir)); err != nil {
			return err
		}
		terms, err := licences(dir, path.Join("third-party", p.Name+"-"+p.Version))
		if err != nil {
			return err
		}
		members = append(members, terms...)
	}
	code, err := bundle(ctx, scratch, filepath.Join(source, "tsconfig.json"))
	if err != nil {
		return err
	}
	manifest, err := os.ReadFile(filepath.Join(source, "package.json"))
	if err != nil {
		return err
	}
	archive, err := vsix(manifest, version, append(members, member{"extension.js", 0o644, code}))
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "==>", outputFile)
	return output.Replace(outputFile, archive)
}

// licences returns the licences and notices of the package in dir, as members below folder.
func licences(dir, folder string) ([]member, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if name := strings.ToLower(entry.Name()); strings.HasPrefix(name, "licen") || strings.Contains(name, "notice") {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no licence to ship", dir)
	}
	members, err := readMembers(files...)
	for i := range members {
		members[i].name = path.Join(folder, members[i].name)
	}
	return members, err
}

// bundle returns src/extension.ts of dir, with all that it imports, as one script.
func bundle(ctx context.Context, dir, tsconfig string) ([]byte, error) {
	program, err := toolchain.Find("esbuild")
	if err != nil {
		return nil, err
	}
	esbuild, err := program.Ensure(ctx, os.Stderr)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, esbuild, "src/extension.ts", "--bundle", "--platform=node", "--target=node20", "--external:vscode", "--tsconfig="+tsconfig)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	code, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot bundle the extension: %w", err)
	}
	return code, nil
}
