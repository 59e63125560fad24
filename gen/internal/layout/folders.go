package layout

import (
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/schemas"
)

// RuntimeName is the name of the module of helpers at a package's root.
const RuntimeName = "weft"

// groupFolders gives each group a folder: its first label, or else its whole
// name. Of groups that share a first label, one with fewer labels than all the
// others keeps it, so ec2.aws.upbound.io stays ec2 beside ec2.aws.m.upbound.io.
func groupFolders(kinds []*schemas.Kind, naming Naming) map[string]string {
	rivals := map[string][]string{}
	for _, kind := range kinds {
		label, _, _ := strings.Cut(kind.Group, ".")
		label = naming.Folder(label)
		if !slices.Contains(rivals[label], kind.Group) {
			rivals[label] = append(rivals[label], kind.Group)
		}
	}
	folders := map[string]string{}
	taken := map[string]bool{RuntimeName: true, "apimachinery": true, "definitions": true}
	var long []string
	for _, label := range slices.Sorted(maps.Keys(rivals)) {
		groups := rivals[label]
		depth := func(i int) int { return strings.Count(groups[i], ".") }
		slices.SortStableFunc(groups, func(a, b string) int { return strings.Count(a, ".") - strings.Count(b, ".") })
		if !taken[label] && (len(groups) == 1 || depth(0) < depth(1)) {
			folders[groups[0]], taken[label] = label, true
			groups = groups[1:]
		}
		long = append(long, groups...)
	}
	for _, group := range long {
		folder := numbered(naming.Folder(strings.ReplaceAll(group, ".", "_")), func(name string) bool { return !taken[name] })
		folders[group], taken[folder] = folder, true
	}
	return folders
}

// definitionPlace returns a definition's folder and type name. Kubernetes' own
// lie where the official k8s packages have them. The rest share one folder,
// because they may refer to each other and KCL packages cannot.
func definitionPlace(def *schemas.Definition, naming Naming) (dir []string, typeName string) {
	segments := strings.Split(strings.TrimPrefix(def.Name, "io.k8s."), ".")
	typeName = segments[len(segments)-1]
	if !def.IsBuiltin() {
		return []string{"definitions"}, typeName
	}
	for _, segment := range segments[:len(segments)-1] {
		dir = append(dir, naming.Folder(segment))
	}
	if naming.models != nil {
		dir = naming.models.builtinDir(dir)
	}
	return dir, typeName
}

// Identifier returns name with an underscore for each character that is not an
// ASCII letter or digit, and a letter in front unless it begins with one.
func Identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if isAlphanumeric(r) {
			return r
		}
		return '_'
	}, name)
	if name == "" || name[0] <= '9' || name[0] == '_' {
		return "x" + name
	}
	return name
}

// IsMeta reports whether the unit is ObjectMeta or lies beside it.
func (u *Unit) IsMeta() bool {
	return slices.Equal(u.Dir, metaDir[1:]) || slices.Equal(u.Dir, metaDir)
}
