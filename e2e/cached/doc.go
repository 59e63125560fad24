// Package cached holds renders that use the cache, and stand-ins, to those that use neither.
package cached
