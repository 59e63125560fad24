package engine

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"
)

// ParseMemory reads a limit such as 512Mi. A small one is refused, since it has lost its unit.
func ParseMemory(text string) (int64, error) {
	size, err := resource.ParseQuantity(text)
	if err != nil || size.Value() < 1<<20 {
		return 0, fmt.Errorf("must be a size such as 512Mi or 2Gi, not %q", text)
	}
	return size.Value(), nil
}

// FormatMemory is the inverse of [ParseMemory].
func FormatMemory(bytes int64) string { return resource.NewQuantity(bytes, resource.BinarySI).String() }
