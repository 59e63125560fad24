package crossplane

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/document"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"
)

const metaAPIVersion = "meta.krm.kcl.dev/v1alpha1"

// metaKinds are the items that speak to Crossplane, each with the field that it must have.
var metaKinds = map[string]struct {
	payload string
	apply   func(*kclReply, *structpb.Struct) error
}{
	"CompositeConnectionDetails": {"", (*kclReply).addDetails},
	"Conditions":                 {"conditions", (*kclReply).addConditions},
	"Context":                    {"data", func(r *kclReply, o *structpb.Struct) error { return mergeData(&r.rsp.Context, o) }},
	"Events":                     {"events", (*kclReply).addEvents},
	"ExtraResources":             {"requirements", (*kclReply).requireExtra},
	"Output":                     {"data", func(r *kclReply, o *structpb.Struct) error { return mergeData(&r.rsp.Output, o) }},
	"RequiredResources":          {"requirements", (*kclReply).requireResources},
	"RequiredSchemas":            {"requirements", (*kclReply).requireSchemas},
	"TTL":                        {"ttl", (*kclReply).setTTL},
}

func (r *kclReply) applyMeta(it item) error {
	kind, ok := metaKinds[it.kind]
	if !ok {
		return fmt.Errorf("the kinds of %s are %s", metaAPIVersion, strings.Join(sortedKeys(metaKinds), ", "))
	}
	if kind.payload != "" && valueAt(it.object, kind.payload) == nil {
		return fmt.Errorf("the top-level field %s is missing", kind.payload)
	}
	return kind.apply(r, it.object)
}

func (r *kclReply) addDetails(object *structpb.Struct) error {
	var payload struct {
		Data map[string]*string `json:"data"`
	}
	if err := decodeFields(object, &payload, document.UnknownFields); err != nil {
		return err
	}
	xr := r.xr()
	for _, key := range sortedKeys(payload.Data) {
		if payload.Data[key] == nil { // Its resource is not there yet.
			continue
		}
		value, err := base64.StdEncoding.DecodeString(*payload.Data[key])
		if err != nil {
			return fmt.Errorf("data[%q] must be base64", key)
		}
		if xr.ConnectionDetails == nil {
			xr.ConnectionDetails = map[string][]byte{}
		}
		xr.ConnectionDetails[key] = value
	}
	return nil
}

func mergeData(into **structpb.Struct, object *structpb.Struct) error {
	data := valueAt(object, "data").GetStructValue()
	if data == nil {
		return errors.New("data must be an object")
	}
	*into = cmp.Or(*into, &structpb.Struct{})
	mergeObject(*into, data)
	return nil
}

func (r *kclReply) setTTL(object *structpb.Struct) error {
	ttl, err := time.ParseDuration(stringAt(object, "ttl"))
	if err != nil || ttl < 0 {
		return errors.New(`ttl must be a duration such as "30s" or "5m"`)
	}
	r.rsp.Meta.Ttl = durationpb.New(ttl)
	return nil
}

func audience(target string) *fnv1.Target {
	if target == "CompositeAndClaim" {
		return fnv1.Target_TARGET_COMPOSITE_AND_CLAIM.Enum()
	}
	return fnv1.Target_TARGET_COMPOSITE.Enum()
}

func (r *kclReply) addConditions(object *structpb.Struct) error {
	var payload struct {
		Conditions []struct {
			Target    string `json:"target"`
			Force     bool   `json:"force"`
			Condition struct {
				Type    string  `json:"type"`
				Status  string  `json:"status"`
				Reason  string  `json:"reason"`
				Message *string `json:"message"`
			} `json:"condition"`
		} `json:"conditions"`
	}
	if err := decodeFields(object, &payload, document.UnknownFields); err != nil {
		return err
	}
	statuses := map[string]fnv1.Status{"True": fnv1.Status_STATUS_CONDITION_TRUE, "False": fnv1.Status_STATUS_CONDITION_FALSE}
	for i, entry := range payload.Conditions {
		c := entry.Condition
		switch c.Type {
		case "":
			return fmt.Errorf("conditions[%d].condition.type is missing", i)
		case "Ready", "Synced", "Healthy":
			return fmt.Errorf("conditions[%d].condition.type: %s is reserved for Crossplane", i, c.Type)
		}
		if entry.Force || !slices.ContainsFunc(r.rsp.GetConditions(), func(set *fnv1.Condition) bool { return set.GetType() == c.Type }) {
			r.rsp.Conditions = append(r.rsp.Conditions, &fnv1.Condition{
				Type: c.Type, Status: cmp.Or(statuses[c.Status], fnv1.Status_STATUS_CONDITION_UNKNOWN),
				Reason: c.Reason, Message: c.Message, Target: audience(entry.Target),
			})
		}
	}
	return nil
}

func (r *kclReply) addEvents(object *structpb.Struct) error {
	var payload struct {
		Events []struct {
			Target string `json:"target"`
			Event  struct {
				Type    string  `json:"type"`
				Reason  *string `json:"reason"`
				Message string  `json:"message"`
			} `json:"event"`
		} `json:"events"`
	}
	if err := decodeFields(object, &payload, document.UnknownFields); err != nil {
		return err
	}
	severities := map[string]fnv1.Severity{"Normal": fnv1.Severity_SEVERITY_NORMAL, "Warning": fnv1.Severity_SEVERITY_WARNING, "Fatal": fnv1.Severity_SEVERITY_FATAL}
	for i, entry := range payload.Events {
		severity, ok := severities[cmp.Or(entry.Event.Type, "Normal")]
		if !ok {
			return fmt.Errorf("events[%d].event.type must be Normal, Warning or Fatal", i)
		}
		r.rsp.Results = append(r.rsp.Results, &fnv1.Result{Severity: severity, Reason: entry.Event.Reason, Message: entry.Event.Message, Target: audience(entry.Target)})
	}
	return nil
}
