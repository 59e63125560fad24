// Package link tests that the KCL link step changes no result: on the objects and mutants of
// the conformance suites and of random kinds, both as literals and as generated programs.
package link
