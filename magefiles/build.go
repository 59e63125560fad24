//go:build mage

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/magefile/mage/mg"

	"github.com/weft/weft/magefiles/internal/image"
	"github.com/weft/weft/magefiles/internal/release"
	"github.com/weft/weft/magefiles/internal/toolchain"
)

// Build makes what users install.
type Build mg.Namespace

const binDir = "dist/bin/"

// mains are the packages of the programs that are shipped.
var mains = []string{"./tools/weft", "./functions/weft-krm", "./functions/weft-crossplane"}

// All builds the programs and the images.
func (Build) All(ctx context.Context) {
	mg.SerialCtxDeps(ctx, Build.Binaries, Build.Images)
}

// Binaries builds the programs into dist/bin.
func (Build) Binaries(ctx context.Context) error {
	return buildPrograms(ctx, runtime.GOOS, runtime.GOARCH, binDir)
}

// VSCode builds the VS Code extension alone, as dist/weft.vsix.
func (Build) VSCode(ctx context.Context) error {
	version, err := release.Version()
	if err != nil {
		return err
	}
	return release.BuildExtension(ctx, version, filepath.Join("dist", "weft.vsix"))
}

// Images builds the images into dist/images, for each of WEFT_IMAGE_ARCH, on WEFT_IMAGE_BASE if it is set.
func (Build) Images(ctx context.Context) error {
	version, err := release.Version()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "weft-images-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	libraries := filepath.Join(scratch, "libraries")

	// What is missing is said before minutes are spent on compiling.
	var all []image.Parts
	for _, arch := range slices.Compact(slices.Sorted(strings.SplitSeq(cmp.Or(os.Getenv("WEFT_IMAGE_ARCH"), "amd64"), ","))) {
		parts := image.Parts{Arch: arch, Version: version, Base: os.Getenv("WEFT_IMAGE_BASE"), Libraries: libraries, Licences: []string{"LICENSE", "NOTICE"}}
		if err := findRuntimes(ctx, &parts); err != nil {
			return fmt.Errorf("cannot build images for linux/%s: %w", arch, err)
		}
		all = append(all, parts)
	}
	if err := run(ctx, ".", []string{"GOWORK=off"}, "go", "run", "-trimpath", "./functions/internal/writelibraries", libraries); err != nil {
		return err
	}
	images := map[string][]v1.Image{}
	for _, parts := range all {
		if runtime.GOOS == "linux" && runtime.GOARCH == parts.Arch {
			parts.Programs = binDir
			mg.CtxDeps(ctx, Build.Binaries)
		} else {
			parts.Programs = filepath.Join(scratch, parts.Arch)
			if err := buildPrograms(ctx, "linux", parts.Arch, parts.Programs); err != nil {
				return err
			}
		}
		built, err := image.Build(ctx, parts, os.Stderr)
		if err != nil {
			return fmt.Errorf("cannot build images for linux/%s: %w", parts.Arch, err)
		}
		for name, one := range built {
			images[name] = append(images[name], one)
		}
	}
	for _, spec := range image.Specs {
		file := filepath.Join("dist", "images", spec.Name+".tar")
		fmt.Fprintln(os.Stderr, "==>", file)
		if err := image.Write(file, "ghcr.io/weft/"+spec.Name+":"+version, images[spec.Name]...); err != nil {
			return fmt.Errorf("cannot write %s: %w", file, err)
		}
	}
	return nil
}

func buildPrograms(ctx context.Context, goos, goarch, dir string) error {
	for _, main := range mains {
		file := filepath.Join(dir, path.Base(main))
		if goos == "windows" {
			file += ".exe"
		}
		if err := release.Build(ctx, goos, goarch, main, file); err != nil {
			return err
		}
	}
	return nil
}

// findRuntimes fills in pkl and the KCL library for the architecture of parts.
func findRuntimes(ctx context.Context, parts *image.Parts) error {
	if _, err := toolchain.Debs(parts.Arch); err != nil {
		return err
	}
	variable := "WEFT_IMAGE_PKL_" + strings.ToUpper(parts.Arch)
	if parts.Pkl = os.Getenv(variable); parts.Pkl == "" {
		pkl, err := toolchain.Find("pkl")
		if err != nil {
			return err
		}
		if parts.Pkl, err = pkl.Pinned(ctx, "linux/"+parts.Arch, os.Stderr); errors.Is(err, toolchain.ErrUnavailable) {
			return fmt.Errorf("%w; get it from %s, and set %s to its path", err, pkl.Help, variable)
		} else if err != nil {
			return err
		}
	}
	// The module that the programs link holds the library of every platform, and go.sum pins it.
	download := exec.CommandContext(ctx, "go", "mod", "download", "-json", "kcl-lang.io/lib")
	download.Env, download.Stderr = append(download.Environ(), "GOWORK=off"), os.Stderr
	out, err := download.Output()
	var module struct{ Dir, Version string }
	if err := cmp.Or(err, json.Unmarshal(out, &module)); err != nil {
		return fmt.Errorf("cannot find the KCL runtime: %w\n%s", err, out)
	}
	parts.KCL, parts.KCLVersion = filepath.Join(module.Dir, "go", "lib", "linux-"+parts.Arch, "libkcl.so"), module.Version
	return nil
}
