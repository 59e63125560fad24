// Package fncase runs table tests of a function, from YAML text to YAML text.
package fncase

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
)

// A Case is one run. Items and Want are streams of documents.
type Case struct {
	Config, Items string
	// Want is empty if the items must stay as they are.
	Want string
	// Results, unless it is nil, holds a part of each result.
	Results []string
	// Err is a part of the error.
	Err string
}

// ConfigMap returns a config whose data is the inside of a flow mapping.
func ConfigMap(data string) string {
	return "{kind: ConfigMap, metadata: {name: c}, data: {" + data + "}}"
}

// Run checks each case, and that a second run changes nothing.
func Run(t *testing.T, f krm.Function, cases map[string]Case) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			got, results, err := run(t, f, c.Config, c.Items)
			if err != nil || c.Err != "" {
				if err == nil || c.Err == "" || !strings.Contains(err.Error(), c.Err) {
					t.Fatalf("got the error %v, want %q", err, c.Err)
				}
				return
			}
			if c.Want == "" {
				c.Want = c.Items
			}
			if diff := cmp.Diff(c.Want, got); diff != "" {
				t.Errorf("items (-want +got):\n%s", diff)
			}
			for i, part := range c.Results {
				if i < len(results) && strings.Contains(results[i], part) {
					results[i] = part
				}
			}
			if diff := cmp.Diff(c.Results, results); c.Results != nil && diff != "" {
				t.Errorf("results (-want +got):\n%s", diff)
			}
			if again, _, err := run(t, f, c.Config, got); err != nil || again != got {
				t.Errorf("second run: %v\n%s", err, cmp.Diff(got, again))
			}
		})
	}
}

func run(t *testing.T, f krm.Function, config, items string) (out string, results []string, err error) {
	t.Helper()
	list := &krm.List{Log: io.Discard}
	if config != "" {
		list.Config = yaml.MustParse(config)
	}
	for doc := range strings.SplitSeq(items, "---\n") {
		if doc != "" {
			list.Items = append(list.Items, yaml.MustParse(doc))
		}
	}
	if err := f(t.Context(), list); err != nil {
		return "", nil, err
	}
	docs := []string{}
	for _, item := range list.Items {
		docs = append(docs, item.MustString())
	}
	results = []string{}
	for _, r := range list.Results {
		results = append(results, r.String())
	}
	return strings.Join(docs, "---\n"), results, nil
}
