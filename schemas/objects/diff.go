package objects

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/augment"
)

// maxAligned bounds the product of the lengths of two lists whose items are matched by their content.
const maxAligned = 4_000_000

// A Difference is a value in which two versions of an object differ.
type Difference struct {
	// Path names an item of a list by its keys if it has any, as in spec.containers[name=web].image.
	Path string
	// Old and New are nil for a value that is absent. The routes lead to them, and else to what would hold them.
	Old, New           *document.Node
	OldRoute, NewRoute document.Route
	// Default is the schema's, or nil.
	Default *document.Node
	// IsOrder means that Old and New list the keys of the items of a list, whose order has changed.
	IsOrder bool
}

// Diff returns the innermost values in which two objects differ to the server. Root, which may be nil, says how lists are keyed.
func Diff(old, now *document.Node, root *augment.Field) (all []Difference) {
	var visit func(d Difference, field *augment.Field)
	visit = func(d Difference, field *augment.Field) {
		switch {
		case document.Equal(d.Old, d.New):
		case d.Old.Type() == document.Object && d.New.Type() == document.Object:
			for _, n := range slices.Concat(d.New.Fields(), d.Old.Fields()) {
				if key := n.Key(); n == d.New.Get(key) || d.New.Get(key) == nil {
					visit(d.field(key), field.Property(key))
				}
			}
		case d.Old.Type() == document.Array && d.New.Type() == document.Array:
			items, order := d.byKeys(field)
			if items == nil {
				items = d.byContent()
			}
			all = append(all, order...)
			for _, item := range items {
				visit(item, field.Items())
			}
		default:
			if field != nil && field.Schema.Default != nil {
				d.Default = document.From(field.Schema.Default)
			}
			all = append(all, d)
		}
	}
	visit(Difference{Old: old, New: now}, root)
	return all
}

func (d Difference) field(key string) Difference {
	step := document.Route{}.Field(key).String()
	if d.Path != "" && step[0] != '[' {
		step = "." + step
	}
	return Difference{Path: d.Path + step, Old: d.Old.Get(key), New: d.New.Get(key), OldRoute: d.OldRoute.Field(key), NewRoute: d.NewRoute.Field(key)}
}

// item pairs two items of a list. An index is less than zero for one that is absent.
func (d Difference) item(name string, old, now int) Difference {
	item := Difference{Path: d.Path + "[" + name + "]", OldRoute: d.OldRoute, NewRoute: d.NewRoute}
	if old >= 0 {
		item.Old, item.OldRoute = d.Old.Items()[old], d.OldRoute.Item(old)
	}
	if now >= 0 {
		item.New, item.NewRoute = d.New.Items()[now], d.NewRoute.Item(now)
	}
	return item
}

// byKeys pairs the items of a list, and says if they have changed places. It returns no items if the keys do not tell them apart.
func (d Difference) byKeys(field *augment.Field) (items, order []Difference) {
	keys := []string{"name"}
	if field != nil && field.Marks.Merge != nil && field.Marks.Merge.Strategy == augment.MergeByKeys {
		keys = field.Marks.Merge.Keys
	}
	index := func(list *document.Node) (names []string, places map[string]int) {
		places = map[string]int{}
		for i, item := range list.Items() {
			var parts []string
			for _, key := range keys {
				// A key at its default is the same as none.
				if value, own := item.Get(key), field.Items().Property(key); value.Spelling() != "" && (own == nil || !document.Equal(value, document.From(own.Schema.Default))) {
					parts = append(parts, key+"="+value.Spelling())
				}
			}
			name := strings.Join(parts, ",")
			if _, isRepeat := places[name]; isRepeat || name == "" {
				return nil, nil
			}
			names, places[name] = append(names, name), i+1
		}
		return names, places
	}
	oldNames, oldPlaces := index(d.Old)
	names, places := index(d.New)
	if oldPlaces == nil || places == nil {
		return nil, nil
	}
	var before, after []string
	for _, name := range names {
		if items = append(items, d.item(name, oldPlaces[name]-1, places[name]-1)); oldPlaces[name] > 0 {
			after = append(after, name)
		}
	}
	for _, name := range oldNames {
		if places[name] > 0 {
			before = append(before, name)
		} else {
			items = append(items, d.item(name, oldPlaces[name]-1, -1))
		}
	}
	if !slices.Equal(before, after) {
		d.Old, d.New, d.IsOrder = document.ArrayOf(before, document.NewString), document.ArrayOf(after, document.NewString), true
		order = append(order, d)
	}
	return items, order
}

// byContent pairs the items that stand between those which both lists have.
func (d Difference) byContent() (items []Difference) {
	texts := func(list *document.Node) []string {
		all := make([]string, len(list.Items()))
		for i, item := range document.NewArray(list).Canonical().Items()[0].Items() {
			all[i] = item.String()
		}
		return all
	}
	spans := []difflib.OpCode{{I2: len(d.Old.Items()), J2: len(d.New.Items())}}
	if spans[0].I2*spans[0].J2 <= maxAligned {
		spans = difflib.NewMatcher(texts(d.Old), texts(d.New)).GetOpCodes()
	}
	for _, span := range spans {
		for old, now := span.I1, span.J1; old < span.I2 || now < span.J2; old, now = old+1, now+1 {
			switch {
			case now >= span.J2:
				items = append(items, d.item(strconv.Itoa(old), old, -1))
			case old >= span.I2:
				items = append(items, d.item(strconv.Itoa(now), -1, now))
			default:
				items = append(items, d.item(strconv.Itoa(now), old, now))
			}
		}
	}
	return items
}
