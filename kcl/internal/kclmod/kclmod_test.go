package kclmod

import (
	"bytes"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// FuzzManifest checks that a refusal names the file, and that what is read survives being written again.
func FuzzManifest(f *testing.F) {
	f.Add("[package]\nname = \"a-b\"\nversion = \"1.0.0\"\n[dependencies]\nk8s = \"1.31\"\nm = { path = \"../m\" }\n[profile]\nentries = [\"a.k\"]\nsort_keys = true\n")
	f.Add("\ufeff[dependencies.m]\r\ngit = 'u'\r\ntag = 'v1'\r\n")
	f.Add("[dependencies]\nk8s = 1.31\n")
	f.Add("package = 1\n")
	f.Fuzz(func(t *testing.T, text string) {
		var first, second Manifest
		if err := decode(FileName, text, &first); err != nil {
			if !strings.Contains(err.Error(), FileName) {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		var again bytes.Buffer
		if err := toml.NewEncoder(&again).Encode(first); err != nil {
			t.Fatal(err)
		}
		if err := decode(FileName, again.String(), &second); err != nil {
			t.Fatalf("%v in:\n%s", err, &again)
		}
		if diff := cmp.Diff(first, second, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("(-first +second):\n%s", diff)
		}
	})
}
