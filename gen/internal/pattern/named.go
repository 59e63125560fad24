package pattern

import (
	"strconv"
	"strings"

	"github.com/weft/weft/schemas"
)

// Named holds RE2 patterns by the name of the runtime function that tests for
// each. Both runtimes get those functions from here, so the languages agree.
var Named = map[string]string{
	"isLabelText":     whole(schemas.DNSLabelPattern),
	"isSubdomainText": whole(schemas.DNSSubdomainPattern),
	"isLabelValue":    whole(`([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?`),

	"isConfigKeyText": whole(`\.?[-\w][-.\w]*`),
	"isEnvName":       whole(`[ -<>-~]+`),
	"isHeaderName":    whole(`[-A-Za-z0-9]+`),
	"isPercentage":    whole(`\d+%`),
	"isShare":         whole(`0*(\d\d?|100)%`),
	// These three leave the finer points to the server. Old ones take leading zeros in an address.
	"mayBeSchedule": `^(@|TZ=|CRON_TZ=)|` + whole(`[`+blank+`]*([^`+blank+`]+[`+blank+`]+){4}[^`+blank+`]+[`+blank+`]*`),
	"mayBeIP":       whole(sloppyIPv4 + `|` + roughIPv6),
	"mayBeCIDR":     whole(sloppyIPv4 + `/0*([12]?\d|3[0-2])|` + roughIPv6 + `/0*` + ipv6Length),

	"isDate": whole(date),
	// The server lets any character stand before the fraction, and ignores what follows a second T.
	"isDateTime":     `^` + date + `[Tt]([01]\d|2[0-3]):[0-5]\d:[0-5]\d([^Tt\n]\d+)?([Zz]|[-+]\d\d:\d\d)([Tt]|$)`,
	"isDurationText": whole(`[-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)`),

	"isStrictIPv4": whole(strictIPv4),
	"isIPv6":       whole(ipv6(h16, strictIPv4)),
	"isCIDRText":   whole(strictIPv4 + `/([12]?\d|3[0-2])|[0-9A-Fa-f.]*:[0-9A-Fa-f:.]*/` + ipv6Length),
	// The formats ipv4 and cidr keep to an old Go, which took leading zeros.
	"isIPv4":       `^(` + sloppyIPv4 + `$|` + sloppyIPv6Head + sloppyIPv4 + `$)`,
	"isFormatCIDR": whole(sloppyIPv4 + `/0*([12]?\d|3[0-2])|(` + ipv6(`0*`+h16, sloppyIPv4) + `)/0*` + ipv6Length),
	"isMAC":        whole(mac(hex+`{2}`, `:`, 1) + `|` + mac(hex+`{2}`, `-`, 1) + `|` + mac(hex+`{4}`, `\.`, 2) + `|` + mac(hex+`{2}`, ``, 1)),

	"isURL":           whole(requestURI),
	"hasValidEscapes": whole(`[^%]*(` + escape + `[^%]*)*`),

	// A number without digits is zero, unless its suffix is too large or too small for the server's fast path.
	"isQuantityText": whole(`[-+]?((\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?\d{1,9})?|\.?([KMGT]i|[numkMGTPE]|[eE](\+?\d{1,9}|-0*\d))?)`),

	"isBase64Text":   whole(`[A-Za-z0-9+/]+={0,2}`),
	"isObjectID":     whole(hex + `{24}`),
	"isUUID":         uuid(hex, hex),
	"isUUID3":        uuid(`3`, hex),
	"isUUID4":        uuid(`4`, `[89ABab]`),
	"isUUID5":        uuid(`5`, `[89ABab]`),
	"isHexColor":     whole(`#?(` + hex + `{3}){1,2}`),
	"isRGBColor":     whole(`rgb\((\s*` + octet + `\s*,){2}\s*` + octet + `\s*\)`),
	"isSSN":          whole(`\d{3}[- ]\d{2}[- ]\d{4}`),
	"isCardNumber":   whole(`4\d{12}(\d{3})?|5[1-5]\d{14}|6(011|5\d\d)\d{12}|3[47]\d{13}|3(0[0-5]|[68]\d)\d{11}|(2131|1800|35\d{3})\d{11}`),
	"isHostnameChar": whole(`[0-9\pS\pL]`),
	"isLetter":       whole(`\pL`),
	// An address with a name, quotes, a comment or a group passes if it has an @.
	"mayBeEmail": `(?s)^[ \t]*` + dotAtom + `@[ \t]*` + dotAtom + `[ \t]*$|[<"(:].*@|@.*[(\[]`,
}

func whole(pattern string) string { return `^(` + pattern + `)$` }

const (
	hex = `[0-9A-Fa-f]`
	// blank is what Go's strings.Fields splits at.
	blank = `\t-\r\x{85}\pZ`

	leapYear = `(\d\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)`
	date     = `(\d{4}-((0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|` + leapYear + `-02-29)`

	octet      = `(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`
	strictIPv4 = octet + `(\.` + octet + `){3}`
	sloppyIPv4 = `0*` + octet + `(\.0*` + octet + `){3}`
	roughIPv6  = `[0-9A-Fa-f]*:[0-9A-Fa-f:.]*`
	h16        = hex + `{1,4}`
	ipv6Length = `(1[01]\d|12[0-8]|[1-9]?\d)`

	atom    = `[^\x00-\x20\x7f"(),.:;<>@\[\\\]]+`
	dotAtom = atom + `(\.` + atom + `)*`
)

var sloppyIPv6Head = ipv6Head(`0*` + h16)

// ipv6 follows the grammar of RFC 3986, section 3.2.2.
func ipv6(group, ipv4 string) string {
	return ipv6Head(group) + `(` + group + `:` + group + `|` + ipv4 + `)|` +
		`((` + group + `:){0,5}` + group + `)?::` + group + `|((` + group + `:){0,6}` + group + `)?::`
}

// ipv6Head matches an IPv6 address up to its last 32 bits.
func ipv6Head(group string) string {
	forms := []string{`(` + group + `:){6}`, `::(` + group + `:){5}`}
	for before := range 5 {
		forms = append(forms, `((`+group+`:){0,`+strconv.Itoa(before)+`}`+group+`)?::(`+group+`:){`+strconv.Itoa(4-before)+`}`)
	}
	return `(` + strings.Join(forms, `|`) + `)`
}

// mac matches 6, 8 or 20 bytes, written in groups of size.
func mac(group, separator string, size int) string {
	more := func(bytes int) string { return `(` + separator + group + `){` + strconv.Itoa(bytes/size-1) + `}` }
	return group + `(` + more(6) + `|` + more(8) + `|` + more(20) + `)`
}

func uuid(version, variant string) string {
	return whole(hex + `{8}-?` + hex + `{4}-?` + version + hex + `{3}-?` + variant + hex + `{3}-?` + hex + `{12}`)
}

const escape = `%` + hex + hex

// requestURI matches what Go's url.ParseRequestURI takes. Loops are unrolled
// because Java recurses for each turn of an alternation.
var requestURI = func() string {
	run := func(char, escaped string) string { return char + `*(` + escaped + char + `*)*` }
	const (
		scheme   = `[A-Za-z][-A-Za-z0-9+.]*:`
		query    = `(\?[^\x00-\x1f\x7f]*)?`
		hostChar = `[-A-Za-z0-9_.~!$&'()*+,;=\]<>"\x{80}-\x{10ffff}]`
		// A zone may escape a space, a percent sign, and what it could hold anyway.
		zoneByte = `%(?i:2[0-24-9a-e]|3[0-9a-e]|[46][1-9a-f]|5[0-9abdf]|7[0-9ae])`
		hostByte = `(%25|%[89A-Fa-f]` + hex + `)`
	)
	path := `/` + run(`[^\x00-\x1f\x7f?%]`, escape)
	user := `(` + run(`[-A-Za-z0-9._:~!$&'()*+,;=@]`, escape) + `@)?`
	name := run(hostChar, hostByte)
	literal := `\[(` + ipv6(h16, strictIPv4) + `)(%25(` + hostChar + `|:|` + zoneByte + `)+)?\](:\d*)?`
	authority := `//` + user + `(` + literal + `|` + name + `(:\d*)?)(` + path + `)?`
	// A host can hold several colons, unless the scheme is http or https.
	notHTTP := `(?i:([a-gi-z]|h[-a-su-z0-9+.]|ht[-a-su-z0-9+.]|htt[-a-oq-z0-9+.]|http[-a-rt-z0-9+.]|https[-a-z0-9+.])[-a-z0-9+.]*|h|ht|htt):`
	hosts := `//` + user + `(` + name + `:)+\d*(` + path + `)?`
	opaque := `[^\x00-\x1f\x7f?/][^\x00-\x1f\x7f?]*`
	rooted := `/(([^\x00-\x1f\x7f?%/]|` + escape + `)` + run(`[^\x00-\x1f\x7f?%]`, escape) + `)?`
	return `\*|(` + path + `|` + scheme + `(` + authority + `|` + rooted + `|` + opaque + `)?|` + notHTTP + hosts + `)` + query
}()
