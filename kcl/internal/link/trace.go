package link

import "strings"

// Trace returns a source in which a failure names the attribute that was being checked.
// The runtime notes only the lines that it evaluates, so each attribute gets a decorator
// that does nothing. Every line keeps its number, and every instance its column.
func Trace(src string) string {
	var b strings.Builder
	done := 0
	for _, s := range parse(src).statements {
		for _, line := range s.body() {
			head, value := line.at(line.from), span{line.tokens, line.find("="), line.to}
			declares := line.at(line.from+1).is(":") || line.reads(line.from+1, "?", ":")
			if declares && head.kind != keyword && (value.from < 0 || value.find("{") < 0) {
				b.WriteString(src[done:head.start] + "@info(line=0) ")
				done = head.start
			}
		}
	}
	return b.String() + src[done:]
}
