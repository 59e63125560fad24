// Package crdcheck judges a CustomResourceDefinition itself, by the code that the
// API server runs when one is applied.
package crdcheck

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresourcedefinition"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/schemas/internal/explain"
)

// Check returns why the server would refuse the CRD in doc, or else its warnings: as a new one or, if
// old is not nil, as a replacement for old.
func Check(ctx context.Context, doc *document.Document, old map[string]any) diag.List {
	if served := v1.SchemeGroupVersion.String(); doc.APIVersion != served {
		return diag.List{doc.Root.ProblemAt("apiVersion", diag.UnknownKind, "%s", "Kubernetes 1.22 and later serve a CustomResourceDefinition only as "+served)}
	}
	value := doc.Value()
	if old == nil { // An update may keep the faults of a schema that has not changed.
		shortenDescriptions(value)
	}
	crd, unknown, err := decode(value)
	if err != nil {
		return explain.Undecodable(doc.Root, func(value any) error {
			_, _, err := decode(value)
			return err
		})
	}
	var problems diag.List
	for _, err := range unknown {
		if strict, ok := errors.AsType[kjson.FieldError](err); ok {
			problems = append(problems, unknownField(doc.Root, strict.FieldPath()))
		}
	}
	for _, err := range judge(ctx, crd, old) {
		// The server derives this list, so a new CRD's fault lies in spec.versions.
		if old == nil && strings.HasPrefix(err.Field, "status.storedVersions") {
			continue
		}
		err.Field = writtenPath(doc.Root, err.Field)
		problems = append(problems, explain.Error(doc.Root, err, false))
	}
	if len(problems) == 0 {
		for _, text := range customresourcedefinition.NewStrategy(nil).WarningsOnCreate(ctx, crd) {
			problems = append(problems, diag.List{explain.Warning(doc.Root, text)}.AsWarnings()...)
		}
	}
	return problems.Sorted()
}

func judge(ctx context.Context, crd *apiextensions.CustomResourceDefinition, stored map[string]any) field.ErrorList {
	old, _, err := decode(stored)
	if stored == nil || err != nil || stored["apiVersion"] != v1.SchemeGroupVersion.String() {
		crd.Status = apiextensions.CustomResourceDefinitionStatus{}
		noteStorage(crd)
		return validation.ValidateCustomResourceDefinition(ctx, crd)
	}
	// A manifest lacks the status that the server gives a CRD which is in use.
	noteStorage(old)
	apiextensions.SetCRDCondition(old, apiextensions.CustomResourceDefinitionCondition{Type: apiextensions.Established, Status: apiextensions.ConditionTrue})
	crd.Status = *old.Status.DeepCopy()
	noteStorage(crd)
	return validation.ValidateCustomResourceDefinitionUpdate(ctx, crd, old)
}

func noteStorage(crd *apiextensions.CustomResourceDefinition) {
	i := slices.IndexFunc(crd.Spec.Versions, func(v apiextensions.CustomResourceDefinitionVersion) bool { return v.Storage })
	if i >= 0 && !apiextensions.IsStoredVersion(crd, crd.Spec.Versions[i].Name) {
		crd.Status.StoredVersions = append(crd.Status.StoredVersions, crd.Spec.Versions[i].Name)
	}
}

// decode returns a CRD with its defaults, and without the metadata that the server sets.
func decode(value any) (crd *apiextensions.CustomResourceDefinition, unknown []error, err error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, nil, err
	}
	var written v1.CustomResourceDefinition
	if unknown, err = kjson.UnmarshalStrict(data, &written); err != nil {
		return nil, nil, err
	}
	v1.SetObjectDefaults_CustomResourceDefinition(&written)
	crd = new(apiextensions.CustomResourceDefinition)
	if err := v1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&written, crd, nil); err != nil {
		return nil, nil, err
	}
	meta := &crd.ObjectMeta
	meta.Namespace, meta.UID, meta.ResourceVersion, meta.Generation, meta.ManagedFields = "", "", "1", 1, nil
	meta.CreationTimestamp.Reset()
	meta.DeletionTimestamp, meta.DeletionGracePeriodSeconds = nil, nil
	return crd, unknown, nil
}

// The server's errors name fields as v1beta1 did, which held once what all
// versions have in common.
var (
	sharedField = regexp.MustCompile(`^spec\.(validation|subresources|additionalPrinterColumns|selectableFields|version)\b`)
	renamed     = strings.NewReplacer(
		"spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig",
		"spec.conversion.conversionReviewVersions", "spec.conversion.webhook.conversionReviewVersions",
	)
)

// writtenPath turns a path in one of the server's errors into one in the document.
func writtenPath(root *document.Node, path string) string {
	if m := sharedField.FindStringSubmatch(path); m != nil && root.Get("spec").Get(m[1]) == nil {
		name := strings.NewReplacer("validation", "schema", "version", "name").Replace(m[1])
		path = "spec.versions[0]." + name + path[len(m[0]):]
	}
	if column, ok := strings.CutSuffix(path, "].JSONPath"); ok {
		path = column + "].jsonPath"
	}
	return renamed.Replace(path)
}

// shortenDescriptions cuts most of a CRD's bytes. The server only asks whether a schema has a description.
func shortenDescriptions(crd any) {
	field := func(object any, key string) any {
		fields, _ := object.(map[string]any)
		return fields[key]
	}
	var shorten func(schema any)
	shorten = func(schema any) {
		fields, _ := schema.(map[string]any)
		if text, _ := fields["description"].(string); text != "" {
			fields["description"] = "."
		}
		properties, _ := fields["properties"].(map[string]any)
		for _, property := range properties {
			shorten(property)
		}
		if fields != nil {
			shorten(fields["items"])
			shorten(fields["additionalProperties"])
		}
	}
	versions, _ := field(field(crd, "spec"), "versions").([]any)
	for _, version := range versions {
		shorten(field(field(version, "schema"), "openAPIV3Schema"))
	}
}
