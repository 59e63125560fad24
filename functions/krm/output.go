package krm

import (
	"errors"
	"fmt"

	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/suggest"
)

// readOutput finds the items and the results among a program's documents. Only a
// list called items can be empty: any other program without a resource leaves the
// input as it is.
func readOutput(docs, input []*document.Node) (items []*document.Node, results *document.Node, err error) {
	var variables *document.Node
	if len(docs) > 0 {
		switch first := docs[0]; {
		case len(docs) == 1 && first.Get(engine.Items) != nil, first.Type() == document.Object && !isResource(first):
			variables, docs = first, docs[1:]
		case len(docs) == 1 && first.Type() == document.Array:
			docs = first.Items()
		}
	}
	results = variables.Get("results")
	if own := variables.Get(engine.Items); own != nil {
		switch {
		case own.Type() != document.Array:
			return nil, nil, fmt.Errorf("items must be a list, not %s", own.Type())
		case len(docs) > 0:
			return nil, nil, errors.New("the program has both items and a bare expression; put all of its resources in items")
		}
		items, err = resourcesOf(own.Items())
		return items, results, err
	}
	if items, err = resourcesOf(docs); err != nil || len(items) > 0 {
		return items, results, err
	}
	if results == nil {
		err = strayOutput(variables)
	}
	return input, results, err
}

func resourcesOf(list []*document.Node) (items []*document.Node, err error) {
	for i, v := range list {
		switch {
		case v.Type() == document.Object:
			items = append(items, v)
		case v.Type() != document.Null:
			return nil, fmt.Errorf("items[%d] must be a resource, not %s", i, v.Type())
		}
	}
	return items, nil
}

// isResource is also true of one that lacks its kind, which must not pass for a program's variables.
func isResource(object *document.Node) bool {
	return object.Get("kind") != nil || object.Get("apiVersion") != nil && object.Get("metadata") != nil
}

// strayOutput refuses a variable that seems meant as items or results, which would be lost in silence.
func strayOutput(variables *document.Node) error {
	for _, v := range variables.Fields() {
		if near := suggest.Nearest(v.Key(), []string{engine.Items, "results"}); v.Type() == document.Array && near != "" {
			return fmt.Errorf("the program sets %q, but neither items nor results; did you mean %q?", v.Key(), near)
		}
		if v.Any(isResource) {
			return fmt.Errorf("the program has resources in %q, but sets neither items nor results; put them in items, or make the variable private", v.Key())
		}
	}
	return nil
}
