package link

import (
	"strings"

	"github.com/weft/weft/internal/conceal"
)

// note keeps what a read has given, as an error may quote it.
func (r *Run) note(ref string, data []byte) {
	text := string(data)
	if _, ok := r.given[ref]; !ok && r.replay == nil && (!strings.HasPrefix(ref, callPrefix) || strings.Contains(text, `"Secret"`)) {
		r.given[ref], r.secrets = text, nil
	}
}

// Secrets returns what the run's messages must not show, as far as it has come.
func (r *Run) Secrets() *conceal.Secrets {
	if r.secrets == nil {
		p := conceal.Program{Pkl: true, Sources: map[string]string{}, Given: r.given}
		for _, m := range r.program.modules {
			if conceal.MayMakeSecret(m.text) || r.isOwn(m) {
				p.Sources[r.program.resolver.shown(m.place)] = m.text
			}
		}
		r.secrets = new(p.Secrets())
	}
	return r.secrets
}
