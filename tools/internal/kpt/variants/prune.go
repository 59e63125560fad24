package variants

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/internal/yamllayout"
)

// stale finds the folders that the input's sets and variants own but no longer want.
func (in *Input) stale(all []*Variant, opts Options) (outcomes []Outcome, _ error) {
	owners, wanted, above := map[string]bool{}, map[string]bool{}, map[string]bool{}
	doubts := map[string]string{} // By owner, the place of a target that selects nothing.
	for _, s := range in.sets {
		owner := path.Join("PackageVariantSet", s.meta.Namespace, s.meta.Name)
		if owners[owner] = true; len(in.emptyTargets(s)) > 0 {
			doubts[owner] = in.emptyTargets(s)[0].Node.Pos().String()
		}
	}
	for _, v := range all {
		// One variant of a set does not speak for the others.
		if v.Metadata.Labels[setLabel] == "" {
			owners[v.owner()] = true
		}
		wanted[strings.ToLower(v.folder())] = true
		for dir := path.Dir(v.folder()); dir != "."; dir = path.Dir(dir) {
			above[dir] = true
		}
	}
	var refusals []error
	fsys := os.DirFS(opts.Dir)
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == "." && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || !entry.IsDir():
			return err
		case wanted[strings.ToLower(name)] || output.IsReserved(entry.Name()):
			return fs.SkipDir
		}
		notes := notesOf(fsys, name)
		if !owners[notes[ownerNote]] || notes[folderNote] != name { // A copy is the user's.
			return nil
		}
		if above[name] {
			return fmt.Errorf("a destination is inside %s, which was a variant; remove or prune that first", name)
		}
		if !opts.Prune {
			outcomes = append(outcomes, Outcome{Folder: name, Action: Stale})
			return fs.SkipDir
		}
		dir := filepath.Join(opts.Dir, filepath.FromSlash(name))
		files, err := kptfile.ReadDir(dir, true)
		if err != nil {
			return err
		}
		keep := notes[deletionNote] == orphan
		if inner := variantWithin(fsys, name, files); inner != "" && !keep {
			return fmt.Errorf("%s cannot be deleted, as it holds the variant %s; move or prune that first", dir, inner)
		}
		if doubt := doubts[notes[ownerNote]]; doubt != "" {
			refusals = append(refusals, fmt.Errorf("%s may be unwanted only because the target at %s selects nothing", dir, doubt))
		}
		if err := checkUnedited(files); err != nil && !keep {
			refusals = append(refusals, fmt.Errorf("%s %w", dir, err))
		}
		o, err := prune(name, files, keep)
		if outcomes = append(outcomes, o); err != nil {
			return err
		}
		return fs.SkipDir
	})
	if err == nil && len(refusals) > 0 && !opts.Force {
		err = fmt.Errorf("%w\nnothing was changed; to prune all the same, add --force", errors.Join(refusals...))
	}
	return outcomes, err
}

// variantWithin returns the first variant below a folder that has these files, or "".
func variantWithin(fsys fs.FS, folder string, files kptfile.Files) string {
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if dir := path.Join(folder, path.Dir(file)); path.Base(file) == kptfile.Name && dir != folder && notesOf(fsys, dir)[folderNote] == dir {
			return dir
		}
	}
	return ""
}

// checkUnedited returns, in words that follow a folder's name, why it may hold the user's work.
func checkUnedited(files kptfile.Files) error {
	saved, err := decodeState(files[StateName])
	if err != nil {
		return fmt.Errorf("may have local edits, as its %s cannot be read", StateName)
	}
	edited := slices.Concat(saved.edited, changed(saved.rendered, withoutState(files)))
	if slices.Sort(edited); len(edited) > 0 {
		return fmt.Errorf("has local edits in %s", strings.Join(slices.Compact(edited), ", "))
	}
	return nil
}

// notesOf returns the annotations of a folder's Kptfile. One that cannot be read proves no ownership.
func notesOf(fsys fs.FS, dir string) map[string]string {
	if data, err := fs.ReadFile(fsys, path.Join(dir, kptfile.Name)); err == nil {
		if k, err := kptfile.Parse(kptfile.Name, data); err == nil {
			return k.Metadata.Annotations
		}
	}
	return nil
}

func prune(folder string, before kptfile.Files, keep bool) (Outcome, error) {
	if !keep {
		return Outcome{Folder: folder, Action: Deleted, Edits: before.Edits(nil)}, nil
	}
	after := withoutState(before)
	err := rewrite(after, kptfile.Name, func(k *yaml.Node) error {
		yamllayout.DeleteAnnotations(k, func(key string) bool { return key == ownerNote || key == folderNote || key == deletionNote })
		return nil
	})
	return Outcome{Folder: folder, Action: Orphaned, Edits: before.Edits(after)}, err
}

func withoutState(files kptfile.Files) kptfile.Files {
	files = maps.Clone(files)
	delete(files, StateName)
	return files
}
