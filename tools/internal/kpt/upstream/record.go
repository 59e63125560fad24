package upstream

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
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

// Write returns a Kptfile with this record and its own comments. It writes no credentials.
func (r Record) Write(data []byte) ([]byte, error) {
	stream, err := krm.ReadStream(data)
	if err != nil {
		return nil, err
	}
	if stream.Len() != 1 {
		return nil, errors.New("a Kptfile must hold one document")
	}
	item := stream.Items()[0]
	root := item.YNode()
	setText(section(root, "metadata", "kind"), "name", r.Name)
	upstream := section(root, "upstream", "metadata")
	setGit(upstream, r.Upstream)
	if r.Strategy != "" {
		setText(upstream, "updateStrategy", string(r.Strategy))
	}
	if r.Commit == "" {
		err = item.PipeE(yaml.Clear("upstreamLock"))
	} else {
		lock := section(root, "upstreamLock", "upstream")
		setText(setGit(lock, r.Lock), "commit", r.Commit)
		err = yaml.NewRNode(lock).PipeE(yaml.Clear("generic"))
	}
	if err != nil {
		return nil, err
	}
	return stream.Write([]krm.Placed{{Item: item}}, strings.HasPrefix(string(data), "{\""))
}

// writeIn gives the Kptfile of a tree the record.
func (r Record) writeIn(t Tree) error {
	data, err := r.Write(t.Files[kptfile.Name])
	if err == nil {
		t.Files[kptfile.Name] = data
	}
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

// entry returns the value of a key, which if new follows the key after, or else all keys.
func entry(parent *yaml.Node, key, after string) *yaml.Node {
	at := len(parent.Content)
	for i := 0; i < len(parent.Content); i += 2 {
		switch parent.Content[i].Value {
		case key:
			return parent.Content[i+1]
		case after:
			at = i + 2
		}
	}
	value := &yaml.Node{}
	parent.Content = slices.Insert(parent.Content, at, yaml.NewStringRNode(key).YNode(), value)
	return value
}

func section(parent *yaml.Node, key, after string) *yaml.Node {
	n := entry(parent, key, after)
	if n.Kind != yaml.MappingNode {
		*n = yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}
	}
	return n
}

func setText(parent *yaml.Node, key, text string) {
	n := entry(parent, key, "")
	if n.Kind == yaml.ScalarNode && n.Value == text {
		return
	}
	n.Kind, n.Tag, n.Value, n.Style = yaml.ScalarNode, yaml.NodeTagString, text, 0
	if yaml.IsValueNonString(text) {
		n.Style = yaml.DoubleQuotedStyle
	}
}
