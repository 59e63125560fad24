// Package releases has real API servers confirm what weft diff says of two releases of some CRDs.
package releases
