// Package krm is the protocol of KRM functions, and the functions that run KCL
// and Pkl programs.
//
// A [Function] changes a [List] of kyaml nodes and reports results. A [Table]
// chooses the function by the kind of its config, and [Process] runs one between
// two streams. Reading keeps each item's source text beside a fingerprint of its
// nodes, so writing gives back the very bytes of any item that no function changed.
//
// [Programs] returns the functions KCLRun and PklRun. A program sees values and
// not nodes, so its output is paired with the input (pair.go) and laid over the
// nodes that it came from (patch.go), which keeps comments, order and styles.
package krm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
)

// A List is what a function works on. Its nodes hold no aliases.
type List struct {
	// Items may be changed in place, added to and removed from.
	Items []*yaml.RNode
	// Config is the functionConfig, or nil.
	Config *yaml.RNode
	// ConfigFile, if set, is where Config is written, for the places in errors.
	ConfigFile engines.Enclosure
	Results    []diag.Result
	// Log is for free text. It is never nil.
	Log io.Writer
	// OpenAPI, if set, returns the schemas of the items' kinds as JSON.
	OpenAPI func() ([]byte, error)
	// Memory, if set, lasts for a whole render. A function may note in it what it did to a field, under a key of its own type.
	Memory map[any]any
}

// A Function changes a list. A finding is a result; an error means that the
// function could not do its work, and that its changes are to be discarded.
type Function func(ctx context.Context, list *List) error

// A Table maps the kind of a functionConfig to its function.
type Table map[string]Function

// Run runs the function of the list's config. With no config, each KCLRun and
// PklRun among the items runs in turn.
func (t Table) Run(ctx context.Context, list *List) error {
	if list.Config != nil {
		kind := list.Config.GetKind()
		if t[kind] == nil {
			return fmt.Errorf("the kind of the functionConfig must be one of %s, not %q", strings.Join(slices.Sorted(maps.Keys(t)), ", "), kind)
		}
		return t[kind](ctx, list)
	}
	defer func() { list.Config = nil }()
	for _, item := range slices.Clone(list.Items) {
		if isProgram(item) && !Failed(list.Results) {
			list.Config = item
			if err := t.Run(ctx, list); err != nil {
				return err
			}
		}
	}
	return nil
}

// ErrFailed means that [Process] has reported a result of severity error.
var ErrFailed = errors.New("the function reported an error")

// Process runs f on a ResourceList, a List or a stream of resources, and writes
// the same form. If f fails, the items are written unchanged with an error result.
// Any error but [ErrFailed] has not been reported yet.
func Process(ctx context.Context, f Function, stdin io.Reader, stdout, stderr io.Writer) error {
	data, err := document.ReadAll(stdin)
	if err != nil {
		return fmt.Errorf("cannot read the input: %w", err)
	}
	in, err := readInput(data)
	if err != nil {
		return err
	}
	secrets := &conceal.Set{}
	list := &List{Items: slices.Clone(in.items), Config: in.config(), Log: conceal.Writer{To: stderr, Secrets: func() *conceal.Set { return secrets }}}
	withKptfile := GuardKptfile(list.Items)
	list.AddSecrets(secrets)
	if err = f(ctx, list); err != nil || len(list.Results) > 0 {
		list.AddSecrets(secrets)
	}
	if err != nil {
		list.Results = append(list.Results, diag.Result{Message: err.Error(), Severity: diag.Error})
		// The function may have changed nodes in place.
		if in, err = readInput(data); err != nil {
			return err
		}
		list.Items = in.items
	}
	if in.config() == nil && !in.isResourceList() {
		// What is piped on to a cluster or a log must not hold the programs, which may have
		// credentials. Under an orchestrator they stay, or their files would be deleted.
		list.Items = slices.DeleteFunc(list.Items, isProgram)
	}
	Conceal(list.Results, secrets)
	out, err := in.write(withKptfile(list.Items), list.Results)
	if err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	for _, r := range list.Results {
		// Kustomize shows no results, and the other forms have no place for them.
		if r.Severity != diag.Info || !in.isResourceList() {
			fmt.Fprintln(stderr, r)
		}
	}
	if _, err := stdout.Write(out); err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	if Failed(list.Results) {
		return ErrFailed
	}
	return nil
}

// readInput reads what came on stdin.
func readInput(data []byte) (*input, error) {
	in, err := read(data, false, false)
	if err != nil {
		return nil, fmt.Errorf("cannot read the input: %w", explain("stdin", data, err))
	}
	return in, nil
}
