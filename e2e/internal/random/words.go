package random

import (
	"math"
	"strings"
)

// Each of these lists holds what a generator could take for something of its own.
var (
	plainNames = strings.Fields(`a b name size port items config rules type value key spec status`)

	fieldNames = append(strings.Fields(`
		True False None Undefined import as rule schema mixin protocol check for assert if elif else or and not in is lambda all
		any filter map abstract amends case class const delete extends external false fixed function hidden let local module new
		nothing null open out outer override read record super switch this throw trace true typealias unknown when
		len str int float bool list dict range typeof regex units json math option print sorted isunique min max abs zip sum
		weft weft2 self item item2 the_item index values kind apiVersion metadata output default undeclared length isEmpty keys
		toMap toManifest getClass nullableFields plain typed unset isObject checkSpec metav1 v1 ObjectMeta ObjectMetaModule
		String Int Listing Mapping Dynamic List Map Set Null Any Typed Object Regex Pair Class Duration Function Deprecated Int32
		NaN Infinity Spec Item Items Config Values Chart Thing Thing_Spec K8sResource FreeValue wireProtocol aMixin
		foo-bar foo_bar fooBar FooBar foo.bar foo/bar FOO _ __ _a __a__ a_ $ $a $ref $if 1 1a 0x1 1.5 - -a . .. * a* a? @type #
		é 名前 😀 İ y n on off yes no ~ << = a:b a,b a|b [a] {a} (a) a=b a'b a"b a\b a\ ${a} ${ \(a) $$ """ */ /* // %s {} __settings__`),
		"", " ", "a b", " a", "a\nb", "a\tb", "a`b", "`", "\u2028", "\u00a0", "\u202e", "\x7f", strings.Repeat("long", 5))

	kindNames = strings.Fields(`Thing THING thing Thing2 Thing-2 A Spec Item List Listing Mapping Map Set String Int Dynamic Object Module
		Class Any Null Typed Regex Deprecated Undefined None True Schema Import Type Weft K8sResource K8sSchema ObjectMeta OwnerReference
		WireProtocol Protocol AMixin LoadTest Main Index Function Duration Pair FreeValue Types-gen Regex2 Kcl str V1 Output PklProject Math`)

	groupLabels = strings.Fields(`shop shop shop weft k8s apimachinery definitions import schema in module class regex math json units 1 3scale
		a-b a--b x1 core index schemas types-gen kcl pkl v1 test`)

	groupDomains = []string{"example.org", "example.com", "m.example.org"}

	versionNames = strings.Fields(`v1 v1 v1 v2 v1alpha1 v1-a import in is weft default`)

	texts = append(strings.Fields(`a b A ab abc 1 1.0 1e3 0x1 007 true True null None no ~ - . * | a|b [a] {a} ${a} ${ $ \(a) \ a\ \n " ' """
		# #" é 😀 */ /* // %s {} {0} str any int a,b a:b 2001-01-01 1:30 = << .inf 1_000 0o7 0X1F 1e_3`),
		"", " ", " a", "a ", "a b", "a: b", "a #b", "a\nb", "a\n", "\n", "\t", "\r", "`", "\x00", "\x1b", "\u0085", "\u2028", "\ufeff", "\u00a0")

	prose = append(strings.Fields(`A thing. """ "" " \ \" ''' */ /* /// # ${a} ${ \(a) [link] [a](b) @param é 😀 ---------- \u12 \N{x}`),
		"\n", "\n\n", "\r", "\t", "    ", "`", "```", "\x00", "\u2028", "\u202e", "Attributes\n----------\n", "Examples\n--------\n",
		"\nDeprecated: ", ". DEPRECATED - ", "a : str, required", strings.Repeat("word ", 30))

	patterns = []string{`^a`, `^[a-z]*$`, `b$`, `^.{0,3}$`, `"`, `\\`, `^\$\{`, `[^#"]`, `(?i)^A`, `\S`, `^(a|b|)$`, "[^`]", `\(`, `'`, "a\n?", `[^\x00-\x1f]`}

	formats = strings.Fields(`date date-time byte uuid ipv4 cidr hostname duration uri password int32 unknown`)

	integers = []int64{0, 0, 1, 1, 2, 3, 10, -1, -7, 100, math.MaxInt32, math.MinInt32, 1 << 32, 1 << 53, 1<<53 + 1, math.MaxInt64, math.MinInt64}

	fractions = []float64{0.5, -0.5, 1.5, 0.1, 2.25, 1e-7, -1e-12, 1e15 + 0.5, 1e19, -1e19, 1e21, 3.5e38, 1e300, 5e-324, math.MaxFloat64}
)
