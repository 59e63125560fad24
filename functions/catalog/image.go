package catalog

import (
	"cmp"
	"context"
	"errors"
	"regexp"

	"github.com/weft/weft/internal/diag"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/weft/weft/functions/krm"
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
	name                    *regexp.Regexp
	newName, newTag, digest string
}

func readImageChange(c *config) imageChange {
	in := c.place("data", "image")[0]
	change := imageChange{newName: c.text(in, "newName"), newTag: c.text(in, "newTag"), digest: c.text(in, "digest")}
	name := c.text(in, "name")
	var err error
	switch change.name, err = regexp.Compile("^(?:" + name + ")$"); {
	case name == "":
		c.failf("%s.name must not be empty", in)
	case err != nil:
		c.failf("%s.name is not a regular expression: %w", in, err)
	case change.newName+change.newTag+change.digest == "":
		c.failf("%s must have newName, newTag or digest", in)
	case change.newTag != "" && change.digest != "":
		c.failf("%s cannot have both newTag and digest", in)
	}
	return change
}

// of returns what an image becomes.
func (c imageChange) of(image string) string {
	name, _ := splitImage(image)
	switch newName := cmp.Or(c.newName, name); {
	case name == "" || !c.name.MatchString(name):
		return image
	case c.newTag != "":
		return newName + ":" + c.newTag
	case c.digest != "":
		return newName + "@" + c.digest
	default:
		return newName + image[len(name):]
	}
}

func setImage(env Env, _ string) krm.Function {
	return function(func(ctx context.Context, list *krm.List) error {
		c, err := readConfig(list.Config, "SetImage")
		if err != nil {
			return err
		}
		change, extra := readImageChange(c), c.fieldSpecs("additionalImageFields")
		if err := c.err(); err != nil {
			return err
		}
		objects, err := readObjects(ctx, env, list, customKinds)
		if err != nil {
			return err
		}
		for i := range extra {
			extra[i].reach = ifPresent // An absent image matches no name.
		}
		set := func(n *yaml.Node, _ reach) error {
			if image := change.of(n.Value); image != n.Value {
				setText(n, image)
			}
			return nil
		}
		usual, jobs, marks := imageFields("spec", "spec/template/spec"), imageFields(podTemplates["CronJob"]+"/spec"), withRoles(augment.Image)
		for _, o := range objects {
			for _, s := range usual {
				// These paths are tried on every kind, and may mean something else there.
				_ = s.visit(o.node, s.steps, set)
			}
			err := errors.Join(o.apply(set, extra), marks.apply(o, set))
			if err == nil && o.is("batch", "CronJob") {
				err = o.apply(func(n *yaml.Node, _ reach) error {
					if change.of(n.Value) != n.Value {
						o.report(list, diag.Info, "spec.jobTemplate", "the image %q was left alone; name its field in additionalImageFields to change it", n.Value)
					}
					return nil
				}, jobs)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
