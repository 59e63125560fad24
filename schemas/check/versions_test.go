package check_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/check"
	"github.com/weft/weft/schemas/objects"
	"github.com/weft/weft/schemas/registry"
)

func checkerOf(t *testing.T, minor string) *check.Checker {
	t.Helper()
	known, _, err := registry.Open(t.Context(), registry.Options{Minor: minor})
	if err != nil {
		t.Fatal(err)
	}
	return check.New(known, check.Options{})
}

// The server's code has one set of feature gates for the whole process.
func TestVersionsAtOnce(t *testing.T) {
	docs, _ := document.Read("f", []byte("{apiVersion: v1, kind: Service, metadata: {name: 1st}, spec: {ports: [{port: 80}]}}"))
	var all sync.WaitGroup
	for minor, want := range map[string]int{"1.31": 1, "1.34": 1, "1.37": 0} {
		checker := checkerOf(t, minor)
		all.Go(func() {
			for range 200 {
				if found := checker.Findings(t.Context(), docs...); len(found) != want {
					t.Errorf("%s: got %v", minor, found)
					return
				}
			}
		})
	}
	all.Wait()
}

// The gates of both fields are off in 1.34 and 1.35, and a claim's spec is immutable.
func TestGatedFieldsOfClaims(t *testing.T) {
	claim := func(field string) objects.Set {
		docs, _ := document.Read("f", []byte(`{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: a},
  spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a, `+field+`}}]}}}`))
		return objects.Of(docs...)
	}
	for added, refusedBy := range map[string]string{"capacity: {requests: {a: 1}}": "1.37", "tolerations: [{operator: Exists}]": "1.34 1.37"} {
		for _, minor := range []string{"1.34", "1.35", "1.37"} {
			found := ""
			_, err := checkerOf(t, minor).Run(t.Context(), claim(added), claim("count: 1"), func(v diag.Verdict) { found += v.Findings.Error() })
			if err != nil || strings.Contains(found, "immutable") != strings.Contains(refusedBy, minor) {
				t.Errorf("%s in %s: got %q, %v", added, minor, found, err)
			}
		}
	}
}

func TestVeryManyErrors(t *testing.T) {
	var keys strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&keys, "  a/%d: b\n", i)
	}
	docs, _ := document.Read("f", []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n"+keys.String()))
	if found := checkerOf(t, "").Findings(t.Context(), docs...); len(found) != 501 || found[0].Code != diag.Limit {
		t.Errorf("got %d findings, which begin with %v", len(found), found[0])
	}
}
