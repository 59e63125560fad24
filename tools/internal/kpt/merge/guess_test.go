package merge

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A scenario has a file in three versions, and what becomes of it.
type scenario struct {
	origin, upstream, local string
	// conflicts has the line, resource and field of each.
	conflicts []string
	// With conflicts, want is the result for upstream, and wantLocal that for the local side. They default to that side.
	want, wantLocal string
}

func check(t *testing.T, name string, expand func(string) string, cases map[string]scenario) {
	t.Helper()
	for title, c := range cases {
		t.Run(title, func(t *testing.T) {
			files := func(short string) Files { return Files{name: []byte(expand(short))} }
			for side, want := range map[Side][]string{Upstream: {c.want, c.upstream}, Local: {c.wantLocal, c.local}} {
				if len(c.conflicts) == 0 {
					want[0] = c.want
				} else if want[0] == "" {
					want = want[1:]
				}
				got, conflicts, err := Package(t.Context(), files(c.origin), files(c.upstream), files(c.local), Options{OnConflict: side})
				var places []string
				for _, c := range conflicts {
					places = append(places, strings.Join(strings.Fields(fmt.Sprint(c.Line, " ", c.Resource, " ", c.Field)), " "))
				}
				if diff := cmp.Diff(c.conflicts, places) + cmp.Diff(expand(want[0]), string(got[name])); diff != "" || err != nil {
					t.Error(side, err, diff)
				}
			}
		})
	}
}

// each expands the words of a short text with a function of their parts, which commas divide.
func each(head, between string, expand func(parts []string) string) func(string) string {
	return func(short string) string {
		var out []string
		for word := range strings.FieldsSeq(short) {
			out = append(out, expand(strings.Split(word, ",")))
		}
		return head + strings.Join(out, between)
	}
}

func TestLookAlikeResources(t *testing.T) {
	// A word is a binding's namespace and name, its mark if that is another, and its groups.
	bindings := each("", "---\n", func(parts []string) string {
		id, mark, marked := strings.Cut(parts[0], "<")
		if marked {
			mark = " # kpt-merge: " + mark
		}
		namespace, name, _ := strings.Cut(id, "/")
		return fmt.Sprintf("apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata:%s\n  name: %s\n  namespace: %s\n"+
			"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: r}\nsubjects: [%s]\n", mark, name, namespace, strings.Join(parts[1:], ", "))
	})
	check(t, app, bindings, map[string]scenario{
		"UneditedFollows": {origin: "d/a,x d/k", upstream: "d/b,y d/k", local: "d/a,x d/k,z", want: "d/b,y d/k,z"},
		"UpstreamRename":  {origin: "d/a,x", upstream: "d/b,x", local: "d/a,x,interns", conflicts: []string{"1 RoleBinding d/a"}, wantLocal: "d/b,x d/a,x,interns"},
		"OtherNamespace":  {origin: "d/a,x", upstream: "p/a,x", local: "d/a,x,interns", conflicts: []string{"1 RoleBinding d/a"}, wantLocal: "p/a,x d/a,x,interns"},
		"LocalRename":     {origin: "d/a,x", upstream: "d/a,x,y", local: "d/b,x", conflicts: []string{"1 RoleBinding d/a"}, want: "d/b,x d/a,x,y"},
		"LocalRenameOnly": {origin: "d/a,x d/k", upstream: "d/a,x d/k,y", local: "d/b,z d/k", want: "d/b,z d/k,y"},
		"MarkedRename":    {origin: "d/a<d/a,x", upstream: "d/a<d/a,y", local: "d/b<d/a,x", want: "d/b<d/a,y"},
		"TwoRenames":      {origin: "d/a,x", upstream: "d/b,x", local: "d/c,x", conflicts: []string{"1 RoleBinding d/c"}, wantLocal: "d/b,x d/c,x"},
		"RenamedByHand":   {origin: "d/a<d/a,x", upstream: "d/b<d/b,x", local: "d/b<d/a,x,interns", want: "d/b<d/b,x,interns"},
		"DeletedLocally":  {origin: "d/a,x d/k", upstream: "d/b,x d/k", local: "d/k", conflicts: []string{"1 RoleBinding d/b"}},
		"PlaceInFile":     {origin: "d/a d/b", upstream: "d/a d/n d/b", local: "d/x d/y d/a d/b", want: "d/x d/y d/a d/n d/b"},
	})
}

func TestNamesakes(t *testing.T) {
	// A word is a ConfigMap's file, its name and its mark if that is another, and its keys.
	files := func(short string) Files {
		out := Files{}
		for word := range strings.FieldsSeq(short) {
			p := strings.Split(word, ",")
			name, mark, marked := strings.Cut(p[1], "<")
			if !marked {
				mark = name
			}
			out[p[0]+".yaml"] = fmt.Appendf(nil, "apiVersion: v1\nkind: ConfigMap\nmetadata: # kpt-merge: /%s\n  name: %s\ndata:\n  %s: v\n", mark, name, strings.Join(p[2:], ": v\n  "))
		}
		return out
	}
	for title, c := range map[string]struct {
		origin, upstream, local, want string
		conflicts                     int
	}{
		"OtherFolder": {"dev/f,a,d prod/f,a,p", "qa/f,a,q prod/f,a,p", "dev/f,a,d,mine prod/f,a,p", "dev/f,a,d,mine qa/f,a,q prod/f,a,p", 1},
		"SameFolder":  {"dev/f,a,d prod/f,a,p", "dev/g,a,q prod/f,a,p", "dev/f,a,d,mine prod/f,a,p", "dev/g,a,mine,q prod/f,a,p", 0},
		"BothMoved":   {"dev/f,a,d prod/f,a,p", "qa/f,a,q prod/f,a,p", "qa/f,a,d,mine prod/f,a,p", "qa/f,a,mine,q prod/f,a,p", 0},
		"BothAdded":   {"dev/f,a,d", "dev/f,a,d qa/f,a,q", "dev/f,a,d test/f,a,t", "dev/f,a,d qa/f,a,q test/f,a,t", 0},
		"OnlyOne":     {"dev/f,a,d", "qa/f,a,q", "dev/f,a,d,mine", "qa/f,a,mine,q", 0},
	} {
		got, conflicts, err := Package(t.Context(), files(c.origin), files(c.upstream), files(c.local), Options{})
		if err != nil || len(conflicts) != c.conflicts || len(got) != len(files(c.want)) {
			t.Errorf("%s: got %q, %v, %v", title, got, conflicts, err)
		}
		for name, want := range files(c.want) {
			if sumsOf(string(got[name])).value != sumsOf(string(want)).value {
				t.Errorf("%s: %s is %q", title, name, got[name])
			}
		}
	}
	if _, _, err := Package(t.Context(), files("f,a,k"), files("f,a,k g,b,other"), files("f,b<a,k"), Options{}); !strings.Contains(fmt.Sprint(err), "ConfigMap b is also in f.yaml") {
		t.Errorf("a local rename to a name that upstream adds: %v", err)
	}
}

func TestJSONCarriesNoEditToAnotherResource(t *testing.T) {
	json := each("", "", func(p []string) string {
		return fmt.Sprintf("{\n\"metadata\": {\"name\": %q},\n\"apiVersion\": \"v1\",\n\"data\": {\"a\": %q},\n\"kind\": \"ConfigMap\",\n\"binaryData\": {\"b\": %q}\n}\n", p[0], p[1], p[2])
	})
	check(t, "a.json", json, map[string]scenario{
		"Same":    {origin: "a,1,1", upstream: "a,2,1", local: "a,1,2", want: "a,2,2"},
		"Another": {origin: "a,1,1", upstream: "b,1,1", local: "a,1,2", conflicts: []string{"0"}},
	})
}

func TestSteps(t *testing.T) {
	// A word is a step, in which a letter stands for each field. With w, the step has an annotation.
	pipeline := func(short string) string {
		notes, i := "", 0
		steps := each("pipeline:\n  mutators:\n", "", func(parts []string) string {
			out := "  - image: gcr.io/kpt-fn/set-labels:v1\n"
			for _, part := range parts {
				switch value := part[1:]; part[0] {
				case 'i':
					out = "  - image: " + value + "\n"
				case 'x':
					out = "  - exec: tool " + value + "\n"
				case 'k':
					out += "    configMap: {" + value + ": v}\n"
				case 'w':
					notes += fmt.Sprintf("    expressions.weft.dev/mutators.%d: 'when: %s'\n", i, value)
				default:
					out += fmt.Sprintf(map[byte]string{'n': "    name: %s\n", 'p': "    configPath: %s\n", 'm': "    configMap: {k: v%s}\n", 's': "    selectors: [{kind: %s}]\n"}[part[0]], value)
				}
			}
			i++
			return out
		})(short)
		if notes != "" {
			notes = "  annotations:\n" + notes
		}
		return "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: p\n" + notes + steps
	}
	const at, moved = " Kptfile p pipeline.mutators[image=set-labels", "ighcr.io/kptdev/krm-functions-catalog/set-labels:v2"
	check(t, "Kptfile", pipeline, map[string]scenario{
		"ByConfigPath":      {origin: "pa pb", upstream: "pb pa", local: "pa,sS pb", want: "pb pa,sS"},
		"BySelectors":       {origin: "m1,sS m2,sT", upstream: "m3,sT m1,sS", local: "m1,sS nx,m2,sT", want: "nx,m3,sT m1,sS"},
		"ByName":            {origin: "nx,m1 nz,m2", upstream: "nz,m3 nx,m1", local: "nx,m1 nz,m2,sS", want: "nz,m3,sS nx,m1"},
		"Unchanged":         {origin: "m1 m2", upstream: "m1 m3", local: "m4 m2", want: "m4 m3"},
		"Alike":             {origin: "m1 m2 pa", upstream: "m3 m2 pa", local: "m1,sS m2 pa,sT", conflicts: []string{"7" + at + "]"}, want: "m3 m2 pa,sT"},
		"Replaced":          {origin: "pa", upstream: "pb", local: "pa,sS", conflicts: []string{"7" + at + ",configPath=a]"}, wantLocal: "pb pa,sS"},
		"Renamed":           {origin: "nx,pa", upstream: "nz,pa", local: "nx,pa,sS", conflicts: []string{"7 Kptfile p pipeline.mutators[name=x]"}},
		"NamedByOne":        {origin: "m1", upstream: "m2,nx", local: "m1,sS", want: "m2,sS,nx"},
		"NewRegistry":       {origin: "m1", upstream: moved + ",m2", local: "m1,sS", want: moved + ",m2,sS"},
		"OwnConfig":         {origin: "pa", upstream: moved + ",pa", local: "pb", want: moved + ",pb"},
		"BothAdd":           {origin: "pa", upstream: "pb pa", local: "pa m1", want: "pb pa m1"},
		"BothAddAlike":      {origin: "pa", upstream: "pa m1", local: "pa m2", conflicts: []string{"9" + at + "]"}},
		"OtherKindOfConfig": {origin: "m1", upstream: "m2", local: "pa", conflicts: []string{"7" + at + "]"}},
		"OtherKeys":         {origin: "ka", upstream: "kb", local: "ka,sS", conflicts: []string{"7" + at + "]"}},
		"OtherSelectors":    {origin: "m1,sS", upstream: "m2,sT", local: "m1,sS,nx", conflicts: []string{"7" + at + "]"}},
		"OtherArguments":    {origin: "xa", upstream: "xb", local: "xc", conflicts: []string{"7 Kptfile p pipeline.mutators[exec=tool a]"}},
		"Fork":              {origin: "pa", upstream: moved + ",pa", local: "icorp.io/fork:v1,pa", conflicts: []string{"7" + at + "]"}},
		"Renumbered":        {origin: "pa pb", upstream: "pc,wc pa pb", local: "pa,wa pb", want: "pc,wc pa,wa pb"},
		"EditedAndMoved":    {origin: "pa,wa pb,wb", upstream: "pb,wb pa,wa", local: "pa,wx pb,wb", want: "pb,wb pa,wx"},
		"NoteOnDeleted":     {origin: "pa pb", upstream: "pb", local: "pa,wa pb", conflicts: []string{"9" + at + ",configPath=a]"}},
	})
}

func TestItemsKeepTheirPlaces(t *testing.T) {
	env := each("apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - name: c\n    env:\n", "", func(parts []string) string {
		return "    - name: " + strings.Join(parts, "\n      value: v") + "\n"
	})
	const at = " Pod p spec.containers[name=c].env"
	check(t, app, env, map[string]scenario{
		"Everywhere":        {origin: "a b", upstream: "F a M b E", local: "a,1 b", want: "F a,1 M b E"},
		"BothInsert":        {origin: "a b", upstream: "F a M b E", local: "f a m b e", want: "f F a m M b e E"},
		"NeighboursDeleted": {origin: "a b c d", upstream: "a b M c d", local: "a d", want: "a M d"},
		"Replacement":       {origin: "a b c", upstream: "a M c", local: "a b m c", want: "a M m c"},
		"LocalReorder":      {origin: "a b c", upstream: "F a b M c E", local: "b c a", want: "F b M c a E"},
		"UpstreamReorder":   {origin: "a b c", upstream: "b c a", local: "f a b m c e", want: "f b m c a e"},
		"NeighboursSwapped": {origin: "a b", upstream: "a M b", local: "b a", conflicts: []string{"7" + at + " (order)"}, wantLocal: "b a M"},
		"TwoPlaces":         {origin: "a", upstream: "M a", local: "a M", conflicts: []string{"7" + at + " (order)"}},
		"RepeatedKey":       {origin: "a,1 a,2", upstream: "a,2 a,1 a,3", local: "a,1 a,2 b", want: "a,2 a,1 b a,3"},
		"RepeatedAndEdited": {origin: "a,1 a,2 b", upstream: "a,2 a,3 b", local: "a,4 a,2 b,1", conflicts: []string{"8" + at + "[name=a]"}, want: "a,2 a,3 b,1"},
	})
}

func TestItemsWithAnotherKey(t *testing.T) {
	// A word is a port's number, name and target.
	ports := each("apiVersion: v1\nkind: Service\nmetadata: {name: s}\nspec:\n  ports:\n", "", func(parts []string) (out string) {
		for i, part := range parts {
			out = []string{"    port: ", "    name: ", "    targetPort: "}[i] + part + "\n" + out
		}
		return "  - " + out[4:]
	})
	at := func(line int, item string) []string {
		return []string{fmt.Sprintf("%d Service s spec.ports[%s]", line, item)}
	}
	check(t, app, ports, map[string]scenario{
		"Both":      {origin: "1,a 5,b", upstream: "2,a 5,b", local: "3,a 5,b", conflicts: at(6, "name=a")},
		"Unnamed":   {origin: "1", upstream: "2", local: "3", conflicts: at(6, "0")},
		"Edited":    {origin: "1,a", upstream: "1,a,8", local: "3,a", conflicts: at(6, "name=a")},
		"Deleted":   {origin: "1,a 5,b", upstream: "2,a 5,b", local: "5,b", conflicts: at(5, "name=a")},
		"BothAdded": {origin: "1,a", upstream: "1,a 2,b", local: "1,a 3,b", conflicts: at(8, "name=b")},
		"OneSide":   {origin: "1,a 5,b", upstream: "2,a 5,b", local: "1,a 6,b", want: "2,a 6,b"},
		"Agreed":    {origin: "1,a", upstream: "2,a 5,b", local: "2,a", want: "2,a 5,b"},
	})
}

func TestEditsStayInTheirBlocks(t *testing.T) {
	// A word is a block's name and port. Blocks begin and end alike.
	blocks := each("", "", func(p []string) string {
		return "server {\n  listen " + p[1] + ";\n  gzip on;\n  name " + p[0] + ";\n  root /srv;\n}\n"
	})
	check(t, "nginx.conf", blocks, map[string]scenario{
		"AddedAbove":      {origin: "a,1", upstream: "n,1 a,1", local: "a,2", want: "n,1 a,2"},
		"AddedBetween":    {origin: "a,1 b,1", upstream: "a,1 n,1 b,1", local: "a,1 b,2", want: "a,1 n,1 b,2"},
		"AddedBelow":      {origin: "a,1", upstream: "a,1 n,1", local: "a,2", want: "a,2 n,1"},
		"AddedAndDeleted": {origin: "a,1 b,1", upstream: "n,1 a,1", local: "a,2 b,1", want: "n,1 a,2"},
		"OtherDeleted":    {origin: "a,1 b,1", upstream: "b,1", local: "a,1 b,2", want: "b,2"},
		"Deleted":         {origin: "a,1 b,1", upstream: "b,1", local: "a,2 b,1", conflicts: []string{"1"}},
	})
}

func TestScriptInAList(t *testing.T) {
	// A word is an argument, with commas between its lines.
	args := each("apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - name: c\n    args:\n", "", func(lines []string) string {
		return "    - |-\n      " + strings.Join(lines, "\n      ") + "\n"
	})
	const at = " Pod p spec.containers[name=c].args"
	check(t, app, args, map[string]scenario{
		"Apart":      {origin: "x a,b,c", upstream: "x A,b,c", local: "x a,b,C", want: "x A,b,C"},
		"Clash":      {origin: "x a,b,c", upstream: "x A,b,d", local: "x a,b,C", conflicts: []string{"13" + at + "[1]"}, wantLocal: "x A,b,C"},
		"OtherItems": {origin: "x a,b,c", upstream: "z A,b,c", local: "x a,b,C", conflicts: []string{"7" + at}},
		"Swapped":    {origin: "a,b,c d,b,c", upstream: "d,b,c a,b,c", local: "a,b,C d,b,c", conflicts: []string{"7" + at}},
	})
}

func TestStringsMergeByLines(t *testing.T) {
	in := func(kind, field, indicator string) func(string) string {
		return each("apiVersion: v1\nkind: "+kind+"\nmetadata: {name: c}\n"+field+":\n  f: "+indicator+"\n", "", func(parts []string) string {
			return "    " + strings.NewReplacer("BEGIN", "-----BEGIN CERTIFICATE-----", "END", "-----END CERTIFICATE-----", "*", strings.Repeat("A", 63)).Replace(strings.Join(parts, " ")) + "\n"
		})
	}
	apart := scenario{origin: "a b c", upstream: "A b c", local: "a b C", want: "A b C"}
	check(t, app, in("ConfigMap", "data", "|"), map[string]scenario{
		"Apart": apart,
		"Clashes": {origin: "a b c d e f g", upstream: "A b 1 d 1 f g", local: "a b 2 2 d 2 f G", want: "A b 1 d 1 f G", wantLocal: "A b 2 2 d 2 f G",
			conflicts: []string{"8 ConfigMap c data.f (part 1)", "11 ConfigMap c data.f (part 2)"}},
		"Certificate": {origin: "BEGIN a b c END", upstream: "BEGIN A b c END", local: "BEGIN a b C END", conflicts: []string{"5 ConfigMap c data.f"}},
		"Bundle":      {origin: "BEGIN a END BEGIN b END", upstream: "BEGIN A END BEGIN b END", local: "BEGIN a END BEGIN b END BEGIN c END", want: "BEGIN A END BEGIN b END BEGIN c END"},
		"Base64":      {origin: "k: *a *b c==", upstream: "k: *A *b c==", local: "k: *a *b C==", conflicts: []string{"7 ConfigMap c data.f"}},
		"KeyTwice":    {origin: "a:,1 b:,1", upstream: "k:,1 a:,1 b:,1", local: "a:,1 b:,1 k:,2", conflicts: []string{"5 ConfigMap c data.f"}},
	})
	check(t, app, in("ConfigMap", "data", "|-"), map[string]scenario{"NoLineEnd": {origin: "a b", upstream: "a b c", local: "A b", want: "A b c"}})
	check(t, app, in("Secret", "stringData", "|"), map[string]scenario{"StringData": apart})
	apart.want, apart.conflicts = "", []string{"5 Secret c data.f"}
	check(t, app, in("Secret", "data", "|"), map[string]scenario{"SecretData": apart})
	apart.conflicts = []string{"5 ConfigMap c binaryData.f"}
	check(t, app, in("ConfigMap", "binaryData", "|"), map[string]scenario{"BinaryData": apart})

	secret := func(short string) Files { return Files{app: []byte(in("Secret", "stringData", "|")(short))} }
	_, conflicts, err := Package(t.Context(), secret("a b"), secret("a x"), secret("a z"), Options{})
	if diff := cmp.Diff([]Conflict{{app, 7, "Secret c", "stringData.f", concealed, concealed, concealed, None, ""}}, conflicts); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestCommentsOnWhatIsDeleted(t *testing.T) {
	plan := func(body string) string {
		return "apiVersion: example.org/v1\nkind: Plan\nmetadata: {name: p}\n" + body
	}
	const two, one, list = "a: 1\nb: 2\n", "a: 1\n", "a:\n- x\n- z\n"
	onB, onA := []string{"5 Plan p b"}, []string{"4 Plan p a"}
	check(t, app, plan, map[string]scenario{
		"Beside":         {origin: two, upstream: one, local: "a: 1\nb: 2 # kpt-set: ${b}\n", conflicts: onB},
		"Above":          {origin: two, upstream: one, local: "a: 1\n# Why.\nb: 2\n", conflicts: []string{"6 Plan p b"}},
		"Inside":         {origin: "a: 1\nb:\n  c: 1 # M.\n  d: 1\n", upstream: one, local: "a: 1\nb:\n  c: 1 # M.\n  d: 1 # M.\n", conflicts: onB},
		"OtherKind":      {origin: "a:\n  c: 1\n", upstream: one, local: "a:\n  c: 1 # Why.\n", conflicts: onA},
		"Old":            {origin: "a: 1\nb: 2 # Why.\n", upstream: one, local: "a: 3\nb: 2 # Why.\n", want: "a: 3\n"},
		"ReplacedItem":   {origin: list, upstream: "a:\n- x\n- w\n", local: "a:\n- x\n- z # kpt-set: ${z}\n", conflicts: onA},
		"MovedItem":      {origin: list, upstream: "a:\n- z\n- w\n", local: "a:\n- x\n- z # Why.\n", want: "a:\n- z # Why.\n- w\n"},
		"UpstreamsMark":  {origin: two, upstream: "a: 1\nb: 2 # kpt-set: ${b}\n", local: one, conflicts: []string{"1 Plan p b"}},
		"UpstreamsProse": {origin: two, upstream: "a: 1\nb: 2 # Why.\n", local: one, want: one},
		"EqualLines": {origin: "a:\n  k: 1\n  m: 1\n  n: 1\nb:\n  k: 1\n  m: 1\n  n: 1\n", upstream: "b:\n  k: 1\n  m: 1\n  n: 1\n  o: 1\n",
			local: "a:\n  k: 1\n  m: 1\n  n: 1\nb:\n  k: 1\n  m: 1 # Why.\n  n: 1\n", want: "b:\n  k: 1\n  m: 1 # Why.\n  n: 1\n  o: 1\n"},
	})
}

func TestUpstreamsCommentOnDeletedResource(t *testing.T) {
	maps := each("", "---\n", func(p []string) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + strings.Join(p, " # ") + "\n"
	})
	check(t, app, maps, map[string]scenario{
		"Prose": {origin: "a b", upstream: "a b,Why.", local: "a", want: "a"},
		"Mark":  {origin: "a b", upstream: "a b,kpt-set:${b}", local: "a", conflicts: []string{"6 ConfigMap b"}},
	})
}

func TestCommentAboveDeletedFile(t *testing.T) {
	for side, want := range map[Side]string{Upstream: "", Local: "# Mine.\n---\n"} {
		got, conflicts, err := Package(t.Context(), filesOf(base), version(remove(app)), version(sub(app, "Licence", "Mine")), Options{OnConflict: side})
		if err != nil || len(conflicts) != 1 || string(got[app]) != want {
			t.Errorf("%s: got %q, %v, %v", side, got[app], conflicts, err)
		}
	}
}

func TestRivals(t *testing.T) {
	pod := func(source string) string {
		return "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n  volumes:\n  - name: v\n    " + source + "\n"
	}
	check(t, "a.yaml", pod, map[string]scenario{
		"Sources": {origin: "emptyDir: {}", upstream: "hostPath: {path: /a}", local: "secret: {secretName: a}", conflicts: []string{"7 Pod a spec.volumes[name=v]"}},
	})
}
