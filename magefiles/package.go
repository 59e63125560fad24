//go:build mage

package main

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/magefile/mage/mg"

	"github.com/weft/weft/magefiles/internal/release"
)

// Package makes the files of a release, other than images.
type Package mg.Namespace

// k8sRevision is the patch number of the k8s packages, whose versions begin with their minor.
// Raise it when the generators change what a published one would hold.
const k8sRevision = 1

// All writes the KCL and Pkl packages, the CLI's archives and the VS Code extension to dist/packages.
// WEFT_ARCHIVES limits the platforms, as in linux/amd64,darwin/arm64.
// WEFT_PKL_BASE_URI and WEFT_PKL_BASE_URL say where the Pkl packages will be hosted.
func (Package) All(ctx context.Context) error {
	platforms, err := release.ParsePlatforms(os.Getenv("WEFT_ARCHIVES"))
	if err != nil {
		return fmt.Errorf("WEFT_ARCHIVES: %w", err)
	}
	var manifest release.Manifest
	if manifest.Version, err = release.Version(); err != nil {
		return err
	}
	dir := packagesDir()
	if err := release.RemoveManifest(dir); err != nil {
		return err
	}
	weft, err := buildCLI(ctx, hostPlatform)
	if err != nil {
		return err
	}
	if manifest.KCL, err = gatherSources(ctx, weft, dir, "kcl"); err != nil {
		return err
	}
	hosted, err := packagePkl(ctx, weft, dir)
	if err != nil {
		return err
	}
	archives, err := packageCLI(ctx, dir, manifest.Version, platforms)
	if err != nil {
		return err
	}
	manifest.Files = slices.Concat(hosted, archives)
	return manifest.Write(dir)
}

var hostPlatform = release.Platform{OS: runtime.GOOS, Arch: runtime.GOARCH}

func packagesDir() string {
	if dir := os.Getenv("WEFT_PACKAGES_DIR"); dir != "" {
		return dir
	}
	return filepath.Join("dist", "packages")
}

// buildCLI keeps each platform's program, so that Go can skip a link that would change nothing.
func buildCLI(ctx context.Context, p release.Platform) (string, error) {
	program, err := filepath.Abs(filepath.Join("dist", "cli", p.OS+"_"+p.Arch, p.Program()))
	if err != nil {
		return "", err
	}
	return program, release.Build(ctx, p.OS, p.Arch, "./tools/weft", program)
}

// gatherSources puts a language's libraries, and a k8s package for each built-in minor, in dir/LANG.
func gatherSources(ctx context.Context, weft, dir, lang string) ([]release.Package, error) {
	libraries, err := os.ReadDir(filepath.Join(lang, "packages"))
	if err != nil {
		return nil, err
	}
	var packages []release.Package
	for _, library := range libraries {
		if !library.IsDir() {
			continue
		}
		// A library keeps its own version, by which the programs know the copy that they carry.
		p := release.Package{Name: library.Name(), Dir: path.Join(lang, library.Name())}
		if err := os.RemoveAll(filepath.Join(dir, p.Dir)); err != nil {
			return nil, err
		}
		if err := os.CopyFS(filepath.Join(dir, p.Dir), os.DirFS(filepath.Join(lang, "packages", p.Name))); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	// Asking the package builtin would make every target wait for Kubernetes to compile.
	archives, err := filepath.Glob(filepath.Join("schemas", "builtin", "data", "*[0-9].zip"))
	if err != nil {
		return nil, err
	}
	for _, archive := range archives {
		minor := strings.TrimSuffix(filepath.Base(archive), ".zip")
		p := release.Package{Name: "k8s", Dir: path.Join(lang, "k8s-"+minor), Version: fmt.Sprintf("%s.%d", minor, k8sRevision)}
		if err := os.RemoveAll(filepath.Join(dir, p.Dir)); err != nil {
			return nil, err
		}
		if err := run(ctx, ".", nil, weft, "import", "k8s:"+minor, "--lang", lang, "--name", p.Name, "-o", filepath.Join(dir, p.Dir)); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
}

// packagePkl writes what an https server must host, and returns those files.
func packagePkl(ctx context.Context, weft, dir string) ([]string, error) {
	const hosted = "pkl/hosted"
	pkl, err := ensure(ctx, "pkl")
	if err != nil {
		return nil, err
	}
	packages, err := gatherSources(ctx, weft, dir, "pkl")
	if err != nil {
		return nil, err
	}
	if err := os.RemoveAll(filepath.Join(dir, hosted)); err != nil {
		return nil, err
	}
	for _, p := range packages {
		args := publishArgs(dir, p, filepath.Join(dir, hosted))
		if base := os.Getenv("WEFT_PKL_BASE_URI"); base != "" {
			args = append(args, "--base-uri", base)
		}
		if base := os.Getenv("WEFT_PKL_BASE_URL"); base != "" {
			args = append(args, "--base-url", base)
		}
		if err := run(ctx, ".", []string{"PKL_EXEC=" + pkl}, weft, args...); err != nil {
			return nil, err
		}
	}
	entries, err := os.ReadDir(filepath.Join(dir, hosted))
	if err != nil {
		return nil, err
	}
	// Backwards, each zip comes before the metadata that leads to it.
	var files []string
	for _, entry := range slices.Backward(entries) {
		if !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, path.Join(hosted, entry.Name()))
		}
	}
	return files, nil
}

// publishArgs returns the arguments with which weft publishes a package below dir.
func publishArgs(dir string, p release.Package, destination string) []string {
	args := []string{"publish", filepath.Join(dir, p.Dir), destination}
	if p.Version != "" {
		args = append(args, "--version", p.Version)
	}
	return args
}

// packageCLI writes an archive for each platform, the extension, and then their checksums, and returns those files.
func packageCLI(ctx context.Context, dir, version string, platforms []release.Platform) ([]string, error) {
	const folder = "cli"
	if err := os.RemoveAll(filepath.Join(dir, folder)); err != nil {
		return nil, err
	}
	prefix := path.Join(folder, "weft_"+strings.TrimPrefix(version, "v"))
	extension, checksums := prefix+"_vscode.vsix", prefix+"_checksums.txt"
	files, archives := []string{extension}, []string{filepath.Join(dir, extension)}
	if err := release.BuildExtension(ctx, version, archives[0]); err != nil {
		return nil, err
	}
	for _, p := range platforms {
		program, err := buildCLI(ctx, p)
		if err != nil {
			return nil, err
		}
		file := path.Join(folder, p.ArchiveName(version))
		archive := filepath.Join(dir, file)
		if err := release.WriteArchive(archive, program, "LICENSE", "NOTICE"); err != nil {
			return nil, err
		}
		files, archives = append(files, file), append(archives, archive)
	}
	return append(files, checksums), release.WriteChecksums(filepath.Join(dir, checksums), archives)
}
