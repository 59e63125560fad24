// Package verdict compares Weft's verdicts on built-in kinds, policies and Pod Security
// with those of a real API server. It has only tests; README.md says how to run them.
package verdict
