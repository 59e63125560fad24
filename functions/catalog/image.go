package catalog

import (
	"cmp"
	"errors"
	"regexp"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/yamllayout"
	"github.com/weft/weft/schemas/augment"
)

func imageFields(podSpecs ...string) []fieldSpec {
	var specs []fieldSpec
	for _, path := range podSpecs {
		specs = append(specs, fieldSpec{steps: splitPath(path + "/containers/image")}, fieldSpec{steps: splitPath(path + "/initContainers/image")})
	}
	return specs
}

// An imageChange is the config of set-image.
type imageChange struct {
	Name    string `yaml:"name"`
	NewName string `yaml:"newName"`
	NewTag  string `yaml:"newTag"`
	Digest  string `yaml:"digest"`

	pattern *regexp.Regexp
	extra   []fieldSpec
}

// of returns what an image becomes.
func (c imageChange) of(image string) string {
	name, _ := splitImage(image)
	switch newName := cmp.Or(c.NewName, name); {
	case name == "" || !c.pattern.MatchString(name):
		return image
	case c.NewTag != "":
		return newName + ":" + c.NewTag
	case c.Digest != "":
		return newName + "@" + c.Digest
	default:
		return newName + image[len(name):]
	}
}

func setImage(env Env, _ string) krm.Function {
	return transformer(env, customKinds, []string{"SetImage"}, func(c *config) change {
		in := c.key("image")
		to := read[imageChange](c, c.Get(in))
		pattern, err := regexp.Compile("^(?:" + to.Name + ")$")
		c.refuse(to.Name == "", in+".name", "must not be empty")
		c.refuse(err != nil, in+".name", "is not a regular expression: %v", err)
		c.refuse(to.NewName+to.NewTag+to.Digest == "", in, "must have newName, newTag or digest")
		c.refuse(to.NewTag != "" && to.Digest != "", in, "cannot have both newTag and digest")
		to.pattern, to.extra = pattern, c.fieldSpecs("additionalImageFields")
		for i := range to.extra {
			to.extra[i].reach = ifPresent // An absent image matches no name.
		}
		return to.run
	})
}

func (c imageChange) run(list *krm.List, objects []*object) error {
	set := func(n *yaml.Node, _ reach) error {
		if image := c.of(n.Value); image != n.Value {
			yamllayout.SetText(n, image)
		}
		return nil
	}
	usual, jobs, marks := imageFields("spec", "spec/template/spec"), imageFields(podTemplates["CronJob"]+"/spec"), withRoles(augment.Image)
	for _, o := range objects {
		for _, s := range usual {
			// These paths are tried on every kind, and may mean something else there.
			_ = s.visit(o.node, s.steps, set)
		}
		err := errors.Join(o.apply(set, c.extra), marks.apply(o, set))
		if err == nil && o.is("batch", "CronJob") {
			err = o.apply(func(n *yaml.Node, _ reach) error {
				if c.of(n.Value) != n.Value {
					list.Results = append(list.Results, krm.ResultAt(o.item, diag.Info, "spec.jobTemplate", "the image %q was left alone; name its field in additionalImageFields to change it", n.Value))
				}
				return nil
			}, jobs)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
