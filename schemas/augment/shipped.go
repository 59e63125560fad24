package augment

import (
	"embed"
	"fmt"
	"io/fs"
	"sync"

	"github.com/weft/weft/internal/document"
)

// The definitions whose marks the code itself hands to fields.
const (
	podTemplateName = "io.k8s.api.core.v1.PodTemplateSpec"
	podSpecName     = "io.k8s.api.core.v1.PodSpec"
	containerName   = "io.k8s.api.core.v1.Container"
	volumeName      = "io.k8s.api.core.v1.Volume"
)

//go:embed shipped/*.yaml
var shippedFiles embed.FS

// shipped parses the embedded augments on first use.
var shipped = sync.OnceValue(func() []*File { return mustLoad(shippedFiles, "shipped/*.yaml") })

// mustLoad loads embedded augments. A fault in them is a fault of the build,
// which the tests of this package would show.
func mustLoad(from embed.FS, pattern string) []*File {
	files, err := loadShipped(from, pattern)
	if err != nil {
		panic(fmt.Sprintf("the shipped augments are broken: %v", err))
	}
	return files
}

func loadShipped(from embed.FS, pattern string) ([]*File, error) {
	names, err := fs.Glob(from, pattern)
	if err != nil {
		return nil, err
	}
	var files []*File
	for _, name := range names {
		data, err := from.ReadFile(name)
		if err != nil {
			return nil, err
		}
		docs, problems := document.Read(name, data)
		if err := problems.Err(); err != nil {
			return nil, err
		}
		for _, doc := range docs {
			file, err := load(doc, true)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}
