package merge

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

const laidOut = `apiVersion: example.org/v1
kind: Plan
metadata:
  name: plan

spec:
  # What all share.
  base: &base
    cpu: 1
    memory: 2   # In GiB.

  copy: *base


  web:
    <<: *base
    port: 80
    path: /

  # A comment by itself.

  steps:
  - run: a

  - run: b
  note: >-
    two
    lines
  tags: [ a,b ]
`

// The edits of each case are on adjacent lines, so that they cannot merge as text.
func TestLayoutSurvives(t *testing.T) {
	const plan = "plan.yaml"
	cpu, memory := sub(plan, "cpu: 1", "cpu: 3"), sub(plan, "2   #", "4 #")
	port, path := sub(plan, "port: 80", "port: 81"), sub(plan, "path: /", "path: /x")
	cases := map[string]struct{ upstream, local, want edit }{
		"Elsewhere":     {port, path, nil},
		"InTheAnchor":   {cpu, memory, nil},
		"NewKey":        {sub(plan, "# In GiB.\n", "# In GiB.\n    disk: 5\n"), all(memory, path), nil},
		"NewGap":        {all(port, sub(plan, "  name: plan", "\n  name: plan")), path, nil},
		"RemovedGap":    {port, all(path, sub(plan, "plan\n\n", "plan\n")), nil},
		"Override":      {all(port, sub(plan, "    port", "    memory: 9\n    port")), path, nil},
		"AliasSpeltOut": {port, all(path, sub(plan, "copy: *base", "copy: {cpu: 7, memory: 2}")), nil},
		"AliasNoLongerFits": {
			sub(plan, "copy: *base", "copy:\n    cpu: 7\n    memory: 2"), all(memory, path),
			all(memory, path, sub(plan, "copy: *base", "copy:\n    cpu: 7\n    memory: 4")),
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			with := func(e edit) Files { return version(all(put(plan, laidOut), e)) }
			if c.want == nil {
				c.want = all(c.upstream, c.local)
			}
			got, conflicts, err := Package(t.Context(), with(all()), with(c.upstream), with(c.local), Options{})
			if diff := cmp.Diff(string(with(c.want)[plan]), string(got[plan])); diff != "" || err != nil || len(conflicts) > 0 {
				t.Error(diff, err, conflicts)
			}
		})
	}
}

func TestOddPlaces(t *testing.T) {
	const head = "apiVersion: example.org/v1\nkind: Plan\nmetadata: {name: p}\n"
	cases := map[string]struct{ origin, upstream, local, want string }{
		"TwoCommentsForOneLine": {"a:\n  x\n", "a:\n  x # Theirs.\n", "a: # Ours.\n  x\n", "# Ours.\na:\n  x # Theirs.\n"},
		"BareKey":               {"a: {x}\nb: 1\n", "a: {x, z: 1}\nb: 1\n", "a: {x}\nb: 2\n", "a: {x: , z: 1}\nb: 2\n"},
		"BesideMergeKey":        {"a: &a {x: 1}\nb:\n  <<: *a\n  z: 1\n", "a: &a {x: 1}\nb:\n  <<: *a\n  z: 2\n", "a: &a {x: 1}\nb:\n  <<: *a # Ours.\n  z: 1\n", "a: &a {x: 1}\nb:\n  <<: *a # Ours.\n  z: 2\n"},
		"BesideEmptied":         {"a:\n  x: 1\n", "a: # Theirs.\n  x: 1\n", "a: {}\n", "# Theirs.\na: {}\n"},
		"WrappedAnew":           {"a: >\n  x y\nb: 1\n", "a: >\n  x\n  y\nb: 1\n", "a: >\n  x y\nb: 2\n", "a: >\n  x\n  y\nb: 2\n"},
		"BooleanStaysBare":      {"a: x\n", "a: no\n", "a: 'x'\n", "a: no\n"},
		"BlockWithoutLineEnd":   {"a: 1\n", "a: 1\n# End.\n", "a: |\n  x", "a: |-\n  x\n# End.\n"},
	}
	for name, c := range cases {
		file := func(body string) Files { return Files{app: []byte(head + body)} }
		got, conflicts, err := Package(t.Context(), file(c.origin), file(c.upstream), file(c.local), Options{})
		if diff := cmp.Diff(head+c.want, string(got[app])); diff != "" || err != nil || len(conflicts) > 0 {
			t.Error(name, diff, err, conflicts)
		}
	}
}
