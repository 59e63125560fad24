package document

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Kubernetes reads scalars by the rules of YAML 1.1, through sigs.k8s.io/yaml.
// The parser that gives positions follows YAML 1.2, so its tags are not used
// unless the source wrote them.

// resolve returns a scalar as nil, a bool, an int64 or a float64. If isText is
// set, the scalar is the string text instead.
func resolve(y *yaml.Node) (value any, text string, isText bool, err error) {
	switch {
	case y.Style&yaml.TaggedStyle != 0:
		return resolveTagged(y.Tag, y.Value)
	case y.Style != 0:
		return nil, y.Value, true, nil
	}
	value, ok := resolvePlain(y.Value)
	return value, y.Value, !ok, nil
}

func resolveTagged(tag, source string) (value any, text string, isText bool, err error) {
	value, plain := resolvePlain(source)
	_, isBool := value.(bool)
	_, isInt := value.(int64)
	_, isFloat := value.(float64)
	var fits bool
	switch tag {
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(source)
		if err != nil {
			return nil, "", false, errors.New("the !!binary value is not base64")
		}
		// JSON holds U+FFFD for each byte that is not UTF-8.
		return nil, string(bytes.Runes(data)), true, nil
	case "!!null":
		fits = plain && value == nil
	case "!!bool":
		fits = isBool
	case "!!int":
		fits = isInt
	case "!!float":
		fits = isInt || isFloat
	default:
		return nil, source, true, nil
	}
	if !fits {
		return nil, "", false, fmt.Errorf("the value does not fit its tag %s", tag)
	}
	return value, "", false, nil
}

var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// resolvePlain returns what an unquoted scalar means, or false if it is a string.
func resolvePlain(s string) (any, bool) {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return nil, true
	case "true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
		return true, true
	case "false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return false, true
	case ".nan", ".NaN", ".NAN":
		return math.NaN(), true
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return math.Inf(1), true
	case "-.inf", "-.Inf", "-.INF":
		return math.Inf(-1), true
	}
	switch c := s[0]; {
	case c == '.':
	case c == '+', c == '-', '0' <= c && c <= '9':
		s = strings.ReplaceAll(s, "_", "")
		if i, err := strconv.ParseInt(s, 0, 64); err == nil {
			return i, true
		}
		if u, err := strconv.ParseUint(s, 0, 64); err == nil {
			return float64(u), true
		}
		if digits, ok := strings.CutPrefix(s, "0b"); ok { // Kubernetes also takes a sign after this prefix.
			i, err := strconv.ParseInt(digits, 2, 64)
			return i, err == nil
		}
		if !decimal.MatchString(s) {
			return nil, false
		}
	default:
		return nil, false
	}
	f, err := strconv.ParseFloat(s, 64)
	return f, err == nil
}

// wholeIfPossible gives a number the type that it has after a trip through
// JSON text, in which 1.0 is written as 1.
func wholeIfPossible(f float64) any {
	if i, err := strconv.ParseInt(strconv.FormatFloat(f, 'f', -1, 64), 10, 64); err == nil {
		return i
	}
	return f
}

// resolveKey returns the string that a scalar becomes as the key of a JSON object.
func resolveKey(y *yaml.Node) (string, error) {
	if y.Kind == yaml.MappingNode && y.Style&yaml.FlowStyle != 0 {
		return "", errors.New("a key cannot be a list or an object" + templateHint)
	} else if y.Kind != yaml.ScalarNode {
		return "", errors.New("a key cannot be a list or an object")
	}
	value, text, isText, err := resolve(y)
	if isText || err != nil {
		return text, err
	}
	switch v := value.(type) {
	case bool:
		return strconv.FormatBool(v), nil
	case int64:
		return strconv.FormatInt(v, 10), nil
	case float64:
		s := strconv.FormatFloat(v, 'g', -1, 32)
		return strings.NewReplacer("+Inf", ".inf", "-Inf", "-.inf", "NaN", ".nan").Replace(s), nil
	default:
		return "", errors.New("a key cannot be null; quote it if it is text")
	}
}
