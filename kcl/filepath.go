package kcl

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/weft/weft/internal/document"
)

// pathFunctions are those of kclipper's plugin filepath that turn one path into another.
var pathFunctions = map[string]func(string) string{"base": filepath.Base, "clean": filepath.Clean, "dir": filepath.Dir, "ext": filepath.Ext}

// callFilepath answers for kclipper's plugin filepath. It opens no file, so every program may call it.
func callFilepath(name string, args []*document.Node) (*document.Node, error) {
	var arg *document.Node
	if len(args) == 1 {
		arg = args[0]
	}
	switch function := pathFunctions[name]; {
	case name == "join":
		return joinPaths(arg)
	case function == nil && name != "split":
		return nil, fmt.Errorf("there is no function %sfilepath.%s", pluginPrefix, name)
	case arg.Type() != document.String:
		return nil, fmt.Errorf("filepath.%s takes one string", name)
	case function != nil:
		return document.NewString(function(arg.Text())), nil
	default:
		dir, file := filepath.Split(arg.Text())
		return document.NewArray(document.NewString(dir), document.NewString(file)), nil
	}
}

func joinPaths(arg *document.Node) (*document.Node, error) {
	var parts []string
	if arg.Type() != document.Array || slices.ContainsFunc(arg.Items(), func(part *document.Node) bool {
		parts = append(parts, part.Text())
		return part.Type() != document.String
	}) {
		return nil, errors.New("filepath.join takes one list of strings")
	}
	return document.NewString(filepath.Join(parts...)), nil
}
