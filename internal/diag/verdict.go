package diag

import "fmt"

// A Status says what came of checking an object.
type Status string

// The statuses.
const (
	Valid   Status = "valid"
	Invalid Status = "invalid"
	// Unchecked means that nothing wrong was found, but the kind has no schema
	// or one that cannot be used in full.
	Unchecked Status = "unchecked"
	// Skipped means that the document has no apiVersion and no kind, or is local config of a kind without a schema.
	Skipped Status = "skipped"
)

// A Verdict is what was found in one object or, without a Status, in no one object.
type Verdict struct {
	Pos      Position
	Object   Object
	Status   Status
	Findings List
	// Target is as in a finding.
	Target string
}

// A Summary counts documents by their status, and findings by their severity.
type Summary struct {
	Valid         int `json:"valid"`
	Invalid       int `json:"invalid"`
	Unchecked     int `json:"unchecked"`
	Skipped       int `json:"skipped"`
	Errors        int `json:"errors"`
	Warnings      int `json:"warnings"`
	KindsCompiled int `json:"kindsCompiled"`
}

// Add counts a verdict.
func (s *Summary) Add(v Verdict) {
	switch v.Status {
	case Valid:
		s.Valid++
	case Invalid:
		s.Invalid++
	case Unchecked:
		s.Unchecked++
	case Skipped:
		s.Skipped++
	}
	s.Errors += len(v.Findings.Errors())
	s.Warnings += len(v.Findings.Warnings())
}

// Objects returns the number of documents that were not skipped.
func (s Summary) Objects() int { return s.Valid + s.Invalid + s.Unchecked }

// String returns the summary as one line.
func (s Summary) String() string {
	text := fmt.Sprintf("%s: %d valid, %d invalid", Count(s.Objects(), "object"), s.Valid, s.Invalid)
	if s.Unchecked > 0 {
		text += fmt.Sprintf(", %d unchecked", s.Unchecked)
	}
	if s.Skipped > 0 {
		text += "; " + Count(s.Skipped, "document") + " skipped"
	}
	return text + "; " + Count(s.Errors, "error") + ", " + Count(s.Warnings, "warning")
}
