package crossplane

import (
	"context"
	"maps"
	"strings"
	"sync"
	"sync/atomic"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// The numbers of RunFunctionRequest.observed and State.resources.
const observedField, resourcesField protowire.Number = 2, 2

// A call is the state of one [Function.RunFunction].
type call struct {
	req *fnv1.RunFunctionRequest

	// observed decodes the observed resources. A reply depends on them only if readObserved is set.
	observed     func() map[string]*fnv1.Resource
	readObserved atomic.Bool
	decodeErr    error
	// A Pkl program has read the resources of earlier steps, or the whole request.
	readDesired, readWhole atomic.Bool

	proofs []*proof
	impure bool
	// warnings are the engine's, about the program.
	warnings []*fnv1.Result
}

type callKey struct{}

func newCall(req *fnv1.RunFunctionRequest) *call {
	c := &call{req: req}
	c.observed = sync.OnceValue(func() map[string]*fnv1.Resource {
		state := req.GetObserved()
		if state == nil || len(state.ProtoReflect().GetUnknown()) == 0 {
			return state.GetResources()
		}
		late := &fnv1.State{Resources: maps.Clone(state.GetResources())}
		c.decodeErr = proto.UnmarshalOptions{Merge: true}.Unmarshal(state.ProtoReflect().GetUnknown(), late)
		return late.GetResources()
	})
	return c
}

func callOf(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

// observedResources returns the observed composed resources of the call that ctx
// belongs to. The request itself may hold them undecoded: see [UnmarshalRequest].
func observedResources(ctx context.Context) map[string]*fnv1.Resource {
	c := callOf(ctx)
	c.readObserved.Store(true)
	return c.observed()
}

// composite names the XR for a log.
func (c *call) composite() string {
	xr := c.req.GetObserved().GetComposite().GetResource()
	name := strings.TrimPrefix(stringAt(xr, "metadata", "namespace")+"/"+stringAt(xr, "metadata", "name"), "/")
	return strings.TrimSpace(stringAt(xr, "kind") + " " + name)
}

// UnmarshalRequest decodes a request for [Function.RunFunction] alone. The observed
// composed resources, which are most of a request and which many programs never
// read, stay encoded among the unknown fields of req.Observed.
func UnmarshalRequest(data []byte, req *fnv1.RunFunctionRequest) error {
	merge := proto.UnmarshalOptions{Merge: true}
	var late []byte
	proto.Reset(req)
	err := eachField(data, func(number protowire.Number, field, body []byte) error {
		if number != observedField || body == nil {
			return merge.Unmarshal(field, req)
		}
		if req.Observed == nil {
			req.Observed = &fnv1.State{}
		}
		return eachField(body, func(number protowire.Number, field, _ []byte) error {
			if number != resourcesField {
				return merge.Unmarshal(field, req.Observed)
			}
			if late == nil {
				late = make([]byte, 0, len(body))
			}
			late = append(late, field...)
			return nil
		})
	})
	if late != nil {
		req.Observed.ProtoReflect().SetUnknown(late)
	}
	return err
}

// eachField visits the fields of an encoded message. Body is nil unless the field has a length.
func eachField(data []byte, visit func(number protowire.Number, field, body []byte) error) error {
	for len(data) > 0 {
		number, typ, size := protowire.ConsumeField(data)
		if size < 0 {
			return protowire.ParseError(size)
		}
		var body []byte
		if typ == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(data)
			body, _ = protowire.ConsumeBytes(data[tagSize:])
		}
		if err := visit(number, data[:size], body); err != nil {
			return err
		}
		data = data[size:]
	}
	return nil
}
