package pipeline

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// ParseMount turns kpt's form of a mount into a container engine's. Only rw=true makes it writable.
func ParseMount(mount string) (string, error) {
	var (
		options  []string
		isBind   = strings.Contains(","+mount+",", ",type=bind,")
		readOnly = true
		target   string
	)
	for option := range strings.SplitSeq(mount, ",") {
		switch key, value, _ := strings.Cut(option, "="); key {
		case "rw":
			if value != "true" && value != "false" {
				return "", fmt.Errorf("rw must be true or false, not %q", value)
			}
			readOnly = value == "false"
		case "src", "source":
			if abs, err := filepath.Abs(value); err == nil && isBind && value != "" {
				value = abs
			}
			options = append(options, "source="+value)
		case "dst", "destination", "target":
			target, options = value, append(options, "target="+value)
		default:
			options = append(options, option)
		}
	}
	if target == "" {
		return "", errors.New("it needs a target, as in type=bind,src=DIR,dst=/PATH")
	}
	if readOnly {
		options = append(options, "readonly")
	}
	return strings.Join(options, ","), nil
}
