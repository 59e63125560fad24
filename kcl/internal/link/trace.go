package link

// Trace returns a source in which a failure names the attribute that was being checked.
// The runtime notes only the lines that it evaluates, so each attribute gets a decorator
// that does nothing. Every line keeps its number, and every instance its column.
func Trace(src string) string {
	var decorators []insertion
	for _, s := range parse(src).statements {
		for _, line := range s.body() {
			head, value := line.at(line.from), span{line.tokens, line.find("="), line.to}
			if line.declares() && head.kind != keyword && (value.from < 0 || value.find("{") < 0) {
				decorators = append(decorators, insertion{offset: head.start, text: "@info(line=0) "})
			}
		}
	}
	return apply(src, 0, len(src), decorators)
}
