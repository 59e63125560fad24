package upstream

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/kptfile"
	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/objects"
)

// usageNote is the annotation to which kpt adds its name on Config Connector's resources.
const usageNote = "cnrm.cloud.google.com/blueprint"

// A Version is a package as its upstream has it at some ref.
type Version struct {
	Ref string
	// Written has the files as their author sees them.
	Written Tree
	// Fetched has them as if they had been fetched in the way that the local package was: with
	// its record, its stamps and its layout. So the two differ only where someone changed something.
	Fetched Tree
}

// A Comparison fetches versions of a local package's upstream.
type Comparison struct {
	Local   Tree
	fetcher *Fetcher
	record  Record
}

// Compare starts a comparison. Dir names the package in errors, and is not read.
func (f *Fetcher) Compare(dir string, local Tree) (*Comparison, error) {
	shown := filepath.Join(dir, kptfile.Name)
	k, err := kptfile.Parse(shown, local.Files[kptfile.Name])
	switch {
	case err != nil:
		return nil, err
	case !hasUpstream(k):
		return nil, fmt.Errorf("%s has no upstream.git, so there is nothing to compare with", shown)
	}
	return &Comparison{Local: shareable(local), fetcher: f, record: recordOf(k)}, nil
}

// shareable returns a tree without the credentials that kpt may have recorded.
func shareable(t Tree) Tree {
	t = t.clone()
	for name, data := range t.Files {
		if path.Base(name) == kptfile.Name {
			t.Files[name] = []byte(withoutCredentials(string(data)))
		}
	}
	return t
}

// Origin returns the version that the lock names. Without a lock, that is the upstream's ref.
func (c *Comparison) Origin(ctx context.Context) (Version, error) {
	at := c.record.Upstream
	if c.record.Commit != "" {
		at = c.record.Lock
	}
	return c.version(ctx, at, c.record.Commit)
}

// Target returns the version at a ref, which if empty is the default branch.
func (c *Comparison) Target(ctx context.Context, ref string) (Version, error) {
	at := c.record.Upstream
	at.Ref = ref
	return c.version(ctx, at, "")
}

func (c *Comparison) version(ctx context.Context, at kptfile.Git, commit string) (Version, error) {
	s, err := c.fetcher.Fetch(ctx, at, commit)
	if err != nil {
		return Version{}, err
	}
	v := Version{Ref: s.Upstream.Ref, Written: shareable(Tree{s.Written, s.Executable})}
	if v.Fetched, err = c.assemble(ctx, v.Written, c.Local, commit != ""); err != nil {
		return Version{}, err
	}
	for name, data := range v.Fetched.Files {
		if own := c.Local.Files[name]; own != nil && kptfile.IsResourceFile(name) && !bytes.Equal(data, own) {
			v.Fetched.Files[name] = spelledLike(name, data, own)
		}
	}
	return v, nil
}

// assemble gives an upstream's package the local record, and the content of the subpackages that
// were fetched by themselves: at their own locks if locked is set, or else where the upstream says.
func (c *Comparison) assemble(ctx context.Context, t, local Tree, locked bool) (Tree, error) {
	t = t.clone()
	for _, sub := range local.nested() {
		declared, part := t.kptfileIn(sub), t.sub(sub)
		if declared == nil {
			continue
		}
		var (
			theirs, ours = recordOf(declared), recordOf(local.kptfileIn(sub))
			s            *Snapshot
			err          error
		)
		switch {
		case locked && ours.Commit != "" && ours.Commit != theirs.Commit:
			s, err = c.fetcher.Fetch(ctx, ours.Lock, ours.Commit)
		case !locked && hasUpstream(declared) && theirs.Commit == "":
			s, err = c.fetcher.Fetch(ctx, theirs.Upstream, "")
		}
		if s != nil {
			part = shareable(Tree{s.Written, s.Executable})
		}
		if err == nil {
			part, err = c.assemble(ctx, part, local.sub(sub), locked)
		}
		if err != nil {
			return Tree{}, err
		}
		t.graft(sub, part)
	}
	return t, recordOf(local.kptfileIn(".")).Write(t.Files)
}

// spelledLike returns an upstream's file with what fetching did to its local copy. One that does not parse stays as it is.
func spelledLike(name string, data, local []byte) []byte {
	theirs, err := krm.ReadStream(data)
	ours, ourErr := krm.ReadStream(local)
	if cmp.Or(err, ourErr) != nil {
		return data
	}
	own, indexes := ours.Items(), map[objects.ID][]int{}
	for i, item := range own {
		id := upstreamID(item)
		indexes[id] = append(indexes[id], i)
	}
	var inTheirs, inOurs []krm.Placed
	for i, item := range theirs.Items() {
		id, at := upstreamID(item), -1
		if len(indexes[id]) > 0 {
			at, indexes[id] = indexes[id][0], indexes[id][1:]
			if noteLike(item, own[at]) != nil {
				return data
			}
			layOutLike(item.YNode(), own[at].YNode())
		}
		inTheirs, inOurs = append(inTheirs, krm.Placed{Item: item, Index: i}), append(inOurs, krm.Placed{Item: item, Index: at, Wide: theirs.IsWide(i)})
	}
	// kpt prints a file anew as it fetches. Its layout may be nearer, but must not hide a comment outside the resources.
	written, err := theirs.Write(inTheirs, path.Ext(name) == ".json")
	reprinted, ourErr := ours.Write(inOurs, path.Ext(name) == ".json")
	switch {
	case cmp.Or(err, ourErr) != nil:
		return data
	case distance(reprinted, local) < distance(written, local) && slices.Equal(commentLines(reprinted), commentLines(written)):
		return reprinted
	}
	return written
}

// upstreamID returns what a resource is called upstream.
func upstreamID(item *yaml.RNode) (id objects.ID) {
	if item = item.Copy(); stamp(item) == nil {
		id, _ = krm.UpstreamID(item.YNode())
	}
	return id
}

// noteLike gives an upstream's resource what tools have noted on its local copy.
func noteLike(item, local *yaml.RNode) error {
	var (
		notes = local.GetAnnotations()
		err   error
	)
	if notes[krm.UpstreamKey] != "" {
		err = stamp(item)
	}
	if usage := notes[usageNote]; strings.Contains(usage, "kpt-") {
		err = cmp.Or(err, item.PipeE(yaml.SetAnnotation(usageNote, usage)))
	}
	if status := local.Field("status"); status != nil && local.GetKind() == kptfile.Name {
		err = cmp.Or(err, item.PipeE(yaml.SetField("status", status.Value)))
	}
	return err
}

// layOutLike gives n the order of keys and the quotes of local, where the two agree. kpt changes both as it fetches.
func layOutLike(n, local *yaml.Node) {
	switch {
	case n.Kind != local.Kind:
	case n.Kind == yaml.ScalarNode && yamllayout.Equal(n, local):
		n.Style = local.Style
	case n.Kind == yaml.SequenceNode:
		for i := range min(len(n.Content), len(local.Content)) {
			layOutLike(n.Content[i], local.Content[i])
		}
	case n.Kind == yaml.MappingNode:
		var (
			at     = map[string]int{}
			slots  []int
			shared []*yaml.Node
		)
		for i := 0; i < len(n.Content); i += 2 {
			at[n.Content[i].Value] = i
		}
		for field := range slices.Chunk(local.Content, 2) {
			if i, ok := at[field[0].Value]; ok {
				layOutLike(n.Content[i+1], field[1])
				slots, shared = append(slots, i), append(shared, n.Content[i:i+2]...)
				delete(at, field[0].Value)
			}
		}
		for i, slot := range slices.Sorted(slices.Values(slots)) {
			copy(n.Content[slot:], shared[2*i:2*i+2])
		}
	}
}

// distance counts the lines that only one of two texts has.
func distance(a, b []byte) (n int) {
	surplus := map[string]int{}
	for line := range strings.Lines(string(a)) {
		surplus[line]++
	}
	for line := range strings.Lines(string(b)) {
		surplus[line]--
	}
	for _, count := range surplus {
		n += max(count, -count)
	}
	return n
}

func commentLines(data []byte) (comments []string) {
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			comments = append(comments, line)
		}
	}
	return comments
}
