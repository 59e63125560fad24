package pattern

import (
	"math/rand/v2"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	netutils "k8s.io/utils/net"
)

// TestNamedAgreeWithTheServer edits valid texts at random, and compares each
// pattern's verdict with that of the parser that it stands for.
func TestNamedAgreeWithTheServer(t *testing.T) {
	format := func(name string) func(string) bool {
		return func(text string) bool { return strfmt.Default.Validates(name, text) }
	}
	passes := func(faults func(string) []string) func(string) bool {
		return func(text string) bool { return len(faults(text)) == 0 }
	}
	addresses := []string{"192.0.2.1", "::", "2001:db8::1", "1:2:3:4:5:6:7:8", "::ffff:1.2.3.4", "1:2:3:4:5:6:255.2.3.4", "1:2:3:4:5:6:7::"}
	for name, c := range map[string]struct {
		judge func(string) bool
		valid []string
		edits string // Separated by spaces.
		// lenient means that the pattern may take what the server refuses.
		lenient bool
	}{
		"isDate":       {judge: format("date"), valid: []string{"2024-02-29", "2000-02-29", "1999-12-31"}, edits: "0 1 2 3 4 9 -"},
		"isDateTime":   {judge: format("datetime"), valid: []string{"2024-02-29T23:59:50.5Z", "2000-01-01t00:00:00+01:00"}, edits: "0 2 4 6 T z . , : - \n é"},
		"isIPv4":       {judge: format("ipv4"), valid: addresses, edits: "0 00 2 6 f g . : :: %a"},
		"isIPv6":       {judge: format("ipv6"), valid: addresses, edits: "0 00 2 6 f g . : :: %a 1:"},
		"isFormatCIDR": {judge: format("cidr"), valid: []string{"10.0.0.0/32", "::/0", "2001:db8::/128", "::ffff:1.2.3.4/99", "1:2:3:4:5:6:7:8/8"}, edits: "0 00 3 9 f . : :: / +"},
		"isMAC":        {judge: format("mac"), valid: []string{"00:11:22:33:44:55", "00-11-22-33-44-55-66-77", "0011.2233.4455", "001122334455"}, edits: "0 a G : - . :00 .0000 00"},
		"isUUID4":      {judge: format("uuid4"), valid: []string{"123e4567-e89b-42d3-a456-426614174000"}, edits: "0 4 B g -"},
		"isRGBColor":   {judge: format("rgbcolor"), valid: []string{"rgb(255, 0,19)"}, edits: "0 2 6 , \t"},
		"isSSN":        {judge: format("ssn"), valid: []string{"123-45 6789"}, edits: "0 - x"},
		"mayBeEmail": {
			judge: format("email"), lenient: true,
			valid: []string{"a.b@example.org", "A <a@b>", `"a b"@c`, "a@b (c)", "g: a@b;", "a@[1.2.3.4]"}, edits: `a . @ < > " ( ) é \ [ , ` + "\t",
		},
		"isURL": {
			judge: func(text string) bool { _, err := url.ParseRequestURI(text); return err == nil },
			valid: []string{"https://u:p@example.org:80/a%20b?q=%#f", "/a", "*", "mailto:a@b", "db://a:1,b:2/x", "http://[::1%25eth0]:8/", "a:/", "a://"},
			edits: "a 1 : / // ? # % %2 %25 %c3 @ [ ] é \x7f ^ http",
		},
		"isConfigKeyText": {judge: passes(validation.IsConfigMapKey), valid: []string{"a", ".A_0-b"}, edits: ". .. / é \n"},
		"isEnvName":       {judge: passes(validation.IsRelaxedEnvVarName), valid: []string{"A", "1 ~"}, edits: "< = > é \x1f \x7f"},
		"isHeaderName":    {judge: passes(validation.IsHTTPHeaderName), valid: []string{"X-0a"}, edits: "- _ : é \n"},
		"isPercentage":    {judge: passes(validation.IsValidPercent), valid: []string{"25%"}, edits: "0 % - . \n"},
		"mayBeIP": {
			judge: func(text string) bool { return netutils.ParseIPSloppy(text) != nil }, lenient: true,
			valid: addresses, edits: "0 00 2 6 f g . : :: %a",
		},
		"mayBeCIDR": {
			judge: func(text string) bool { _, _, err := netutils.ParseCIDRSloppy(text); return err == nil }, lenient: true,
			valid: []string{"10.0.0.0/32", "::/0", "2001:db8::/128", "::ffff:1.2.3.4/99"}, edits: "0 00 3 9 f . : :: / +",
		},
		"isQuantityText": {
			judge: func(text string) bool { _, err := resource.ParseQuantity(text); return err == nil || text == "" },
			valid: []string{"1.5Gi", "-100m", "+1e3", ".5", "2E"}, edits: "0 1 . e E i K P m - + x",
		},
	} {
		t.Run(name, func(t *testing.T) {
			re := regexp.MustCompile(Named[name])
			random, edits := rand.New(rand.NewPCG(1, 2)), strings.Split(c.edits, " ")
			verdicts := map[bool]int{}
			for range 20_000 {
				text := []rune(c.valid[random.IntN(len(c.valid))])
				for range random.IntN(4) {
					at := random.IntN(len(text) + 1)
					edit := strings.Repeat(edits[random.IntN(len(edits))], min(random.IntN(4), 1))
					text = []rune(string(text[:at]) + edit + string(text[min(at+random.IntN(2), len(text)):]))
				}
				want, got := c.judge(string(text)), re.MatchString(string(text))
				if got != want && (want || !c.lenient) {
					t.Fatalf("%q: the pattern says %t, the server %t", string(text), got, want)
				}
				verdicts[got]++
			}
			if verdicts[true] < 100 || verdicts[false] < 100 {
				t.Errorf("the texts are too one-sided: %v", verdicts)
			}
		})
	}
}
