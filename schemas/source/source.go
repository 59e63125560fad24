// Package source loads the kinds that a list of sources defines.
//
// Loading has three steps. A source is resolved to inputs, which are named
// streams of bytes (inputs.go). Each input is cut into documents, which are
// handed to the loader that knows their content (formats.go). The results are
// then merged in the order of the sources (merge.go). A new kind of source is a
// row in the first file, and a new kind of document a row in the second.
//
// [Load] returns every kind, for a generator. [Open] returns a [Catalog], in
// which a validator looks up the few kinds that it needs.
package source

import (
	"context"
	"io"

	"github.com/weft/weft/internal/document"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/augment"
)

// Options adjust [Load].
type Options struct {
	// Overlay stands in for local files.
	Overlay document.Overlay
	// Stdin is read for the source "-".
	Stdin io.Reader
	// Inputs are read after the sources.
	Inputs []Input
	// Programs run the local files that are named as sources and have their
	// extensions. A file in a folder or in a remote source is never run.
	Programs Runners
	// Include, if not empty, picks kinds by GROUP or GROUP/KIND. Case is ignored,
	// and * stands for any text. Other definitions are not checked.
	Include []string
	// Progress, if set, is called as documents are finished. The total grows
	// when a file turns out to hold several. Calls do not overlap.
	Progress func(done, total int)
	// Fetch gives the credentials and the cache policy for remote sources.
	// The default asks each time what a ref or a tag stands for.
	Fetch *fetch.Client
	// Pins holds remote sources to what an earlier [Result] reported. A pinned
	// source that is in the cache needs no network.
	Pins map[string]string

	// AllowEmpty makes it no error for [Load] to find no kind, or none that Include picks.
	AllowEmpty bool
	// Renewals stand in, for [Open], for packages that are behind their sources.
	Renewals []Renewal

	// fetched collects the pins and the warnings of remote sources.
	fetched *fetched

	// packages also takes the schema archives of generated packages from folders.
	packages bool
}

// A Result is what the sources hold.
type Result struct {
	// Kinds are sorted by group, name and version.
	Kinds []*schemas.Kind
	// Definitions are the objects of OpenAPI documents and JSON Schemas that have no kinds.
	Definitions []*schemas.Definition
	Augments    []*augment.File
	// Limits lists the keywords of those formats that the model cannot hold.
	Limits diag.List
	// Skipped counts the documents that define no kind, such as a Deployment.
	Skipped int
	// Excluded counts the definitions that Include left out.
	Excluded int
	Warnings diag.List
	// Pins has the commit or the digest of each remote source. A key is the
	// source as it was given, so it may hold credentials.
	Pins map[string]string
}

// Load reads sources, in any of the forms that the manual's page on sources lists.
// Finding no kind is an error. Unless ctx ends first, an error is a [diag.List]
// of every problem in every source.
func Load(ctx context.Context, sources []string, opts Options) (*Result, error) {
	include, problems := parseInclude(opts.Include)
	if len(problems) > 0 {
		return nil, problems
	}
	opts.fetched = new(fetched)
	inputs, problems := resolve(ctx, sources, opts)
	inputs = append(inputs, opts.Inputs...)
	outcomes, err := readAll(ctx, inputs, include, opts)
	if err != nil {
		return nil, err
	}
	m := merge(outcomes)
	m.loadPlain()
	problems = append(problems, m.problems...)
	// What seems to be missing may be in a part that could not be read.
	if len(problems) == 0 && !opts.AllowEmpty {
		problems = m.missing(sources, len(inputs), include)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return opts.fetched.addTo(m.result()), nil
}
