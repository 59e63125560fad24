package strategy

import (
	"context"

	"k8s.io/apimachinery/pkg/api/operation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
)

// MostErrors is how many errors of one object are worth having. A list that is longer may lack some.
const MostErrors = 500

// A limited strategy leaves out declarative validation after very many errors, as the server compares those each with each.
type limited struct {
	strategy
	rest.DeclarativeValidationStrategy
}

func limit(s strategy) strategy {
	if declarative, ok := s.(rest.DeclarativeValidationStrategy); ok {
		return limited{s, declarative}
	}
	return s
}

// ValidateDeclaratively implements [rest.DeclarativeValidationStrategy].
func (l limited) ValidateDeclaratively(
	ctx context.Context, obj, old runtime.Object, errs field.ErrorList, op operation.Type, config rest.DeclarativeValidationConfig,
) field.ErrorList {
	if len(errs) > MostErrors {
		return errs
	}
	return l.DeclarativeValidationStrategy.ValidateDeclaratively(ctx, obj, old, errs, op, config)
}
