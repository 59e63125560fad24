package xrd

import (
	_ "embed"
	"encoding/json"
	"sync"

	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/internal/decode"
)

// injectedJSON is written by injectgen.
//
//go:embed injected.json
var injectedJSON []byte

var injected = sync.OnceValues(func() (bySettings map[string]json.RawMessage, err error) {
	err = json.Unmarshal(injectedJSON, &bySettings)
	return bySettings, err
})

// The scopes of a composite, and what stands in their place for a claim.
const (
	namespaced    = "Namespaced"
	cluster       = "Cluster"
	legacyCluster = "LegacyCluster"
	claimScope    = "Claim"
)

// settings are the fields of an XRD that decide what Crossplane injects.
type settings struct{ scope, updatePolicy, deletePolicy string }

func (s settings) forClaim() settings {
	s.scope = claimScope
	return s
}

// schema returns what Crossplane derives from an XRD that declares no fields.
// All of it is placed at pos.
func (s settings) schema(pos schemas.Position) (*schemas.Schema, error) {
	all, err := injected()
	if err != nil {
		return nil, err
	}
	docs, problems := document.Read("Crossplane", all[s.scope+" "+s.updatePolicy+" "+s.deletePolicy])
	if len(problems) > 0 {
		return nil, problems
	}
	d := decode.Decoder{Dialect: decode.CRD}
	root := d.Schema(docs[0].Root)
	place(root, pos)
	return root, d.Problems.Err()
}

func place(s *schemas.Schema, pos schemas.Position) {
	if s == nil {
		return
	}
	s.Pos = pos
	for i := range s.Rules {
		s.Rules[i].Pos = pos
	}
	for _, p := range s.Properties {
		place(p.Schema, pos)
	}
	place(s.Items, pos)
	place(s.AdditionalProperties, pos)
}
