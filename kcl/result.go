package kcl

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/weft/weft/internal/document"

	"kcl-lang.io/lib/go/api"

	"github.com/weft/weft/internal/diag"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/kcl/internal/syntax"
)

const (
	// variablesMarker is in the result only if that is the program's variables,
	// and not what it gave to manifests.yaml_stream.
	variablesMarker = "__weft_variables"
	setMarker       = variablesMarker + " = True\n"
	// expressionPrefix begins the variable that holds a bare expression.
	expressionPrefix = "__weft_e"
)

// An insertion is text added to a program. line counts from 1, and column
// counts characters from 0.
type insertion struct {
	line, column int
	text         string
}

// prepared holds the entries as they are run. Every line keeps its number.
type prepared struct {
	// texts has one more than there are entries if the marker needs a file of its own.
	texts      []string
	insertions [][]insertion
	// outputs are the variables that must have a value.
	outputs []output
}

// An output is a statement that gives a program's resources: one that assigns items, a
// bare expression, or a call of yaml_stream, which has no variable.
type output struct {
	variable string
	pos      diag.Position
}

// prepare returns the entries with their insertions and the marker. Only a plan's
// first run has to parse them.
func (r *run) prepare(call caller) (*prepared, error) {
	if done := r.prepared.Load(); done != nil {
		return done, nil
	}
	if err := r.vouch(call); err != nil {
		return nil, err
	}
	done, count, swallowed := &prepared{}, 0, false
	for i, entry := range r.source.Entries {
		body, err := r.parse(call, entry.Text+"\n"+setMarker)
		if err != nil {
			return nil, err
		}
		// After a bracket that closes left of its block, the parser takes the rest of the file for part of that block.
		swallowed = len(body) > 0 && !body[len(body)-1].Node.Assigns(variablesMarker)
		insertions, outputs := captures(body, r.shown(r.Entries[i]), count)
		count, done.outputs = count+len(insertions), append(done.outputs, outputs...)
		done.texts, done.insertions = append(done.texts, insert(entry.Text, insertions)+"\n"), append(done.insertions, insertions)
	}
	if swallowed {
		done.texts = append(done.texts, "")
	}
	done.texts[len(done.texts)-1] += setMarker
	r.prepared.Store(done)
	return done, nil
}

// parse returns no statements after a syntax error. The tree is then a guess, and its positions may be outside the file.
func (r *run) parse(call caller, text string) (syntax.Block, error) {
	var parsed api.ParseFileResult
	err := call("ParseFile", &api.ParseFileArgs{Path: r.standIn, Source: text}, &parsed)
	if errors.As(err, new(*fault)) || slices.ContainsFunc(parsed.Errors, isSyntaxError) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return syntax.Decode(parsed.AstJson)
}

// captures returns the insertions that assign each bare top-level expression
// to a variable. Left bare, it would be merged with the private variables,
// which fails for a list and puts them inside a manifest.
func captures(body syntax.Block, file string, first int) (all []insertion, outputs []output) {
	for _, stmt := range body.Flat() {
		pos := diag.Position{File: file, Line: stmt.Line, Column: stmt.Column + 1}
		// KCL discards the value of a bare call.
		if s := &stmt.Node; s.Type == syntax.Expr && len(s.Exprs) == 1 && s.Exprs[0].Node.Type != syntax.Call {
			// The zeros keep the order when keys are sorted.
			variable := fmt.Sprintf("%s%05d", expressionPrefix, first+len(all))
			all = append(all, insertion{stmt.Line, stmt.Column, variable + " = "})
			if !s.Guarded {
				outputs = append(outputs, output{variable, pos})
			}
		} else if s.Assigns(engine.Items) {
			outputs = append(outputs, output{engine.Items, pos})
		} else if s.Calls("yaml_stream") && !s.Guarded {
			outputs = append(outputs, output{"", pos})
		}
	}
	return all, outputs
}

func insert(text string, insertions []insertion) string {
	lines := strings.SplitAfter(text, "\n")
	// Going backwards keeps the columns of earlier insertions true.
	for _, in := range slices.Backward(insertions) {
		line := []rune(lines[in.line-1])
		at := min(in.column, len(line))
		lines[in.line-1] = string(line[:at]) + in.text + string(line[at:])
	}
	return strings.Join(lines, "")
}

// readResult returns the documents of a prepared program.
func (r *run) readResult(result *api.ExecProgramResult, ran *prepared) ([]*document.Node, error) {
	docs, err := document.ParseJSON([]byte(result.JsonResult))
	if len(docs) == 1 && docs[0].Get(variablesMarker) != nil {
		r.variables = docs[0]
		return splitVariables(docs[0], r.Settings.ShowHidden), ran.checkOutputs(docs[0])
	}
	if err == nil {
		docs, err = readStream(result.YamlResult)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the result of %s: %w", r.hideInline(r.Entries[0].Path), err)
	}
	return docs, ran.checkStreams()
}

// readStream reads the documents of a stream or a selection. Their JSON form lacks those that are not objects, and
// the last line break of the last string. The runtime writes no alias, and each scalar but a string as JSON does.
func readStream(text string) (docs []*document.Node, err error) {
	isText := func(scalar *yaml.Node, isKey bool) bool {
		return isKey || !json.Valid([]byte(scalar.Value)) && !slices.Contains([]string{".inf", "-.inf", ".nan"}, scalar.Value)
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text + "\n")); ; {
		var parsed yaml.Node
		if err := decoder.Decode(&parsed); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, err
		}
		doc, problems := document.FromYAML("", parsed.Content[0], isText)
		if docs = append(docs, doc); len(problems) > 0 {
			return nil, problems
		}
	}
}

// checkStreams refuses a second call of yaml_stream, for which the runtime forgets the first.
func (p *prepared) checkStreams() error {
	calls := slices.DeleteFunc(slices.Clone(p.outputs), func(o output) bool { return o.variable != "" })
	if len(calls) < 2 {
		return nil
	}
	return engine.Failed(diag.Diagnostic{
		Pos: calls[1].pos, Message: "this yaml_stream would discard an earlier one; give all documents to one call",
		Related: []diag.Related{{Message: "the earlier one is at", Pos: calls[0].pos}},
	})
}

// checkOutputs refuses an output that has no value, as after a look-up of a key that
// is not there. The runtime would leave it out, and so seem to say that nothing is wanted.
func (p *prepared) checkOutputs(variables *document.Node) error {
	for _, o := range p.outputs {
		value := variables.Get(o.variable)
		problem := diag.Diagnostic{Pos: o.pos, Message: "this expression is undefined, so it gives no resources; if none are meant, make it []"}
		if o.variable == engine.Items {
			problem.Field, problem.Message = engine.Items, "has no value; if no resources are meant, set it to []"
		}
		if value == nil && o.variable != "" || o.variable == engine.Items && value.Type() == document.Null {
			return engine.Failed(problem)
		}
	}
	return nil
}

func splitVariables(variables *document.Node, showHidden bool) []*document.Node {
	var public, expressions []*document.Node
	for _, v := range variables.Fields() {
		switch isExpression := strings.HasPrefix(v.Key(), expressionPrefix); {
		case isExpression && v.Type() == document.Array:
			expressions = append(expressions, v.Items()...)
		case isExpression:
			expressions = append(expressions, v)
		case !isHidden(v.Key()), showHidden && v.Key() != variablesMarker:
			public = append(public, v)
		}
	}
	if len(public) == 0 {
		return expressions
	}
	return append([]*document.Node{document.NewObject(public...)}, expressions...)
}

// isSyntaxError is false for an import that is not found, and for the advice that comes with that.
func isSyntaxError(e *api.Error) bool {
	return e.Level == "error" && e.Code != "Error(CannotFindModule)"
}
