package helm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	helmengine "helm.sh/helm/v4/pkg/engine"

	"github.com/weft/weft/internal/conceal"
	"github.com/weft/weft/tools/internal/render/isolate"
)

var renders isolate.Service

func init() { renders = isolate.Offer(serveTemplates) } //nolint:gochecknoinits // A worker never reaches main.

// ErrTemplate is the cause of an error that a chart's templates have raised.
var ErrTemplate = errors.New("a template failed")

// An order asks a worker for one render. Values travel as JSON, from which they all came. They
// are merged over there, since templates can tell which of the merged maps are one and the same.
type order struct {
	Chart   parcel
	Request []byte
	Dice    dice
}

// An outcome has the text of each template, or else a fault.
type outcome struct {
	Files map[string]string
	Fault string
	Dice  dice
}

// A parcel is what templates can see of a chart.
type parcel struct {
	Metadata, Values []byte
	Templates, Files []*common.File
	Subcharts        []parcel
}

// metadata keeps empty annotations apart from none, as templates can.
type metadata struct {
	*chartv2.Metadata
	Annotations map[string]string `json:"annotations"`
}

func pack(c *chartv2.Chart) parcel {
	p := parcel{Templates: c.Templates, Files: c.Files}
	p.Metadata, _ = json.Marshal(metadata{c.Metadata, c.Metadata.Annotations}) // Both came from JSON.
	p.Values, _ = json.Marshal(c.Values)
	for _, sub := range c.Dependencies() {
		p.Subcharts = append(p.Subcharts, pack(sub))
	}
	return p
}

func (p parcel) unpack() (*chartv2.Chart, error) {
	c := &chartv2.Chart{Metadata: &chartv2.Metadata{}, Templates: p.Templates, Files: p.Files}
	for _, file := range c.Files {
		if file.Data == nil { // Gob makes no empty slice, and toJson would tell.
			file.Data = []byte{}
		}
	}
	m := metadata{Metadata: c.Metadata}
	if err := errors.Join(json.Unmarshal(p.Metadata, &m), json.Unmarshal(p.Values, &c.Values)); err != nil {
		return nil, err
	}
	c.Metadata.Annotations = m.Annotations
	for _, inner := range p.Subcharts {
		sub, err := inner.unpack()
		if err != nil {
			return nil, err
		}
		c.AddDependency(sub)
	}
	return c, nil
}

// execute returns the text of each template, from a worker. It adds to the dice what they roll.
func (r request) execute(ctx context.Context, loaded *chartv2.Chart, chance *dice) (map[string]string, error) {
	var got outcome
	asked, _ := json.Marshal(r) // Its values came from JSON.
	err := renders.Call(ctx, r.limits, "the templates of "+loaded.Name(), func(c *isolate.Conn) error {
		return c.Ask(order{pack(loaded), asked, *chance}, &got)
	})
	if err != nil {
		return nil, err
	}
	if *chance = got.Dice; got.Fault != "" {
		return nil, conceal.Reworded(ErrTemplate, got.Fault)
	}
	if got.Files == nil {
		got.Files = map[string]string{}
	}
	return got.Files, nil
}

func serveTemplates(c *isolate.Conn) error {
	var o order
	if err := c.Receive(&o); err != nil {
		return err
	}
	files, err := o.fill()
	if err != nil {
		return c.Send(outcome{Fault: err.Error(), Dice: o.Dice})
	}
	return c.Send(outcome{Files: files, Dice: o.Dice})
}

func (o *order) fill() (map[string]string, error) {
	var r request
	chart, err := o.Chart.unpack()
	if err = errors.Join(err, json.Unmarshal(o.Request, &r)); err != nil {
		return nil, fmt.Errorf("the worker cannot read the chart: %w", err)
	}
	scope, err := r.prepare(chart)
	if err != nil {
		return nil, err
	}
	files, err := helmengine.Engine{CustomTemplateFuncs: o.Dice.funcs()}.RenderWithContext(context.Background(), chart, scope)
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	return files, err
}
