package link

import (
	"maps"
	"slices"
	"strings"
)

// pure has each system module, with the members whose results depend on their arguments
// alone. What a later runtime adds is impure until it is listed.
var pure = map[string]set{
	"base32":     setOf("encode decode"),
	"base64":     setOf("encode decode"),
	"collection": setOf("union_all"),
	"crypto":     setOf("md5 sha1 sha224 sha256 sha384 sha512 blake3"),
	"datetime":   setOf("validate is_rfc3339 is_iso8601"),
	"file":       {},
	"json":       setOf("encode decode validate merge"),
	"manifests":  setOf("yaml_stream"),
	"math":       setOf("ceil factorial floor gcd isfinite isinf isnan modf exp expm1 log log1p log2 log10 pow sqrt"),
	"net": setOf(`CIDR_host CIDR_netmask CIDR_subnet CIDR_subnets parse_CIDR is_IP_in_CIDR split_host_port join_host_port
		parse_IP IP_string to_IP4 to_IP6 is_IP is_IPv4 is_IPv6 is_loopback_IP is_multicast_IP is_interface_local_multicast_IP
		is_link_local_multicast_IP is_link_local_unicast_IP is_global_unicast_IP is_unspecified_IP`),
	"regex":    setOf("replace match compile findall search split"),
	"runtime":  setOf("catch"),
	"template": setOf("execute html_escape"),
	"units": setOf(`NumberMultiplier n u m k K M G T P Ki Mi Gi Ti Pi
		to_n to_u to_m to_K to_M to_G to_T to_P to_Ki to_Mi to_Gi to_Ti to_Pi`),
	"yaml": setOf("encode encode_all decode decode_all validate"),
}

// describe returns the facts of a cut, with the program's own paths.
func (g *graph) describe(c *cut) *Linked {
	l := &Linked{
		Entries: slices.Clone(g.Entries), Packages: maps.Clone(g.Packages),
		Pure: !g.Unsure, Repeatable: !g.Unsure, Options: &Demand{All: true},
	}
	if !g.Unsure {
		l.Options = c.demand()
	}
	for _, n := range c.nodes {
		l.once = l.once || n.system == "runtime" || n.system == "file" || strings.HasPrefix(n.system, "kcl_plugin.")
		for _, line := range c.lines(n) {
			for i := line.from; i < line.to && n.kind != importing; i++ {
				if n.isReference(line, i) && !line.isKey(i) {
					l.noteUse(n, i)
				}
			}
		}
	}
	return l
}

func (l *Linked) noteUse(n *node, i int) {
	ref := n.lookup(i)
	for _, m := range ref.via {
		if m.system != "" && !pure[m.system][ref.member] {
			l.Pure, l.Repeatable = false, l.Repeatable && strings.HasPrefix(m.system, "kcl_plugin.")
		}
		if m.system == "file" && (ref.member == "" || ref.member == "current" || ref.member == "modpath") {
			l.placed = true
		}
	}
}
