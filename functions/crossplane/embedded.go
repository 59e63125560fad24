package crossplane

import (
	"os"
	"path/filepath"

	"github.com/weft/weft/functions/engines"
)

// defaultField is how messages name [Options.DefaultSource].
const defaultField = "--default-source"

// defaultLanguage returns the language of [Options.DefaultSource]. A folder is KCL's, as
// with function-kcl, unless it has Pkl's entry file and no sign of a KCL package.
func (o Options) defaultLanguage() *engines.Language {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(o.Engines.Path(o.DefaultSource), name))
		return err == nil
	}
	if o.DefaultSource != "" && has(engines.Pkl.Entry) && !has(engines.KCL.Entry) && !has(engines.KCL.Manifest) {
		return engines.Pkl
	}
	return engines.LanguageOfSource(o.DefaultSource)
}
