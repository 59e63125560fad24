package publish

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/kcl"
	"github.com/weft/weft/tools/internal/render/knit"
	"github.com/weft/weft/tools/internal/render/project"
)

type kclMod struct {
	Package struct {
		Name, Version, Description string
		Include, Exclude           []string
	}
	// A dependency is a version or a table.
	Dependencies map[string]any
}

func (j *job) kcl(ctx context.Context) error {
	place := filepath.Join(j.dir, kclManifest)
	mod, err := readKCLMod(place)
	if err != nil {
		return err
	}
	name, version := cmp.Or(j.Name, mod.Package.Name), j.version(mod.Package.Version)
	if err := checkIdentity(place, name, version); err != nil {
		return err
	}
	files, err := j.kclFiles(ctx, mod)
	if err != nil {
		return err
	}
	manifest := &files[slices.IndexFunc(files, func(f file) bool { return f.path == kclManifest })]
	if err := j.keepMain(ctx, files, manifest); err != nil {
		return err
	}
	if name != mod.Package.Name || version != mod.Package.Version {
		// Users take the name and the version from there.
		if manifest.data, err = withKeys(manifest.data, "package", map[string]any{"name": name, "version": version}); err != nil {
			return err
		}
	}
	plain, err := tarOf(files)
	if err != nil {
		return err
	}
	title := name + "_" + version + ".tgz"
	archive, layer := layerOf(plain, ocispec.AnnotationTitle, title)
	if !j.dest.registry {
		return j.writeFile(filepath.Join(j.dest.path, title), archive)
	}
	j.Fetch.Logins = kcl.Logins()
	return j.push(ctx, version, ocispec.Manifest{
		ArtifactType: layer.MediaType,
		Config:       ocispec.DescriptorEmptyJSON,
		Layers:       []ocispec.Descriptor{layer},
		Annotations: map[string]string{
			"org.kcllang.package.name":        name,
			"org.kcllang.package.version":     version,
			"org.kcllang.package.description": mod.Package.Description,
			"org.kcllang.package.sum":         kclSum(files),
		},
	}, ocispec.DescriptorEmptyJSON.Data, archive)
}

// keepMain sees to it that a package's main.k can run. In a project that file is a program of its own, but a package
// runs it with all those beside it. Where they do not fit together, the kcl.mod that is published names it as its entry.
func (j *job) keepMain(ctx context.Context, files []file, mod *file) (err error) {
	entry := engines.KCL.Entry
	isBeside := func(f file) bool {
		return engines.LanguageOf(f.path) == engines.KCL && path.Dir(f.path) == "." && f.path != entry && !engines.KCL.IsTest(f.path)
	}
	if !slices.ContainsFunc(files, isBeside) || !slices.ContainsFunc(files, func(f file) bool { return f.path == entry }) || project.HasEntries(j.dir) {
		return nil
	}
	// Publishing needs no remote dependency, so one that is not at hand ends the check.
	client := j.Fetch
	client.Offline = true
	faults := func() diag.List {
		return diag.Of(compile(ctx, client, knit.Libraries, j.dir, files)).Filter(func(d diag.Diagnostic) bool { return d.Code == diag.CompileError })
	}
	together := faults()
	if len(together) == 0 {
		return ctx.Err()
	}
	if mod.data, err = withKeys(mod.data, "profile", map[string]any{"entries": []string{entry}}); err != nil {
		return err
	}
	if alone := faults(); len(alone) > 0 && !slices.ContainsFunc(alone, together.Has) {
		return append(together, diag.Diagnostic{Pos: diag.Position{File: j.dir}, Message: entry + " compiles neither alone nor with all the files beside it; leave out other programs with --exclude"})
	} else if len(alone) > 0 {
		return alone
	}
	j.Warnings.Addf(together[0].Pos, "", "the package runs only %s, as the files beside it do not compile with it: %s", entry, together[0].Message)
	return ctx.Err()
}

func readKCLMod(place string) (kclMod, error) {
	var mod kclMod
	data, err := os.ReadFile(place)
	if err != nil {
		return mod, err
	}
	if err = toml.Unmarshal(data, &mod); err == nil {
		err = checkGlobs(mod.Package.Include, mod.Package.Exclude)
	}
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return mod, diag.List{{Pos: diag.Position{File: place, Line: syntax.Position.Line}, Message: syntax.Message}}
	} else if err != nil {
		return mod, fmt.Errorf("%s: %w", place, err)
	}
	return mod, nil
}

// kclFiles returns what include and exclude choose, and the path dependencies.
func (j *job) kclFiles(ctx context.Context, mod kclMod) ([]file, error) {
	needed, needs := []string{"."}, newKCLNeeds()
	if err := j.pathDependencies(".", mod, &needed, needs); err != nil {
		return nil, err
	}
	essential := slices.Clone(needed)
	for _, dep := range needed {
		essential = append(essential, path.Join(dep, kclManifest))
	}
	include := mod.Package.Include
	files, err := j.read(ctx, j.dir, filter{named: include, essential: essential, needs: needs.of, skip: func(name string, isDir bool) bool {
		if name == kclManifest {
			return false
		}
		dependency := slices.ContainsFunc(needed, func(dep string) bool { return strings.HasPrefix(name+"/", dep+"/") })
		return matches(mod.Package.Exclude, name) || len(include) > 0 && !isDir && !dependency && !matches(include, name)
	}})
	if err != nil {
		return nil, err
	}
	if len(files) == 1 && j.ignoredAny {
		return nil, fmt.Errorf("git ignores all of %s, so there is nothing to publish", j.dir)
	}
	for _, dep := range needed {
		if !slices.ContainsFunc(files, func(f file) bool { return f.path == dep || f.path == path.Join(dep, kclManifest) }) {
			return nil, fmt.Errorf("the package needs %s, which is hidden or excluded", filepath.Join(j.dir, dep, kclManifest))
		}
	}
	return files, nil
}

// pathDependencies adds those of the package in a folder to needed, at any depth.
// Users find them by the same paths, so each must be inside the package.
func (j *job) pathDependencies(folder string, mod kclMod, needed *[]string, needs *kclNeeds) error {
	needs.addPackage(mod.Package.Name, folder)
	pos := diag.Position{File: filepath.Join(j.dir, folder, kclManifest)}
	for _, key := range slices.Sorted(maps.Keys(mod.Dependencies)) {
		table, _ := mod.Dependencies[key].(map[string]any)
		local, _ := table["path"].(string)
		dep := path.Join(folder, local)
		refuse := func(why string) error {
			return diag.List{{Pos: pos, Field: "dependencies." + key, Message: fmt.Sprintf("the path %q %s", local, why)}}
		}
		if local == "" {
			continue
		}
		if !filepath.IsLocal(dep) || path.IsAbs(local) || filepath.IsAbs(local) {
			return refuse("is absolute or outside the package, where its users will not have it; move it inside, or publish it and depend on that")
		}
		if needs.addPackage(key, dep); slices.Contains(*needed, dep) {
			continue
		}
		*needed = append(*needed, dep)
		if info, err := os.Stat(filepath.Join(j.dir, dep)); err != nil {
			return refuse("does not exist")
		} else if !info.IsDir() {
			continue // An archive.
		}
		inner, err := readKCLMod(filepath.Join(j.dir, dep, kclManifest))
		if err == nil {
			err = j.pathDependencies(dep, inner, needed, needs)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withKeys sets some in a table of a kcl.mod.
func withKeys(data []byte, name string, keys map[string]any) ([]byte, error) {
	all := map[string]any{}
	if err := toml.Unmarshal(data, &all); err != nil {
		return nil, err
	}
	table, ok := all[name].(map[string]any)
	if !ok {
		table = map[string]any{}
		all[name] = table
	}
	maps.Copy(table, keys)
	return toml.Marshal(all)
}

// kclSum is the sum that the kcl command would take of the unpacked package.
func kclSum(files []file) string {
	hash := sha256.New()
	for _, f := range files {
		if !strings.Contains(f.path, ".git") && !strings.Contains(f.path, ".tar") {
			hash.Write(f.data)
		}
	}
	return base64.StdEncoding.EncodeToString(hash.Sum(nil))
}
