package kustomize

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/weft/weft/internal/output"
	"github.com/weft/weft/tools/internal/render/knit"
)

func TestModulesHaveEveryField(t *testing.T) {
	for language, file := range map[string]string{"kcl": "kustomize.k", "pkl": "kustomize.pkl"} {
		files := knit.Files(language)
		text := files[slices.IndexFunc(files, func(f output.File) bool { return f.Path == file })].Data
		// declared has the name of each field's type, or of its items' type.
		declared := map[string]map[string]string{}
		header := regexp.MustCompile(`^(?:schema|class|open class) (\w+)`)
		attribute := regexp.MustCompile(`^ {2,4}\$?(\w+)\??: (?:Listing<|\[)?(\w*)`)
		var current string
		inDoc := false
		for line := range strings.Lines(string(text)) {
			if strings.Count(line, `"""`) == 1 {
				inDoc = !inDoc
			} else if m := header.FindStringSubmatch(line); m != nil {
				current, declared[m[1]] = m[1], map[string]string{}
			} else if m := attribute.FindStringSubmatch(line); m != nil && !inDoc && current != "" {
				declared[current][m[1]] = m[2]
			}
		}
		var check func(goType reflect.Type, name string)
		check = func(goType reflect.Type, name string) {
			for goType.Kind() == reflect.Pointer || goType.Kind() == reflect.Slice {
				goType = goType.Elem()
			}
			if goType.Kind() != reflect.Struct {
				return
			}
			for _, field := range reflect.VisibleFields(goType) {
				key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if key == "" {
					continue
				}
				if inner, ok := declared[name][key]; ok {
					check(field.Type, inner)
				} else {
					t.Errorf("%s: %s lacks %s", file, name, key)
				}
			}
		}
		check(reflect.TypeFor[types.Kustomization](), "Kustomization")
	}
}
