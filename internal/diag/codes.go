package diag

// A Code names a sort of finding for programs. It never changes, though the words of the finding may.
type Code string

// The codes. docs/reference/findings.md says what each means, and a test holds it to this list.
const (
	// Of any input. A finding without a code is printed as InvalidInput.
	InvalidInput     Code = "invalid-input"
	Syntax           Code = "syntax"
	Limit            Code = "limit"
	DuplicateKey     Code = "duplicate-key"
	UnfilledVariable Code = "unfilled-variable"

	// Of an object or a config file.
	UnknownField  Code = "unknown-field"
	WrongType     Code = "wrong-type"
	Required      Code = "required"
	InvalidValue  Code = "invalid-value"
	DuplicateItem Code = "duplicate-item"
	RuleFailed    Code = "rule-failed"
	Ratcheted     Code = "ratcheted"
	ServerWarning Code = "server-warning"

	// Of a kind or its schema.
	UnknownKind    Code = "unknown-kind"
	NoSchema       Code = "no-schema"
	Deprecated     Code = "deprecated"
	InvalidSchema  Code = "invalid-schema"
	UnusableSchema Code = "unusable-schema"
	StaleTypes     Code = "stale-types"

	// Of admission.
	PodSecurity  Code = "pod-security"
	PolicyFailed Code = "policy-failed"
	NotEvaluated Code = "not-evaluated"

	// Of objects together.
	DuplicateObject   Code = "duplicate-object"
	InexactUpdate     Code = "inexact-update"
	WrongScope        Code = "wrong-scope"
	UnmatchedSelector Code = "unmatched-selector"
	MissingPort       Code = "missing-port"
	MissingKey        Code = "missing-key"
	NearMiss          Code = "near-miss"

	// Of a change.
	RemovesData    Code = "removes-data"
	RestartsPods   Code = "restarts-pods"
	SchemaNarrowed Code = "schema-narrowed"
	SchemaUnproven Code = "schema-unproven"
	SchemaChanged  Code = "schema-changed"
	NotCompared    Code = "not-compared"

	// Of a test.
	TestFailed Code = "test-failed"
	NeverReady Code = "never-ready"

	// Of a program.
	CompileError   Code = "compile-error"
	ProgramFailed  Code = "program-failed"
	NotManifest    Code = "not-manifest"
	NoManifest     Code = "no-manifest"
	PrivateKey     Code = "private-key"
	UnreadArgument Code = "unread-argument"
	MissingModel   Code = "missing-model"
	HostFunction   Code = "host-function"
	UnusedValue    Code = "unused-value"
)

var codes = []Code{
	InvalidInput, Syntax, Limit, DuplicateKey, UnfilledVariable,
	UnknownField, WrongType, Required, InvalidValue, DuplicateItem, RuleFailed, Ratcheted, ServerWarning,
	UnknownKind, NoSchema, Deprecated, InvalidSchema, UnusableSchema, StaleTypes,
	PodSecurity, PolicyFailed, NotEvaluated,
	DuplicateObject, InexactUpdate, WrongScope, UnmatchedSelector, MissingPort, MissingKey, NearMiss,
	RemovesData, RestartsPods, SchemaNarrowed, SchemaUnproven, SchemaChanged, NotCompared,
	TestFailed, NeverReady,
	CompileError, ProgramFailed, NotManifest, NoManifest, PrivateKey, UnreadArgument, MissingModel, HostFunction, UnusedValue,
}
