// Package release makes the files of a release: programs, their archives, the VS Code extension, and checksums.
//
// A release is a function of the source, the Go toolchain and [Version]. Programs are built without
// paths, cgo or the state of git, and archives carry fixed times, modes and owners, so that anyone can
// build a tag again and compare checksums. Start at [Build].
package release

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/weft/weft/internal/testenv"
)

// versionSymbol is the variable that "weft version" prints.
const versionSymbol = "github.com/weft/weft/tools/internal/cli.version"

// Version returns the version to release, such as v1.2.3: WEFT_VERSION, else the tag of a checkout
// without changes, else v0.0.0-dev with the commit. Without its v, it is also a valid package version;
// with or without, an image tag.
func Version() (string, error) {
	root, err := testenv.FindRoot()
	if err != nil {
		return "", err
	}
	return versionOf(root, os.Getenv("WEFT_VERSION"))
}

func versionOf(root, given string) (string, error) {
	if given != "" {
		version := "v" + strings.TrimPrefix(given, "v")
		if !isVersion(version) {
			return "", fmt.Errorf("WEFT_VERSION is %q; want a version such as v1.2.3 or v1.2.3-rc.1", given)
		}
		return version, nil
	}
	const development = "v0.0.0-dev"
	if _, err := os.Stat(filepath.Join(root, ".git")); os.IsNotExist(err) {
		return development, nil // A source archive has no history.
	}
	commit, err := git(root, "rev-parse", "--short=12", "HEAD")
	if err != nil {
		return "", err
	}
	changes, err := git(root, "status", "--porcelain")
	if err != nil {
		return "", err
	}
	// The g keeps a hash of digits from being read as a number, which may not begin with 0.
	if changes != "" {
		return development + ".g" + commit + ".dirty", nil
	}
	tags, err := git(root, "tag", "--points-at", "HEAD")
	if err != nil {
		return "", err
	}
	highest := ""
	for tag := range strings.FieldsSeq(tags) {
		if isVersion(tag) && semver.Compare(tag, highest) > 0 {
			highest = tag
		}
	}
	if highest == "" {
		return development + ".g" + commit, nil
	}
	return highest, nil
}

// isVersion refuses short forms, and build metadata, whose + cannot be in an image's tag.
func isVersion(v string) bool { return semver.IsValid(v) && semver.Canonical(v) == v }

func git(dir string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("cannot learn the version from git; set WEFT_VERSION: %w\n%s", err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// Build compiles mainPackage, such as ./tools/weft, for a platform, with [Version] stamped in.
// The package is relative to the top of the checkout, and outputFile to the working folder.
func Build(ctx context.Context, goos, goarch, mainPackage, outputFile string) error {
	version, err := Version()
	if err != nil {
		return err
	}
	root, err := testenv.FindRoot()
	if err != nil {
		return err
	}
	output, err := filepath.Abs(outputFile)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "==> go build %s (%s/%s, %s)\n", mainPackage, goos, goarch, version)
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false",
		"-ldflags=-s -w -X "+versionSymbol+"="+version, "-o", output, mainPackage)
	cmd.Dir = root
	// Without the workspace, dependencies have the versions that go install would use. The rest
	// overrides settings of the host that would change the program; an empty GOFLAGS would not.
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch,
		"GOFLAGS=-mod=readonly", "GOAMD64=v1", "GOARM64=v8.0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build %s for %s/%s: %w\n%s", mainPackage, goos, goarch, err, out)
	}
	return nil
}
