package crossplane

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/weft/weft/functions/engines"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/engine"
)

// checkKept refuses a reply that lacks resources of earlier steps, unless the program has read those.
// Run is the request by which it ran.
func (f *Function) checkKept(ctx context.Context, rsp *fnv1.RunFunctionResponse, run engine.Request) error {
	c := callOf(ctx)
	earlier, desired := c.req.GetDesired().GetResources(), rsp.GetDesired().GetResources()
	var lost []string
	for _, name := range sortedKeys(earlier) {
		if desired[name] == nil {
			lost = append(lost, strconv.Quote(name))
		}
	}
	isPassedOn := func(name string) bool { return proto.Equal(earlier[name].GetResource(), desired[name].GetResource()) }
	// Crossplane takes nothing from a step that has failed.
	if len(lost) == 0 || c.readDesired.Load() || slices.ContainsFunc(rsp.GetResults(), isFatal) ||
		c.readWhole.Load() && (slices.ContainsFunc(sortedKeys(earlier), isPassedOn) || f.needsDesired(ctx, run)) {
		return nil
	}
	return fmt.Errorf("the step sets desired without reading the resources of earlier steps, so Crossplane would delete %s: "+
		"to keep them write desired = (request.desired) { ... }, and to drop some on purpose filter request.desired.resources or amend request.desiredWithout(List(%s))", strings.Join(lost, ", "), lost[0])
}

// needsDesired tells whether a program that takes the request whole, as function-pkl's library
// does, looks at its desired resources: it then fails if there is a number in their place.
func (f *Function) needsDesired(ctx context.Context, run engine.Request) bool {
	spoilt := (&pklWire{}).request(ctx, callOf(ctx).req).With(document.NewInt(0), "desired", "resources")
	run.Resources = map[string]func() ([]byte, error){wholeRequest: func() ([]byte, error) { return document.FormatYAML(spoilt) }}
	run.Log, run.Warn = nil, nil
	_, err := f.opts.Engines.For(engines.Pkl).Run(ctx, run)
	failed, ok := errors.AsType[*engine.ProgramError](err)
	return ok && failed.Cause == nil
}
