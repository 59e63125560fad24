package diag

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
)

// jsonVersion rises when a field is removed or changes its meaning.
const jsonVersion = 1

type jsonPlace struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	Within  string `json:"within,omitempty"`
	Ordinal int    `json:"-"`
}

type jsonFinding struct {
	Severity Severity `json:"severity,omitempty"`
	jsonPlace
	Field   string        `json:"field,omitempty"`
	Message string        `json:"message"`
	Code    Code          `json:"code,omitempty"`
	Related []jsonFinding `json:"related,omitempty"`
	Target  string        `json:"target,omitempty"`
	// These are set where a finding stands apart from its object.
	Object  string          `json:"object,omitempty"`
	Example json.RawMessage `json:"example,omitempty"`
}

type jsonObject struct {
	jsonPlace
	APIVersion   string        `json:"apiVersion,omitempty"`
	Kind         string        `json:"kind,omitempty"`
	Namespace    string        `json:"namespace,omitempty"`
	Name         string        `json:"name,omitempty"`
	GenerateName string        `json:"generateName,omitempty"`
	Status       Status        `json:"status"`
	Findings     []jsonFinding `json:"findings"`
	Target       string        `json:"target,omitempty"`
}

// A jsonFormat writes one JSON value, an object to a line. It holds only the
// findings that belong to no object.
type jsonFormat struct {
	jsonLines
	others []jsonFinding
}

func (j *jsonFormat) verdict(w *bufio.Writer, v Verdict) {
	findings := make([]jsonFinding, len(v.Findings))
	for i, d := range v.Findings {
		findings[i] = jsonOf(d)
	}
	if o := v.Object; v.Status == "" {
		j.others = append(j.others, findings...)
	} else {
		j.item(w, jsonHead, jsonObject{jsonPlace(v.Pos), o.APIVersion, o.Kind, o.Namespace, o.Name, o.GenerateName, v.Status, findings, v.Target})
	}
}

const findingsHead = ",\n  \"findings\": ["

var jsonHead = fmt.Sprintf("{\n  \"version\": %d,\n  \"objects\": [", jsonVersion)

func (j *jsonFormat) finish(w *bufio.Writer, s Summary) error {
	j.end(w, jsonHead)
	for _, f := range j.others {
		j.item(w, findingsHead, f)
	}
	j.end(w, findingsHead)
	fmt.Fprintf(w, ",\n  \"summary\": %s\n}\n", j.encode(s))
	return j.err
}

// jsonLines writes lists an item to a line. A list's head is the text before its first item.
type jsonLines struct {
	open bool
	buf  bytes.Buffer
	err  error
}

func (j *jsonLines) item(w *bufio.Writer, head string, value any) {
	if j.open {
		head = ","
	}
	j.open = true
	fmt.Fprintf(w, "%s\n    %s", head, j.encode(value))
}

func (j *jsonLines) end(w *bufio.Writer, head string) {
	if j.open {
		head = ""
	}
	j.open = false
	fmt.Fprint(w, head, "\n  ]")
}

// encode returns bytes that are good until its next call.
func (j *jsonLines) encode(value any) []byte {
	j.buf.Reset()
	encoder := json.NewEncoder(&j.buf)
	encoder.SetEscapeHTML(false) // Rules are full of < and &.
	j.err = cmp.Or(j.err, encoder.Encode(value))
	return bytes.TrimSuffix(j.buf.Bytes(), []byte("\n"))
}

func jsonOf(d Diagnostic) jsonFinding {
	f := jsonFinding{
		Severity: d.Severity, jsonPlace: jsonPlace(d.Pos), Field: d.Field, Message: cmp.Or(d.Full, d.Message), Code: d.Code, Target: d.Target, Example: json.RawMessage(d.Example),
	}
	for _, r := range d.Related {
		f.Related = append(f.Related, jsonFinding{jsonPlace: jsonPlace(r.Pos), Message: r.Message})
	}
	return f
}

// WriteReport writes one JSON value with some changes, each of which is JSON, and with findings.
func WriteReport(to io.Writer, changes []json.RawMessage, found List) error {
	w, lines := bufio.NewWriter(to), jsonLines{}
	head := fmt.Sprintf("{\n  \"version\": %d,\n  \"changes\": [", jsonVersion)
	for _, change := range changes {
		lines.item(w, head, change)
	}
	lines.end(w, head)
	for _, d := range found.Finished() {
		f := jsonOf(d)
		f.Object = d.Object.String()
		lines.item(w, findingsHead, f)
	}
	lines.end(w, findingsHead)
	fmt.Fprint(w, "\n}\n")
	return cmp.Or(lines.err, w.Flush())
}
