package krm

import (
	"maps"

	"github.com/weft/weft/internal/diag"

	"github.com/weft/weft/internal/conceal"
)

// AddSecrets adds those of a list's items and config to a set. Call it before
// a function runs, and again after, as a message may quote a value old or new.
func (l *List) AddSecrets(secrets *conceal.Set) {
	for _, item := range l.Items {
		secrets.AddNode(item.YNode())
	}
	secrets.AddNode(l.Config.YNode())
}

// Conceal takes secrets out of results.
func Conceal(results []diag.Result, secrets *conceal.Set) {
	for i := range results {
		r := &results[i]
		r.Message, r.Tags = secrets.Hide(r.Message), maps.Clone(r.Tags)
		for key, value := range r.Tags {
			r.Tags[key] = secrets.Hide(value)
		}
		if f := r.Field; f != nil {
			r.Field = &diag.ResultField{Path: f.Path, Current: secrets.HideNode(f.Current), Proposed: secrets.HideNode(f.Proposed)}
		}
	}
}
