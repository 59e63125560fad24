package helm

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/memo"
)

// The result of a call is kept under the chart's content and the whole request, unless it
// depends on chance, has a key that is refused, or has anything secret in its values or its objects.

// A record is such a result.
type record struct {
	Objects []recorded
	Notes   diag.List
}

// A recorded object has its JSON, or the key under which it is kept as a large CRD.
type recorded struct {
	Source string
	JSON   string
	CRD    *memo.Key
}

func (c *Chart) keyOf(req request, isSurveyed bool) memo.Key {
	c.digestOnce.Do(func() {
		parts := [][]byte{c.Archive}
		var add func(*chartv2.Chart)
		add = func(chart *chartv2.Chart) {
			for _, file := range chart.Raw {
				parts = append(parts, []byte(file.Name), file.Data)
			}
			for _, sub := range chart.Dependencies() {
				add(sub)
			}
		}
		if c.Archive == nil {
			add(c.Loaded)
		}
		c.digest = memo.KeyOf(parts...)
	})
	asked, _ := json.Marshal(req) // Its values came from JSON.
	return memo.KeyOf([]byte("a call of a chart"), c.digest[:], asked, fmt.Append(nil, c.Ref.Name, req.sorted, isSurveyed))
}

func recall(store *memo.Store, key memo.Key) (objects []*document.Node, notes diag.List, ok bool) {
	var r record
	if data, _ := store.Get(key); json.Unmarshal(data, &r) != nil {
		return nil, nil, false //nolint:nilerr // There is no entry.
	}
	for _, o := range r.Objects {
		if o.CRD == nil {
			values, _ := document.ParseJSON([]byte(o.JSON)) // It was printed here.
			objects = append(objects, values[0].In(o.Source))
		} else if data, ok := store.Get(*o.CRD); ok {
			objects = append(objects, unpackCRD(data).In(o.Source))
		} else {
			return nil, nil, false
		}
	}
	return objects, r.Notes, true
}

func remember(store *memo.Store, key memo.Key, objects []object, notes diag.List) {
	r := record{Notes: notes}
	// Secrets come first, as to find one spares the rest.
	if slices.ContainsFunc(objects, func(o object) bool { return o.Kind == "Secret" && conceal.Finds(document.ToYAML(o.Root)) }) {
		return
	}
	for _, o := range objects {
		switch {
		case o.key != nil:
			r.Objects = append(r.Objects, recorded{Source: o.source, CRD: o.key})
		case o.Kind != crdKind && conceal.Finds(document.ToYAML(o.Root)):
			return
		default:
			r.Objects = append(r.Objects, recorded{Source: o.source, JSON: o.Root.String()})
		}
	}
	data, _ := json.Marshal(r) // It is only text and numbers.
	store.Put(key, data)
}

// refersOutside reports whether a values schema of the chart leads to a document that its content does not decide.
func (c *Chart) refersOutside() (found bool) {
	c.schemas.Range(func(_, held any) bool {
		s, _ := held.(*valuesSchema)
		found = slices.ContainsFunc(slices.Collect(maps.Keys(s.referred)), func(address string) bool { return strings.HasPrefix(address, "http") })
		return !found
	})
	return found
}
