// Package rendered lays manifests out as one file each, and compares that with a folder.
package rendered

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/objects"
)

// maxName leaves room for a suffix under the 255 bytes that file systems allow.
const maxName = 200

// Files returns a file for each manifest, called [NAMESPACE_]KIND[.GROUP]_NAME.yaml.
// The group is left out for Kubernetes' own. A name depends on no other manifest,
// unless two would be equal.
func Files(manifests []*document.Node) ([]output.File, error) {
	files := make([]output.File, len(manifests))
	taken, repeats := map[string]bool{}, map[string]int{}
	for i, m := range manifests {
		data, err := document.FormatYAML(m)
		if err != nil {
			return nil, err
		}
		stem := stemOf(objects.Named(m))
		for base := stem; taken[stem]; {
			repeats[base]++
			stem = fmt.Sprintf("%s_%d", base, repeats[base]+1)
		}
		taken[stem], files[i] = true, output.File{Path: stem + ".yaml", Data: data}
	}
	return files, nil
}

func stemOf(o diag.Object) string {
	id := objects.IDOf(o)
	kind := strings.ToLower(id.Kind)
	if !builtin.IsGroup(id.Group) {
		kind += "." + id.Group
	}
	stem := strings.Trim(escape(id.Namespace)+"_"+escape(kind)+"_"+escape(cmp.Or(o.Name, o.GenerateName)), "_")
	if len(stem) > maxName {
		return fmt.Sprintf("%s-%.8x", stem[:maxName], sha256.Sum256([]byte(stem)))
	}
	return stem
}

// escape keeps what is safe, and distinct, on every file system.
func escape(text string) string {
	var b strings.Builder
	for i, c := range []byte(text) {
		if c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == '-' || c == '.' && i > 0 {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02x", c)
		}
	}
	return b.String()
}
