// Package k8stypes tests the packages that weft import makes of the built-in
// kinds: on what real charts render, on programs in the style of the official
// k8s packages, and on each rule of a single value, which a real server judges too.
package k8stypes
