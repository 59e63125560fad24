package kcl

import (
	"bytes"
	"context"
	"os"
	"strconv"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/watch"
)

// secrets returns what the run's messages must not show.
func (r *run) secrets(ctx context.Context) *conceal.Set {
	p := conceal.Program{Sources: map[string]string{}, Given: map[string]string{}}
	for _, file := range r.Files {
		if !r.IsLibrary(file) || conceal.MayMakeSecret(file.Text) {
			p.Sources[file.Path] = file.Text
		}
	}
	for _, option := range r.given {
		p.Given[option.Name] = option.Value
	}
	for _, answer := range r.answers.byQuestion {
		if bytes.Contains(answer, []byte(`"Secret"`)) {
			p.Given["#"+strconv.Itoa(len(p.Given))] = string(answer)
		}
	}
	p.Read = func(function, argument string) string {
		if r.Jail != nil {
			value, _ := r.callFile(ctx, "", function, engine.Call{Args: document.NewArray(document.NewString(argument))}) // What it cannot read, it cannot show.
			return value.Text()
		}
		if function == "read_env" {
			return os.Getenv(argument)
		}
		text, _ := watch.ReadFile(disk.Under(r.workDir, argument)) // The same.
		return text
	}
	return p.Secrets().Set
}
