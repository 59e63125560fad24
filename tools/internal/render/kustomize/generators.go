package kustomize

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/weft/weft/internal/disk"
	"github.com/weft/weft/internal/document"
)

// errNoFile does not quote an entry of a secretGenerator that may be a literal in the wrong list.
var errNoFile = errors.New("it names no file in the kustomization's folder; a value belongs in literals")

// checkPairs finds the faults of a generator's literals and env files. kustomize would quote
// them all, and gives no place. A key is not quoted either, as a value that runs over
// several lines passes for keys.
func (p *plan) checkPairs(l *layer, field string, from types.KvPairSources, isSecret bool) error {
	places := map[string]string{}
	// pair returns the place of an earlier pair with the same key, or "".
	pair := func(text, place string) string {
		key, value, _ := strings.Cut(text, "=")
		if isSecret {
			p.generated = append(p.generated, strings.Trim(value, `"'`))
		}
		first := places[key]
		if key != "" {
			places[key] = place
		}
		return first
	}
	for i, name := range from.EnvSources {
		entry := fmt.Sprintf("envs[%d]", i)
		data, _ := p.read(l, name) // kustomize reports what cannot be read.
		number := 0
		for line := range bytes.Lines(bytes.TrimPrefix(data, []byte(document.BOM))) {
			number++
			text, problem := strings.TrimLeftFunc(strings.TrimRight(string(line), "\r\n"), unicode.IsSpace), ""
			switch {
			case len(bytes.TrimSuffix(line, []byte("\n"))) >= bufio.MaxScanTokenSize:
				problem = "is longer than 64 KiB, where kustomize would stop reading without a word; put that value in files"
			case !utf8.Valid(line):
				problem = "is not UTF-8"
			case !strings.HasPrefix(text, "#"):
				if first := pair(text, fmt.Sprintf("line %d of %s", number, entry)); first != "" {
					problem = "repeats the key of " + first
				}
			}
			if problem != "" {
				return l.blame(field+"."+entry, fmt.Errorf("line %d %s", number, problem))
			}
		}
	}
	for i, text := range from.LiteralSources {
		entry := fmt.Sprintf("literals[%d]", i)
		if strings.Index(text, "=") < 1 {
			return l.blame(field+"."+entry, errors.New("must be KEY=VALUE"))
		}
		if first := pair(text, entry); first != "" {
			return l.blame(field+"."+entry, fmt.Errorf("repeats the key of %s", first))
		}
	}
	for _, source := range from.FileSources {
		if isSecret {
			data, _ := p.read(l, source[strings.Index(source, "=")+1:])
			p.generated = append(p.generated, string(data))
		}
	}
	return nil
}

// read returns a file that a layer names, as the build will see it.
func (p *plan) read(l *layer, name string) ([]byte, error) {
	name = disk.Under(l.dir, name)
	if data, ok := p.files[name]; ok {
		return data, nil
	}
	return p.opts.Overlay.ReadFile(name)
}
