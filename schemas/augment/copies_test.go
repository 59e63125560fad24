package augment_test

import (
	"testing"

	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
)

// A set that kept a root for each copy would grow with every object that it meets.
func TestCopiesOfAKindShareTheirRoot(t *testing.T) {
	set, kind := augment.New(nil, nil), schemas.Kind{Version: "v1", Name: "Cart", Schema: &schemas.Schema{Type: schemas.Object}}
	other := kind
	other.Name = "Basket"
	if first := set.Root(&kind); set.Root(new(kind)) != first || set.Root(&other) == first {
		t.Error("roots do not go by the kind's name and schema")
	}
}
