package replacements

import (
	"strings"
	"testing"

	"github.com/weft/weft/functions/catalog/internal/fncase"
)

const items = `kind: Site
metadata:
  name: edge
spec:
  zone: eu/west
---
kind: App
metadata:
  name: web
  labels:
    tier: front
spec:
  host: a.b # kept
  port: 80
  env:
  - name: SITE
    value: none
`

func TestRun(t *testing.T) {
	config := func(source, target string) string {
		return "{kind: ApplyReplacements, replacements: [{source: {" + source + "}, targets: [{" + target + "}]}]}"
	}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(items) }
	const site, app = "kind: Site", "select: {kind: App}, "
	missing := config(site, app+"fieldPaths: [spec.absent, spec.port]")
	fncase.Run(t, Function{}.Run, map[string]fncase.Case{
		"Piece":     {Config: config(site+", fieldPath: spec.zone, options: {delimiter: /, index: 1}", app+"fieldPaths: ['spec.env.[name=SITE].value']"), Items: items, Want: with("none", "west"), Results: []string{}},
		"Prepends":  {Config: config(site, app+"fieldPaths: [spec.host], options: {delimiter: ., index: -1}"), Items: items, Want: with("a.b", "edge.a.b")},
		"Appends":   {Config: config(site, app+"fieldPaths: [spec.host], options: {delimiter: ., index: 9}"), Items: items, Want: with("a.b", "a.b.edge")},
		"Creates":   {Config: config(site+", fieldPath: spec", "select: {labelSelector: tier=front}, fieldPaths: [site], options: {create: true}"), Items: items, Want: items + "site:\n  zone: eu/west\n"},
		"Rejects":   {Config: config(site, "select: {}, reject: [{kind: Site}, {labelSelector: tier}], fieldPaths: [kind]"), Items: items},
		"Typo":      {Config: config(site, "select: {kind: None}, fieldPath: a"), Items: items, Results: []string{`targets[0].fieldPath: unknown field; did you mean "fieldPaths"?`}},
		"Missing":   {Config: missing, Items: items, Err: "App web: spec.absent: unable to find"},
		"Ambiguous": {Config: config("", app), Items: items, Err: "selects both"},
		"NoSource":  {Config: config("kind: None", app), Items: items, Err: "selects nothing"},
	})
	fncase.Run(t, Function{Tag: "v0.1.1"}.Run, map[string]fncase.Case{
		"OldTagPassesOver": {Config: missing, Items: items, Want: with("80", "edge")},
	})
}
