package layout

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weft/weft/schemas"
)

var plainNaming = Naming{
	Folder: Identifier,
	Unit:   func(name string) string { return name },
	Nested: func(_, name string) string { return name },
}

// object builds a schema from paths such as spec.items[].sku, whose leaves are strings.
func object(paths ...string) *schemas.Schema {
	if len(paths) == 0 {
		return &schemas.Schema{Type: schemas.String}
	}
	below := map[string][]string{}
	for _, p := range paths {
		if name, rest, nested := strings.Cut(p, "."); nested {
			below[name] = append(below[name], rest)
		} else {
			below[name] = nil
		}
	}
	s := &schemas.Schema{Type: schemas.Object}
	for _, key := range slices.Sorted(maps.Keys(below)) {
		child := object(below[key]...)
		name, isList := strings.CutSuffix(key, "[]")
		if isList {
			child = &schemas.Schema{Type: schemas.Array, Items: child}
		}
		s.Properties = append(s.Properties, schemas.Property{Name: name, Schema: child})
	}
	return s
}

func TestTypeNames(t *testing.T) {
	for name, c := range map[string]struct {
		reason string
		paths  []string
		want   []string
	}{
		"Short": {
			reason: "A type is named after its own field, and an item in the singular.",
			paths:  []string{"spec.policies[].a", "spec.addresses[].b", "spec.tls[].c", "spec.5xx.d"},
			want:   []string{"Spec", "Field5xx", "Address", "Policy", "Tls"},
		},
		"Contested": {
			reason: "The shallower field keeps the short name, whichever comes first.",
			paths:  []string{"spec.a.config.x", "spec.config.y"},
			want:   []string{"Spec", "A", "Config", "AConfig"},
		},
		"Repeated": {
			reason: "A shape is written once, and each field's name for it stays valid.",
			paths:  []string{"spec.billing.city", "spec.shipping.city", "status.billing.city"},
			want:   []string{"Spec", "Status", "Billing=Shipping"},
		},
		"LikeTheKind": {
			reason: "Neither the kind's name nor a field's is free for a type.",
			paths:  []string{"spec.cart.a", "spec.Item", "spec.item.b"},
			want:   []string{"Spec", "SpecCart", "SpecItem"},
		},
	} {
		units := Build([]*schemas.Kind{{Group: "a.io", Version: "v1", Name: "Cart", Schema: object(c.paths...)}}, plainNaming, nil)
		var got []string
		for _, o := range units[0].Nested {
			got = append(got, strings.Join(append([]string{o.Name}, o.Aliases...), "="))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s (-want +got):\n%s", name, c.reason, diff)
		}
	}
}

func TestPlaces(t *testing.T) {
	want := map[string]string{
		"ec2.aws.upbound.io/Subnet":   "ec2/v1/Subnet",
		"ec2.aws.m.upbound.io/Subnet": "ec2_aws_m_upbound_io/v1/Subnet",
		"db.one.io/Table":             "db_one_io/v1/Table",
		"db.two.io/Table":             "db_two_io/v1/Table",
		"weft.dev/Loom":               "weft_dev/v1/Loom",
		"3scale.net/API":              "x3scale/v1/API",
		"3scale.net/Api":              "x3scale/v1/Api2",
	}
	var kinds []*schemas.Kind
	for key := range want {
		group, name, _ := strings.Cut(key, "/")
		kinds = append(kinds, &schemas.Kind{Group: group, Version: "v1", Name: name, Schema: object("spec")})
	}
	got := map[string]string{}
	for _, unit := range Build(kinds, plainNaming, nil) {
		if unit.Kind != nil {
			got[unit.Kind.Group+"/"+unit.Kind.Name] = path.Join(path.Join(unit.Dir...), unit.Name)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
