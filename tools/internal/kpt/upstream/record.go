package upstream

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/yamllayout"
)

const emptyKptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: package\n"

// A Record is what a Kptfile says of its package's name and source.
type Record struct {
	Name     string
	Upstream kptfile.Git
	Strategy Strategy
	// Lock and Commit say what was fetched. Without a commit there is no lock.
	Lock   kptfile.Git
	Commit string
}

// recordOf returns the record of a Kptfile.
func recordOf(k *kptfile.Kptfile) Record {
	r := Record{Name: k.Metadata.Name}
	if k.Upstream != nil {
		r.Upstream, r.Strategy = k.Upstream.Git, Strategy(k.Upstream.UpdateStrategy)
	}
	if k.UpstreamLock != nil {
		r.Lock, r.Commit = k.UpstreamLock.Git.Git, k.UpstreamLock.Git.Commit
	}
	return r
}

// Record returns the record of a package that was taken from s.
func (s *Snapshot) Record(name string, strategy Strategy) Record {
	lock := s.Upstream
	lock.Ref = s.Ref
	return Record{Name: name, Upstream: s.Upstream, Strategy: cmp.Or(strategy, ResourceMerge), Lock: lock, Commit: s.Commit}
}

// Write gives the Kptfile of a package this record, and keeps its comments. It writes no credentials.
func (r Record) Write(files kptfile.Files) error {
	data := files[kptfile.Name]
	stream, err := krm.ReadFile(kptfile.Name, data)
	if err != nil || stream.Len() != 1 {
		return cmp.Or(err, errors.New("a Kptfile must hold one document"))
	}
	files[kptfile.Name], err = stream.Edit(bytes.HasPrefix(data, []byte(`{"`)), func(root *yaml.Node) error {
		setText(section(root, "metadata", "kind"), "name", r.Name)
		upstream := section(root, "upstream", "metadata")
		if setGit(upstream, r.Upstream); r.Strategy != "" {
			setText(upstream, "updateStrategy", string(r.Strategy))
		}
		if r.Commit == "" {
			yamllayout.Delete(root, "upstreamLock")
			return nil
		}
		lock := section(root, "upstreamLock", "upstream")
		setText(setGit(lock, r.Lock), "commit", r.Commit)
		yamllayout.Delete(lock, "generic")
		return nil
	})
	return err
}

func setGit(parent *yaml.Node, at kptfile.Git) *yaml.Node {
	setText(parent, "type", "git")
	git := section(parent, "git", "type")
	setText(git, "repo", withoutCredentials(at.Repo))
	setText(git, "directory", at.Directory)
	setText(git, "ref", at.Ref)
	return git
}

// section returns the value of a key, which if new follows the key after, if there is that.
func section(parent *yaml.Node, key, after string) *yaml.Node {
	if at := yamllayout.Index(parent, after); at >= 0 && yamllayout.Get(parent, key) == nil {
		parent.Content = slices.Insert(parent.Content, at+2, yamllayout.String(key), &yaml.Node{})
	}
	return yamllayout.Ensure(parent, key)
}

// setText leaves a value such as 1.0 as it is written.
func setText(parent *yaml.Node, key, text string) {
	if n := yamllayout.Get(parent, key); n == nil || n.Value != text {
		yamllayout.Put(parent, text, key)
	}
}
