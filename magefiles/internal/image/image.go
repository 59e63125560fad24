// Package image makes Weft's container images without a daemon, and pushes them.
//
// An image is a few layers, each a tree of files with fixed times, modes and owners,
// so the same parts give the same digest. No base image is pulled: the C library and
// git come from pinned Debian packages, of which only the files that ELF headers ask
// for are kept. The three images share the layers of the system and of the runtimes.
// Start at [Build]; [Write] saves the result, and [Push] publishes what was saved.
package image

import (
	"bytes"
	"context"
	"debug/elf"
	_ "embed" // For package.yaml.
	"fmt"
	"io"
	"os"
	"path/filepath"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"golang.org/x/sync/errgroup"
)

// A Spec is one of the images.
type Spec struct {
	Name string
	// Program is the entry point, and the last element of its main package.
	Program string

	user, description string
	// shell adds bash, and function makes the image a Crossplane package.
	shell, function bool
}

// Specs lists the images. Users are numbers, as only so can a kubelet tell that they are not root.
var Specs = []Spec{
	// Argo CD runs plugins as 999.
	{Name: "weft", Program: "weft", user: "999:999", shell: true, description: "Typed Kubernetes configuration in KCL and Pkl"},
	{Name: "weft-krm", Program: "weft-krm", user: "65534:65534", description: "The KRM function that runs KCL and Pkl programs"},
	{Name: "function-weft", Program: "weft-crossplane", user: "2000:2000", function: true, description: "The Crossplane function that runs KCL and Pkl programs"},
}

var architectures = map[string]struct {
	machine elf.Machine
	triplet string
}{
	"amd64": {elf.EM_X86_64, "x86_64-linux-gnu"},
	"arm64": {elf.EM_AARCH64, "aarch64-linux-gnu"},
}

// Parts are what the images of one architecture are made from. Paths are the host's.
type Parts struct {
	Arch, Version string
	// Base names an image to use instead of the pinned Debian files.
	Base string
	// Programs is a folder with the entry points.
	Programs string
	// Libraries is a folder that writelibraries filled.
	Libraries string
	// Pkl is the pkl command, and KCL the native library of version KCLVersion.
	Pkl, KCL, KCLVersion string
	// Licences are files to ship with Weft.
	Licences []string
}

const (
	binDir       = "usr/local/bin"
	kclDir       = "opt/weft/kcl"
	librariesDir = "opt/weft/libraries"
)

//go:embed package.yaml
var packageYAML []byte

// Build returns each image of [Specs] by its name, and reports downloads on log.
func Build(ctx context.Context, parts Parts, log io.Writer) (map[string]v1.Image, error) {
	trees, err := parts.trees(ctx, log)
	if err != nil {
		return nil, err
	}
	var group errgroup.Group
	layers := map[string]*mutate.Addendum{}
	for name, t := range trees {
		added := &mutate.Addendum{History: v1.History{CreatedBy: "weft: " + name}}
		layers[name] = added
		group.Go(func() (err error) {
			added.Layer, err = t.layer()
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	base, err := parts.base(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot use the base %s: %w", parts.Base, err)
	}
	images := map[string]v1.Image{}
	for _, spec := range Specs {
		if images[spec.Name], err = spec.assemble(base, layers, parts); err != nil {
			return nil, fmt.Errorf("cannot make the image %s: %w", spec.Name, err)
		}
	}
	return images, nil
}

// trees returns the content of every layer by its name.
func (p Parts) trees(ctx context.Context, log io.Writer) (map[string]tree, error) {
	trees := map[string]tree{
		"runtimes": {
			// With these beside the library, kcl-go has nothing to write.
			kclDir + "/install.lock": file(nil),
			kclDir + "/kcl.version":  file([]byte(p.KCLVersion + "-linux-" + p.Arch)),
			"tmp":                    folder(0o1777),
		},
		"libraries": {},
		"package":   {"package.yaml": file(packageYAML)},
	}
	type binary struct{ layer, to, from string }
	binaries := []binary{{"runtimes", binDir + "/pkl", p.Pkl}, {"runtimes", kclDir + "/libkcl.so", p.KCL}}
	for _, spec := range Specs {
		trees[spec.Program] = tree{}
		binaries = append(binaries, binary{spec.Program, binDir + "/" + spec.Program, filepath.Join(p.Programs, spec.Program)})
	}
	var own []tree
	for _, b := range binaries {
		data, err := os.ReadFile(b.from)
		if err != nil {
			return nil, err
		}
		if object, err := elf.NewFile(bytes.NewReader(data)); err != nil || object.Machine != architectures[p.Arch].machine {
			return nil, fmt.Errorf("%s is not built for linux/%s", b.from, p.Arch)
		}
		trees[b.layer][b.to] = program(data)
		own = append(own, tree{b.to: program(data)})
	}
	for _, name := range p.Licences {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		trees["libraries"]["usr/share/doc/weft/"+filepath.Base(name)] = file(data)
	}
	if err := trees["libraries"].addFolder(librariesDir, p.Libraries); err != nil {
		return nil, err
	}
	if p.Base != "" {
		return trees, nil
	}
	pool, err := openPool(ctx, p.Arch, log)
	if err != nil {
		return nil, err
	}
	if trees["system"], err = pool.system(own...); err != nil {
		return nil, err
	}
	trees["shell"], err = pool.shell(trees["system"])
	return trees, err
}
