package diag

import (
	"bufio"
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

// sarifHead begins a log of SARIF 2.1.0, whose columns count UTF-16 units unless it says otherwise.
const sarifHead = `{"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": [{
  "tool": {"driver": {"name": "weft", "informationUri": "https://github.com/weft/weft"}},
  "columnKind": "unicodeCodePoints",
  "results": [`

type (
	sarifResult struct {
		RuleID           Code            `json:"ruleId"`
		Level            Severity        `json:"level"`
		Message          sarifText       `json:"message"`
		Locations        []sarifLocation `json:"locations,omitempty"`
		RelatedLocations []sarifLocation `json:"relatedLocations,omitempty"`
		Fixes            []sarifFix      `json:"fixes,omitempty"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifLocation struct {
		Physical sarifPlace `json:"physicalLocation"`
		Message  sarifText  `json:"message,omitzero"`
	}
	sarifPlace struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region,omitzero"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn,omitempty"`
		EndColumn   int `json:"endColumn,omitempty"`
	}
	sarifFix struct {
		Changes [1]sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact     sarifArtifact       `json:"artifactLocation"`
		Replacements [1]sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion `json:"deletedRegion"`
		Inserted sarifText   `json:"insertedContent"`
	}
)

type sarifFormat struct{ jsonLines }

func (s *sarifFormat) verdict(w *bufio.Writer, v Verdict) {
	for _, d := range v.Findings {
		at := sarifPlaceOf(d.Pos, d.Width)
		r := sarifResult{RuleID: d.Code, Level: d.Severity, Message: sarifText{join(": ", d.Object.String(), d.Field, cmp.Or(d.Full, d.Message))}}
		if d.Severity == Info {
			r.Level = "note"
		}
		if d.Pos.File != "" {
			r.Locations = []sarifLocation{{Physical: at}}
		}
		for _, related := range d.Related {
			if related.Pos.File != "" {
				r.RelatedLocations = append(r.RelatedLocations, sarifLocation{sarifPlaceOf(related.Pos, 0), sarifText{related.Message}})
			}
		}
		if d.Fix.New != "" && !d.Fix.InValue && at.Region.EndColumn > 0 {
			r.Fixes = []sarifFix{{[1]sarifChange{{at.Artifact, [1]sarifReplacement{{at.Region, sarifText{d.Fix.New}}}}}}}
		}
		s.item(w, sarifHead, r)
	}
}

func (s *sarifFormat) finish(w *bufio.Writer, _ Summary) error {
	s.end(w, sarifHead)
	fmt.Fprint(w, "\n}]}\n")
	return s.err
}

func sarifPlaceOf(pos Position, width int) sarifPlace {
	address := &url.URL{Path: repositoryPath(pos.File)}
	if remote, err := url.Parse(pos.File); err == nil && remote.Host != "" {
		address = remote
	} else if filepath.IsAbs(pos.File) {
		address.Scheme, address.Path = "file", "/"+strings.TrimPrefix(address.Path, "/")
	}
	place := sarifPlace{sarifArtifact{address.String()}, sarifRegion{StartLine: pos.Line, StartColumn: pos.Column}}
	if width > 0 && pos.Column > 0 {
		place.Region.EndColumn = pos.Column + width
	}
	return place
}
