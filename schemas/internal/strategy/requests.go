package strategy

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kubernetes/pkg/apis/authorization/validation"
	"k8s.io/kubernetes/pkg/apis/core"
	corevalidation "k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/kubernetes/pkg/registry/authentication/tokenreview"
	"k8s.io/kubernetes/pkg/registry/authorization/selfsubjectrulesreview"
)

type check = func(context.Context, runtime.Object) field.ErrorList

// requests has the kinds that the server answers and does not store, by KIND.GROUP.
var requests = map[string]check{
	"Binding": of(func(_ context.Context, _ *runtime.Scheme, b *core.Binding) field.ErrorList {
		// Its name is that of a pod, and goes into a path.
		errs := bindingErrorsOfVersion(corevalidation.ValidatePodBinding(b))
		if b.Name == "" || len(content.IsPathSegmentName(b.Name)) > 0 {
			errs = append(errs, field.Required(field.NewPath("metadata", "name"), "must be the name of a pod"))
		}
		return errs
	}),
	"LocalSubjectAccessReview.authorization.k8s.io": of(validation.ValidateLocalSubjectAccessReviewCreate),
	"SelfSubjectAccessReview.authorization.k8s.io":  of(validation.ValidateSelfSubjectAccessReviewCreate),
	"SelfSubjectRulesReview.authorization.k8s.io":   untilAdmission(selfsubjectrulesreview.NewREST(nil)),
	"SubjectAccessReview.authorization.k8s.io":      of(validation.ValidateSubjectAccessReviewCreate),
	"TokenReview.authentication.k8s.io":             untilAdmission(tokenreview.NewREST(nil, nil)),
}

func of[T runtime.Object](validate func(context.Context, *runtime.Scheme, T) field.ErrorList) check {
	return func(ctx context.Context, obj runtime.Object) field.ErrorList {
		return validate(ctx, Scheme(), obj.(T)) //nolint:errcheck // The table has it under this type's name.
	}
}

// untilAdmission runs a handler that has its checks inline, and stops it before it would answer.
func untilAdmission(handler rest.Creater) check {
	stop := func(context.Context, runtime.Object) error { return context.Canceled }
	return func(ctx context.Context, obj runtime.Object) field.ErrorList {
		_, err := handler.Create(request.WithUser(ctx, &user.DefaultInfo{}), obj, stop, nil)
		if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok {
			return field.ErrorList{field.Required(field.NewPath("spec"), refusal.Error())}
		}
		return nil
	}
}
