package check_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/check"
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
