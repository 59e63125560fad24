package augment

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/schemas"
)

// configConnectorGroups matches every group of Config Connector. A kind's name
// is unique among them, so the pattern is as good as the group.
const configConnectorGroups = "*.cnrm.cloud.google.com"

var configConnectorOrigin = Origin{Set: "config-connector"}

// kindSentences are the ways in which the descriptions of external and name give the kind.
var kindSentences = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`reference to an externally managed ([A-Z]\w+)(?: resource|\.|$)`),
		regexp.MustCompile("(?:field|resource name) of an? `([A-Z]\\w+)` resource"),
		regexp.MustCompile("^The `?name`? of an? `?([A-Z]\\w+)`? resource"),
	}
})

// kindValues finds the values in the description of a kind field.
var kindValues = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("must be `([A-Z]\\w+)` if provided|Allowed values: ([A-Z]\\w+(?:, ?[A-Z]\\w+)*)")
})

// configConnectorReference recognises an object with a name and an external.
// The latter is a cloud identifier, and no part of the reference.
func configConnectorReference(f *Field) *Reference {
	s := f.Schema.Resolved()
	if !hasString(s, "external") || !hasString(s, "name") || !matchGroup(configConnectorGroups, f.kind.Group) {
		return nil
	}
	ref := &Reference{Origin: configConnectorOrigin, NameField: "name", NamespaceField: namespaceField(s), Default: Target{Group: AnyGroup}}
	kinds := describedKinds(s)
	if hasString(s, "kind") {
		ref.KindField, ref.Default.Group = "kind", configConnectorGroups
		if hasString(s, "apiVersion") {
			ref.APIVersionField = "apiVersion"
		}
		if found := kindValues().FindStringSubmatch(oneLine(s.Property("kind").Description)); found != nil {
			kinds = strings.Fields(strings.ReplaceAll(found[1]+found[2], ",", " "))
		}
		if len(kinds) == 1 {
			ref.Default.Kind = f.configConnectorTarget(kinds[0]).Kind
		}
		return ref
	}
	// Several kinds and no field to choose between them: leave it alone.
	if len(kinds) != 1 {
		return nil
	}
	ref.Targets = []Target{f.configConnectorTarget(kinds[0])}
	return ref
}

// describedKinds returns the kinds of the first sentence that names any.
func describedKinds(s *schemas.Schema) []string {
	for _, field := range []string{"external", "name"} {
		description := oneLine(s.Property(field).Description)
		for _, sentence := range kindSentences() {
			var kinds []string
			for _, found := range sentence.FindAllStringSubmatch(description, -1) {
				if !slices.Contains(kinds, found[1]) {
					kinds = append(kinds, found[1])
				}
			}
			if kinds != nil {
				return kinds
			}
		}
	}
	return nil
}

// configConnectorTarget returns the known kind that a description means. Some
// leave out the service of the referrer, as AccessLevel does.
func (f *Field) configConnectorTarget(word string) Target {
	target := Target{configConnectorGroups, word}
	service, _, _ := strings.Cut(f.kind.Group, ".")
	for _, id := range f.set.known() {
		group := schemas.Group(id.APIVersion)
		switch {
		case !matchGroup(configConnectorGroups, group):
		case strings.EqualFold(id.Kind, word):
			return Target{group, id.Kind}
		case group == f.kind.Group && strings.EqualFold(id.Kind, service+word):
			target = Target{group, id.Kind}
		}
	}
	return target
}
